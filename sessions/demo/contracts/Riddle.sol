// SPDX-License-Identifier: MIT
pragma solidity ^0.5.17;

/// Pays a prize to the first who knows the answer.
contract Riddle {
    bytes32 public answerHash;
    bool public solved;

    constructor(bytes32 hash) public payable {
        answerHash = hash;
    }

    function solve(string calldata answer) external {
        require(!solved, "too late");
        require(keccak256(bytes(answer)) == answerHash, "wrong");
        solved = true;
        msg.sender.transfer(address(this).balance);
    }
}
