//! Training sets, the vote, and both trainers.

mod openai;
mod sets;
#[cfg(unix)]
mod trl;
mod vote;

use serde_json::Value;

use crate::support::Home;

const CLASSES: [&str; 8] = ["ARTHM", "DOS", "LE", "RENT", "TimeM", "TimeO", "Tx-Origin", "UE"];

/// A contract that is no near-duplicate of that for any other number.
fn contract(number: usize) -> String {
    let statement = |at: usize| {
        let operator = ["+", "-", "*", "/", "%"][number / 5usize.pow(at as u32) % 5];
        format!("    v{number}_{at} = w{number}_{at} {operator} x{number}_{at};\n")
    };
    let body: String = (0..3).map(statement).collect();
    format!(
        "// the answer\ncontract C{number} {{\n\n  function f{number}() public {{\n{body}  }}\n}}\n"
    )
}

/// Writes a dataset in ScrawlD's classes, all assessed: each contract's name, text and classes.
fn dataset(home: &Home, folder: &str, contracts: &[(String, String, Vec<&str>)]) {
    let mut labels = String::from("contract,class,label\n");
    for (name, text, present) in contracts {
        home.write(&format!("{folder}/contracts/{name}"), text);
        for class in CLASSES {
            labels += &format!("{name},{class},{}\n", u8::from(present.contains(&class)));
        }
    }
    home.write(&format!("{folder}/labels.csv"), labels);
}

/// Contracts `0.sol` and up: of every four, one is clean, two have ARTHM and one has RENT.
fn numbered(count: usize) -> Vec<(String, String, Vec<&'static str>)> {
    let present = |number: usize| [&[][..], &["ARTHM"], &["ARTHM"], &["RENT"]][number % 4].to_vec();
    (0..count).map(|number| (format!("{number}.sol"), contract(number), present(number))).collect()
}

fn lines(home: &Home, file: &str) -> Vec<Value> {
    home.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The contracts on one side of the set in `folder`.
fn side(home: &Home, folder: &str, side: &str) -> Vec<String> {
    let split = home.read(&format!("{folder}/split.csv"));
    let rows = split.lines().map(|row| row.split(',').collect::<Vec<_>>());
    let mut names: Vec<_> =
        rows.filter(|row| row[1] == side).map(|row| row[0].to_owned()).collect();
    names.sort();
    names
}
