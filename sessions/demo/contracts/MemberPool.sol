// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Members stake ether, and may leave whenever they like.
contract MemberPool {
    mapping(address => uint256) private stakes;
    bool private busy;

    modifier inTurn() {
        require(!busy, "busy");
        busy = true;
        _;
        busy = false;
    }

    function join() external payable inTurn {
        stakes[msg.sender] += msg.value;
    }

    function leave() external inTurn {
        (bool paid, ) = msg.sender.call{value: stakes[msg.sender]}("");
        require(paid, "not paid");
        delete stakes[msg.sender];
    }
}
