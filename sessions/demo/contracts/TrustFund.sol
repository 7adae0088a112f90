// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Keeps a gift for a year.
contract TrustFund {
    address payable public immutable heir;
    uint256 public immutable opensAt;

    constructor(address payable to) payable {
        heir = to;
        opensAt = block.timestamp + 365 days;
    }

    function release() external {
        require(msg.sender == heir, "not the heir");
        require(block.timestamp >= opensAt, "not yet");
        heir.transfer(address(this).balance);
    }
}
