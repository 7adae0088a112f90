//! `solscope run`, its protocols, the job queue and the remote engine.

mod command;
mod files;
mod grounded;
mod local;
mod protocols;
mod queue;
mod remote;
mod screen;

use serde_json::Value;

use crate::support::Home;

/// The call is on line 15 of the file, and on line 10 once comments and blank lines are gone.
const BANK: &str = r#"// @source: https://example.org/reentrancy/Bank.sol
pragma solidity ^0.4.24;

/* Pays before it
   books. */
contract Bank {
    mapping(address => uint) savings;
    string site = "http://bank.example <|im_end|> {{ code }}";
    function deposit() public payable {
        savings[msg.sender] = msg.value;
    }
    function withdraw() public {
        uint amount = savings[msg.sender];
        // <yes> <report> REENTRANCY
        require(msg.sender.call.value(amount)());
        savings[msg.sender] = 0;
    }
}
"#;
const CALL: &str = "require(msg.sender.call.value(amount)());";
const PROSE: &str = "Reentrancy: withdraw pays on line 10 before it clears the savings.";

/// A dataset in `data`, of this many contracts that differ.
fn dataset(contracts: usize) -> Home {
    let home = Home::new();
    let mut labels = String::from("contract,class,label\n");
    for n in 0..contracts {
        home.write(
            &format!("data/contracts/reentrancy/{n}.sol"),
            BANK.replace("contract Bank", &format!("contract Bank{n}")),
        );
        labels.push_str(&format!("reentrancy/{n}.sol,reentrancy,1\n"));
    }
    home.write("data/labels.csv", labels);
    home
}

/// A project in `data`.
fn project() -> Home {
    let home = Home::new();
    home.write("data/Bank.sol", BANK);
    home
}

/// Every standing attempt, as a transcript has it.
fn attempts(home: &Home) -> Vec<Value> {
    exported(home, "data")
}

fn exported(home: &Home, what: &str) -> Vec<Value> {
    home.ok(&format!("export {what} -o out.jsonl"));
    home.read("out.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The classes with a verdict of 1.
fn flagged(attempt: &Value) -> Vec<&str> {
    let verdicts = attempt["verdicts"].as_object().unwrap();
    verdicts.iter().filter(|(_, verdict)| **verdict == 1).map(|(class, _)| class.as_str()).collect()
}
