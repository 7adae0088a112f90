//! Checking analyzers against people, and people against each other.

mod results;
mod screen;

use serde_json::json;
use solscope::{
    domain::{AttemptKey, Ruling},
    workbench::{
        Options, Workbench,
        validation::{Board, Item, Queue, Task},
    },
};

use crate::support::{Home, server::analysis};

const PROSE: &str = "Here is what I found.

1. **Reentrancy**: `pay` is vulnerable, since it calls out before it clears the debt.

2. **Arithmetic**: There is no risk of overflow.

Overall, it needs one fix.";

/// Contracts `0.sol` and on, which all have reentrancy, and an answer about each that says so.
/// `analyzer` gives what was made of each, with no class for an unreadable answer.
fn study(contracts: usize, analyzer: impl Fn(usize) -> &'static [&'static str]) -> Home {
    let home = Home::new();
    let (mut labels, mut lines) = ("contract,class,label\n".to_owned(), String::new());
    for n in 0..contracts {
        let path = format!("secret/{n}.sol");
        home.write(
            &format!("set/contracts/{path}"),
            format!("contract C{n} {{\n    function pay() public {{}}\n}}\n"),
        );
        labels += &format!("{path},reentrancy,1\n");
        let analysis = if analyzer(n).is_empty() { "Hmm.".into() } else { analysis(analyzer(n)) };
        lines += &format!(
            "{}\n",
            json!({"model": "m", "contract": path, "detection": PROSE, "analysis": analysis})
        );
    }
    home.write("set/labels.csv", labels);
    home.write("t.jsonl", lines);
    for rater in ["ann", "bo"] {
        home.ok(&format!("import t.jsonl --dataset set --session {rater}.audit --rater {rater}"));
    }
    home
}

fn open(home: &Home, rater: &str) -> Workbench {
    let session = Some(home.path(&format!("{rater}.audit")));
    Workbench::open(&Options { session, rater: Some(rater.into()), ..Options::default() }).unwrap()
}

fn board(workbench: &Workbench, queue: Queue) -> Board {
    workbench.board(None, queue, Default::default()).unwrap()
}

fn tasks(board: &Board) -> impl Iterator<Item = &Task> {
    board.items.iter().filter_map(|item| match item {
        Item::Answer(task) => Some(task),
        Item::Finding(_) => None,
    })
}

fn keys(workbench: &Workbench, queue: Queue) -> Vec<AttemptKey> {
    tasks(&board(workbench, queue)).map(|task| task.answer.key.clone()).collect()
}

/// Goes through a whole queue, reading in each contract's answer the classes that `claims` gives.
fn read_all(
    workbench: &mut Workbench,
    queue: Queue,
    claims: impl Fn(&str) -> &'static [&'static str],
) {
    let board = board(workbench, queue);
    for task in tasks(&board) {
        let claims = claims(task.answer.key.contract.file_name());
        let verdicts = board.taxonomy.ids().map(|id| (id.clone(), claims.contains(&id.as_str())));
        workbench.validate(board.validation(task, verdicts.collect())).unwrap();
    }
}

/// Rules on the one finding of each contract in turn.
fn judge(home: &Home, rater: &str, rulings: &[Ruling]) {
    let mut workbench = open(home, rater);
    for (n, ruling) in rulings.iter().enumerate() {
        let rows = workbench.rows(&format!("secret/{n}.sol").into()).unwrap();
        workbench.judge(&[rows[0].subject.clone()], Some(*ruling)).unwrap();
    }
}
