//! A generated Foundry project, and a SARIF report on it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::{Value, json};

pub const FINDINGS_PER_FILE: usize = 5;
/// Each file has this many copies of the functions, which makes about 180 lines.
const COPIES: usize = 3;

const OWNED: &str = "pragma solidity ^0.8.20;

abstract contract Owned {
    address public owner = msg.sender;

    modifier onlyOwner() {
        require(msg.sender == owner, \"not the owner\");
        _;
    }
}
";

/// `§` becomes the copy's number, and `¤` the file's, so that no two files share an analysis.
const FUNCTIONS: &str = "
    /// Adds to the caller's balance.
    function deposit§() external payable {
        require(msg.value >= ¤ wei, \"too little\");
        if (balances[msg.sender] == 0) members.push(msg.sender);
        balances[msg.sender] += msg.value;
        emit Moved(msg.sender, msg.value);
    }

    /// Pays the caller.
    function withdraw§(uint256 amount) external {
        require(balances[msg.sender] >= amount, \"too much\");
        (bool paid, ) = msg.sender.call{value: amount}(\"\");
        require(paid, \"not paid\");
        balances[msg.sender] -= amount;
        emit Moved(msg.sender, amount);
    }

    /// Shares out the fees.
    function share§() external onlyOwner {
        uint256 each = fees / members.length;
        fees = 0;
        for (uint256 i = 0; i < members.length; i++) {
            payable(members[i]).transfer(each);
        }
    }

    /// Starts the next period.
    function roll§() external {
        require(block.timestamp > period + ¤ minutes, \"too early\");
        period = block.timestamp;
        emit Moved(address(this), period);
    }

    function quote§(uint256 amount) public view returns (uint256) {
        uint256 gross = amount / 10_000 * rate;
        return gross > fees ? gross - fees : 0;
    }

    function setRate§(uint256 next) external onlyOwner {
        require(next <= 10_000, \"too high\");
        rate = next;
    }

    function sweep§(address payable to) external onlyOwner {
        uint256 amount = fees;
        fees = 0;
        to.send(amount);
    }

    function holding§() external view returns (uint256 total) {
        for (uint256 i = 0; i < members.length; i++) {
            total += balances[members[i]];
        }
    }
";

/// A rule, its severity, and the code that it points at.
const RULES: [(&str, &str, &str); FINDINGS_PER_FILE] = [
    ("reentrancy-eth", "8.0", "msg.sender.call"),
    ("calls-loop", "3.0", ".transfer(each)"),
    ("timestamp", "3.0", "block.timestamp >"),
    ("divide-before-multiply", "4.0", "/ 10_000 *"),
    ("events-maths", "3.0", "rate = next"),
];

/// Writes `files` contracts under `folder`, and gives the report's path.
pub fn generate(folder: &Path, files: usize) -> Result<PathBuf> {
    let write = |path: &str, text: &str| {
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder)).and_then(|()| fs::write(file, text))
    };
    write("foundry.toml", "[profile.default]\nremappings = [\"base/=lib/base/src/\"]\n")?;
    write("lib/base/src/Owned.sol", OWNED)?;
    let mut results = Vec::new();
    for number in 0..files {
        let (path, text) = (format!("src/part{}/Pool{number}.sol", number / 50), contract(number));
        results.extend(RULES.map(|(rule, _, code)| result(rule, &path, &text, code)));
        write(&path, &text)?;
    }
    let rules = RULES.map(|(id, severity, _)| {
        json!({ "id": id, "name": id, "properties": { "security-severity": severity } })
    });
    let run =
        json!({ "tool": { "driver": { "name": "Slither", "rules": rules } }, "results": results });
    write("findings.sarif", &json!({ "version": "2.1.0", "runs": [run] }).to_string())?;
    Ok(folder.join("findings.sarif"))
}

fn contract(number: usize) -> String {
    let copy = |copy: usize| FUNCTIONS.replace('§', &copy.to_string());
    let functions = String::from_iter((0..COPIES).map(copy)).replace('¤', &number.to_string());
    format!(
        "pragma solidity ^0.8.20;

import {{Owned}} from \"base/Owned.sol\";

contract Pool{number} is Owned {{
    mapping(address => uint256) public balances;
    address[] public members;
    uint256 public fees;
    uint256 public rate;
    uint256 public period;

    event Moved(address indexed who, uint256 amount);
{functions}}}
"
    )
}

fn result(rule: &str, path: &str, text: &str, code: &str) -> Value {
    let line = text.lines().position(|line| line.contains(code)).unwrap() + 1;
    let place = json!({ "artifactLocation": { "uri": path }, "region": { "startLine": line } });
    json!({
        "ruleId": rule,
        "message": { "text": format!("{rule} in {path}, at `{code}`, which any caller can reach.") },
        "locations": [{ "physicalLocation": place }],
    })
}
