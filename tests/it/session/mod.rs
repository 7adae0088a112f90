//! The session, and the work that a person does in it.

mod edits;
mod file;
mod formats;
mod judging;
mod merging;

use solscope::{
    domain::{
        Attempt, AttemptKey, ContractPath, Ending, Finding, Reader, Ruling, Span, System, Truth,
    },
    evidence::Outline,
    workbench::{Options, Row, Workbench},
};

use crate::support::Home;

/// No rule supports anything here, so its only findings are those that a test makes.
const SHELF: &str = "\
pragma solidity ^0.8.0;

contract Shelf {
    mapping(address => uint256) items;

    function put(uint256 item) external {
        items[msg.sender] = item;
    }

    function clear() external {
        delete items[msg.sender];
    }
}
";
const PUT: u32 = 7;
const CLEAR: u32 = 11;

fn open(home: &Home, path: &str, rater: &str) -> Workbench {
    Workbench::open(&Options {
        path: Some(home.path(path)),
        session: Some(home.path(&format!("{rater}.audit"))),
        rater: Some(rater.into()),
        ..Options::default()
    })
    .unwrap()
}

fn project() -> (Home, Workbench) {
    let home = Home::new();
    home.write("project/Shelf.sol", SHELF);
    let workbench = open(&home, "project", "ann");
    (home, workbench)
}

fn shelf() -> ContractPath {
    "Shelf.sol".into()
}

/// Records a run in which `name` claims each class on its line.
fn claim(workbench: &mut Workbench, name: &str, run: u32, claims: &[(&str, u32)]) -> Attempt {
    let contract = workbench.corpus.contracts()[0].clone();
    let outline = Outline::of(&contract);
    let system = System { name: name.into(), taxonomy: "dasp".into(), ..System::default() };
    let finding = |&(class, line): &(&str, u32)| {
        let place = outline.place(vec![Span::line(line)]);
        Finding::new(Some(class.into()), class, place, format!("{name} says so"))
    };
    let attempt = Attempt {
        key: AttemptKey { system: system.id(), contract: contract.path.clone(), run },
        content: contract.content.clone(),
        context: None,
        ending: Ending::Answered,
        problem: None,
        reader: Reader::Given,
        verdicts: claims.iter().map(|(class, _)| ((*class).into(), true)).collect(),
        steps: Vec::new(),
        findings: claims.iter().map(finding).collect(),
    };
    workbench.store.record(&[contract], &[system], std::slice::from_ref(&attempt)).unwrap();
    workbench.refresh().unwrap();
    attempt
}

fn rows(workbench: &Workbench) -> Vec<Row> {
    workbench.all_rows().unwrap().concat()
}

fn row_at(workbench: &Workbench, line: u32) -> Row {
    let on_line = |row: &Row| row.finding.place.lines.iter().any(|span| span.contains(line));
    rows(workbench).into_iter().find(on_line).unwrap_or_else(|| panic!("no row on line {line}"))
}

fn rule(workbench: &mut Workbench, line: u32, ruling: Ruling) {
    let subject = row_at(workbench, line).subject;
    workbench.judge(&[subject], Some(ruling)).unwrap();
}

fn label(workbench: &Workbench, truth: Truth, class: &str) -> Option<bool> {
    let path = &workbench.corpus.contracts()[0].path;
    workbench.labels(truth).unwrap().get(path)?.get(class).copied()
}
