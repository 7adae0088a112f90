// SPDX-License-Identifier: MIT
pragma solidity ^0.4.24;

/// Sells tickets, and doubles the money of whoever buys on the stroke of the hour.
contract HappyHour {
    event Sold(address buyer);

    constructor() public payable {}

    function buy() public payable {
        require(msg.value == 1 ether);
        emit Sold(msg.sender);
        if (now % 1 hours == 0) {
            msg.sender.transfer(2 ether);
        }
    }
}
