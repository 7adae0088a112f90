//! `data build --vote`

use serde_json::{Value, json};

use crate::{
    models::{command, fails_with},
    support::Home,
};

const BANK: &str = "pragma solidity ^0.4.24;
contract Bank {
  mapping(address => uint) held;
  function take(uint n) public {
    msg.sender.call.value(n)();
    held[msg.sender] -= n;
  }
  function give(uint n) public {
    held[msg.sender] += n;
  }
}
";

/// The labels that the vote gives where each tool reports these SWC ids on these lines.
fn vote(reports: &[(&str, &[(u32, u32)])]) -> Vec<String> {
    let home = Home::new();
    home.write("project/Bank.sol", BANK);
    let result = |(swc, line): &(u32, u32)| {
        let place = json!({"artifactLocation": {"uri": "Bank.sol"}, "region": {"startLine": line}});
        json!({"ruleId": format!("SWC-{swc}"), "message": {"text": "found"}, "locations": [{"physicalLocation": place}]})
    };
    let run = |(tool, found): &(&str, &[_])| json!({"tool": {"driver": {"name": tool}}, "results": found.iter().map(result).collect::<Value>()});
    home.write(
        "r.sarif",
        json!({"version": "2.1.0", "runs": reports.iter().map(run).collect::<Value>()}).to_string(),
    );
    home.ok("import r.sarif --dataset project --taxonomy scrawld");
    home.ok("data build project --vote -o out");
    let labels = home.read("out/labels.csv");
    labels.lines().skip(1).map(|row| row.trim_start_matches("Bank.sol,").into()).collect()
}

fn present(reports: &[(&str, &[(u32, u32)])]) -> Vec<String> {
    vote(reports).iter().filter_map(|row| row.strip_suffix(",1")).map(String::from).collect()
}

#[test]
fn two_tools_must_agree_on_the_line() {
    assert_eq!(present(&[("a", &[(101, 6)]), ("b", &[(101, 6)])]), ["ARTHM"]);
    assert_eq!(present(&[("a", &[(101, 6)]), ("b", &[(101, 9)])]), [""; 0]);
    assert_eq!(present(&[("a", &[(101, 6), (101, 6)]), ("b", &[(104, 6)])]), [""; 0]);
}

#[test]
fn for_reentrancy_the_function_is_enough() {
    assert_eq!(present(&[("a", &[(107, 5)]), ("b", &[(107, 6)])]), ["RENT"]);
    assert_eq!(present(&[("a", &[(107, 5)]), ("b", &[(107, 9)])]), [""; 0]);
}

#[test]
fn one_tool_decides_only_the_classes_that_need_one() {
    assert_eq!(vote(&[("a", &[(114, 5), (107, 5)])]), ["LE,0", "TimeO,1"]);
}

#[test]
fn a_vote_needs_reports() {
    let home = Home::new();
    home.write("project/Bank.sol", BANK);
    fails_with(&mut command(&home, "data build project --vote -o out"), "solscope import");
}
