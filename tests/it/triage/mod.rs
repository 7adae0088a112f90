//! The shell and the Triage screen, through the real binary in an emulated terminal.

mod asking;
mod display;
mod edits;
mod judging;
mod opening;
mod process;
mod settings;
mod working;

use solscope::{
    domain::Ruling,
    workbench::{Options, Row, Workbench},
};

use crate::support::{Home, terminal::Terminal};

const BANK: &str = "pragma solidity ^0.8.0;

contract Bank {
    mapping(address => uint256) balances;

    function deposit() external payable {
        balances[msg.sender] += msg.value;
    }

    function withdraw() external {
        (bool sent, ) = msg.sender.call{value: balances[msg.sender]}(\"\");
        require(sent);
        balances[msg.sender] = 0;
    }
}
";

const NOTES: &str = "pragma solidity ^0.8.0;

contract Notes {
    mapping(address => string) notes;

    function write(string calldata note) external {
        notes[msg.sender] = note;
    }
}
";

const PROSE: &str =
    "The `withdraw` function has a reentrancy vulnerability: it pays before it clears the balance.

The `deposit` function has an integer overflow.";

/// Opens what [`project`] and [`dataset`] write.
const OPEN: &str = "work --session work.audit";

/// Two contracts. The rules find the reentrancy in `Bank.sol`, and nothing else.
fn project() -> Home {
    let home = Home::new();
    home.write("work/contracts/Bank.sol", BANK);
    home.write("work/contracts/Notes.sol", NOTES);
    home
}

/// The same with labels, and a system `oracle` with one true positive and two false ones.
fn dataset() -> Home {
    let home = project();
    let labels = "Bank.sol,reentrancy,1\nBank.sol,arithmetic,0\nNotes.sol,reentrancy,0\nNotes.sol,arithmetic,0\n";
    home.write("work/labels.csv", format!("contract,class,label\n{labels}"));
    let line = |contract, detection, reentrancy| {
        let verdicts = serde_json::json!({"reentrancy": reentrancy, "arithmetic": 1});
        serde_json::json!({"model": "oracle", "run": 1, "contract": contract, "detection": detection, "verdicts": verdicts})
    };
    let notes = line("Notes.sol", "The `write` function has an integer overflow.", 0);
    home.write("oracle.jsonl", format!("{}\n{notes}\n", line("Bank.sol", PROSE, 1)));
    home.ok("import oracle.jsonl --dataset work --session work.audit");
    home
}

/// Once every contract is examined, and the matrix is there.
fn open(home: &Home, more: &str) -> Terminal {
    open_sized(home, more, 80, 24)
}

fn open_wide(home: &Home, more: &str) -> Terminal {
    open_sized(home, more, 150, 40)
}

fn open_sized(home: &Home, more: &str, columns: u16, rows: u16) -> Terminal {
    let mut terminal = Terminal::sized(home, &format!("{OPEN} {more}"), columns, rows);
    terminal.wait_until("the first findings", |screen| {
        ["all classes", " judged"].iter().all(|text| screen.contains(text))
    });
    terminal
}

/// The findings as the session has them, in the order of the list.
fn saved_rows(home: &Home) -> Vec<Row> {
    let (path, session) = (Some(home.path("work")), Some(home.path("work.audit")));
    let workbench =
        Workbench::read(&Options { path, session, rater: Some("me".into()), ..Options::default() });
    workbench.unwrap().all_rows().unwrap().iter().flat_map(|rows| rows.to_vec()).collect()
}

fn saved_rulings(home: &Home) -> Vec<Option<Ruling>> {
    saved_rows(home).iter().map(Row::ruling).collect()
}

/// The line that the cursor of the list of findings is on.
fn selected(screen: &str) -> &str {
    let is_finding =
        |line: &&str| ["▸ ○", "▸ ✓", "▸ ✗", "▸ ?", "▸ ~"].iter().any(|mark| line.contains(mark));
    screen.lines().rfind(is_finding).unwrap_or_default()
}
