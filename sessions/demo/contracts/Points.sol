// SPDX-License-Identifier: MIT
pragma solidity ^0.6.12;

/// Loyalty points, which customers can give to each other by the dozen.
contract Points {
    mapping(address => uint256) public points;

    constructor() public {
        points[msg.sender] = 1_000_000;
    }

    function giveDozens(address friend, uint256 dozens) external {
        require(points[msg.sender] - dozens * 12 >= 0, "too few points");
        points[msg.sender] -= dozens * 12;
        points[friend] += dozens * 12;
    }
}
