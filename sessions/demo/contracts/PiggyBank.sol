// SPDX-License-Identifier: MIT
pragma solidity ^0.4.24;

/// Holds ether for anyone, until they ask for it back.
contract PiggyBank {
    mapping(address => uint256) public savings;

    function deposit() public payable {
        require(savings[msg.sender] + msg.value >= msg.value);
        savings[msg.sender] += msg.value;
    }

    function withdraw() public {
        uint256 amount = savings[msg.sender];
        require(amount > 0);
        require(msg.sender.call.value(amount)());
        savings[msg.sender] = 0;
    }
}
