// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Pays a prize to the first who knows the answer.
contract Puzzle {
    bytes32 public immutable answerHash;
    mapping(bytes32 => uint256) public enteredAt;

    constructor(bytes32 hash) payable {
        answerHash = hash;
    }

    function enter(bytes32 entry) external {
        require(enteredAt[entry] == 0, "entered already");
        enteredAt[entry] = block.number;
    }

    function solve(string calldata answer, bytes32 salt) external {
        uint256 entered = enteredAt[keccak256(abi.encode(msg.sender, answer, salt))];
        require(entered != 0 && block.number > entered + 100, "enter first");
        require(keccak256(bytes(answer)) == answerHash, "wrong");
        payable(msg.sender).transfer(address(this).balance);
    }
}
