// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Shows the slogan of whoever has put down the largest deposit.
contract Billboard {
    address payable public tenant = payable(msg.sender);
    uint256 public deposit;
    string public slogan;

    function rent(string calldata text) external payable {
        require(msg.value > deposit, "put down more");
        (address payable former, uint256 refund) = (tenant, deposit);
        tenant = payable(msg.sender);
        deposit = msg.value;
        slogan = text;
        former.transfer(refund);
    }
}
