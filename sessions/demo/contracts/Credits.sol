// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Store credits, which customers can give to each other by the dozen.
contract Credits {
    mapping(address => uint256) public credits;

    constructor() {
        credits[msg.sender] = 1_000_000;
    }

    function giveDozens(address friend, uint256 dozens) external {
        credits[msg.sender] -= dozens * 12;
        credits[friend] += dozens * 12;
    }
}
