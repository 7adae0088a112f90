// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Collects a school's gifts, which its steward spends.
contract Endowment {
    address public steward;

    modifier bySteward() {
        require(msg.sender == steward, "not the steward");
        _;
    }

    constructor() {
        steward = msg.sender;
    }

    receive() external payable {}

    function handOver(address successor) external bySteward {
        require(successor != address(0), "nobody");
        steward = successor;
    }

    function spend(address payable to, uint256 amount) external bySteward {
        to.transfer(amount);
    }
}
