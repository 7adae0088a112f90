// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Members stake ether, and may leave whenever they like.
contract StakePool {
    mapping(address => uint256) public stakes;

    event Left(address indexed member, uint256 amount);

    function join() external payable {
        stakes[msg.sender] += msg.value;
    }

    function leave() external {
        uint256 amount = stakes[msg.sender];
        _pay(msg.sender, amount);
        delete stakes[msg.sender];
        emit Left(msg.sender, amount);
    }

    function _pay(address member, uint256 amount) private {
        (bool paid, ) = member.call{value: amount}("");
        require(paid, "not paid");
    }
}
