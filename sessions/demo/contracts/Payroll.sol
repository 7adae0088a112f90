// SPDX-License-Identifier: MIT
pragma solidity ^0.4.24;

/// An employer sets wages aside, and each worker collects their own.
contract Payroll {
    address public employer = msg.sender;
    mapping(address => uint256) public wages;

    function setAside(address worker) public payable {
        require(msg.sender == employer);
        require(wages[worker] == 0);
        wages[worker] = msg.value;
    }

    function collect() public {
        uint256 wage = wages[msg.sender];
        wages[msg.sender] = 0;
        msg.sender.send(wage);
    }
}
