// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// A stall where one throw in six wins five times its price.
contract Carnival {
    uint256 public constant PRICE = 0.01 ether;

    constructor() payable {}

    function throwDie(uint8 guess) external payable {
        require(msg.value == PRICE, "wrong price");
        bytes32 seed = keccak256(abi.encode(blockhash(block.number - 1), msg.sender));
        if (uint256(seed) % 6 == guess) {
            payable(msg.sender).transfer(5 * PRICE);
        }
    }
}
