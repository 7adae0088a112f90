// SPDX-License-Identifier: MIT
pragma solidity ^0.4.24;

/// A sponsor sets stipends aside, and each student collects their own.
contract Stipend {
    address public sponsor = msg.sender;
    mapping(address => uint256) public stipends;

    function setAside(address student) public payable {
        require(msg.sender == sponsor);
        require(stipends[student] == 0);
        stipends[student] = msg.value;
    }

    function collect() public {
        uint256 stipend = stipends[msg.sender];
        stipends[msg.sender] = 0;
        if (!msg.sender.send(stipend)) revert();
    }
}
