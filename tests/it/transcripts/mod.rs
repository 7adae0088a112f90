//! Reading answers, and bringing them in and out of a session.

mod answers;
mod export;
mod gptlens;
mod import;

use serde_json::{Value, json};

use crate::support::Home;

const TILL: &str = "\
pragma solidity ^0.4.24;

contract Till {
    mapping(address => uint) owed;

    function pay() public {
        msg.sender.call.value(owed[msg.sender])();
        owed[msg.sender] = 0;
    }

    function add(uint more) public {
        owed[msg.sender] += more;
    }
}
";

/// `set/`, in which `Till.sol` has reentrancy and `Safe.sol` has nothing.
fn dataset() -> Home {
    let home = Home::new();
    home.write("set/contracts/Till.sol", TILL);
    home.write("set/contracts/Safe.sol", "contract Safe { uint x; }\n");
    home.write(
        "set/labels.csv",
        "contract,class,label\nTill.sol,reentrancy,1\nTill.sol,arithmetic,0\n\
         Safe.sol,reentrancy,0\nSafe.sol,arithmetic,0\n",
    );
    home
}

/// A line of model `m` about `Till.sol`, with these keys as well or instead.
fn line(run: u32, keys: Value) -> String {
    let mut line = json!({"model": "m", "run": run, "contract": "Till.sol"});
    line.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    format!("{line}\n")
}

/// The attempts of the session that `arguments` name.
fn exported(home: &Home, arguments: &str) -> Vec<Value> {
    home.ok(&format!("export {arguments} -o out.jsonl"));
    home.read("out.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
