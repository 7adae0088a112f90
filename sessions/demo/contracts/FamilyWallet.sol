// SPDX-License-Identifier: MIT
pragma solidity ^0.5.17;

/// A wallet that a parent pays the household's bills from.
contract FamilyWallet {
    address public parent;

    constructor() public {
        parent = msg.sender;
    }

    function() external payable {}

    function payBill(address payable shop, uint256 amount) external {
        require(tx.origin == parent, "ask a parent");
        shop.transfer(amount);
    }
}
