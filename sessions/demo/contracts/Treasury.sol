// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Collects a club's dues, which its steward spends.
contract Treasury {
    address public steward;

    constructor() {
        steward = msg.sender;
    }

    receive() external payable {}

    function handOver(address successor) external {
        require(successor != address(0), "nobody");
        steward = successor;
    }

    function spend(address payable to, uint256 amount) external {
        require(msg.sender == steward, "not the steward");
        to.transfer(amount);
    }
}
