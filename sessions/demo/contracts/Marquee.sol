// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Shows the slogan of whoever has put down the largest deposit.
contract Marquee {
    address public tenant;
    uint256 public deposit;
    string public slogan;
    mapping(address => uint256) public refunds;

    function rent(string calldata text) external payable {
        require(msg.value > deposit, "put down more");
        refunds[tenant] += deposit;
        tenant = msg.sender;
        deposit = msg.value;
        slogan = text;
    }

    function takeRefund() external {
        uint256 refund = refunds[msg.sender];
        refunds[msg.sender] = 0;
        payable(msg.sender).transfer(refund);
    }
}
