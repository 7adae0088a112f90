// SPDX-License-Identifier: MIT
pragma solidity ^0.4.11;

/// A token that an exchange sends to the addresses that its customers type in.
contract Coupon {
    mapping(address => uint256) public balanceOf;

    function Coupon() public {
        balanceOf[msg.sender] = 21000000;
    }

    function transfer(address to, uint256 amount) public returns (bool) {
        require(msg.data.length >= 68);
        require(balanceOf[msg.sender] >= amount);
        require(balanceOf[to] + amount >= amount);
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}
