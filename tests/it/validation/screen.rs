//! The Validate screen, in a terminal.

use solscope::{
    domain::Ruling::{Confirmed, Rejected},
    workbench::validation::Queue,
};

use super::{judge, open, read_all, study};
use crate::support::{
    Home,
    server::Server,
    terminal::{ENTER, ESC, TAB, Terminal},
};

fn validate(home: &Home, columns: u16, rows: u16) -> Terminal {
    let mut terminal = Terminal::sized(home, "--session ann.audit --rater ann", columns, rows);
    terminal.wait_for("Validate").press("3");
    terminal
}

/// The panes, without the lines that all screens share.
fn panes(terminal: &Terminal) -> String {
    let text = terminal.text();
    let lines = Vec::from_iter(text.lines());
    lines[1..lines.len() - 1].join("\n")
}

fn counts(name: &'static str, n: u32) -> impl Fn(&str) -> bool {
    move |text| {
        let mut after = text.lines().filter_map(|line| line.split_once(&format!("│ {name} ")));
        after.any(|(_, rest)| rest.split_whitespace().next() == Some(&n.to_string()))
    }
}

#[test]
fn one_key_accepts_one_flips_and_undo_goes_back() {
    let home = study(3, |_| &["reentrancy", "arithmetic"]);
    let mut terminal = validate(&home, 80, 24);
    terminal.wait_for("1 of 3").press("y").wait_until("one consistent", counts("consistent", 1));
    terminal.press("d").wait_for("1→0");
    insta::assert_snapshot!(panes(&terminal));
    assert!(!terminal.text().contains("secret"));

    terminal.press("r").wait_for("Short Address Attack: 0");
    terminal.press("y").wait_for("3 of 3").wait_until("one slip", counts("hallucinated", 1));
    terminal.press("u").wait_for("2 of 3").wait_until("none", counts("hallucinated", 0));
    terminal.press("yy").wait_for("You have read the whole sample");
    terminal.press("t").wait_for("Whole answers").press(ESC).wait_for("whole sample").quit();
    assert_eq!(home.json("validate ann.audit")["consistency"][9]["consistent"], 3);
}

#[test]
fn labels_and_other_raters_show_only_on_request() {
    let home = study(1, |_| &[]);
    read_all(&mut open(&home, "bo"), Queue::Sample, |_| &["reentrancy"]);
    home.ok("import bo.audit --session ann.audit");
    let mut terminal = validate(&home, 130, 32);
    let blind = terminal.wait_for("give it by hand").wait_for("0/1").text();
    assert!(["secret", "labels", "bo "].iter().all(|hidden| !blind.contains(hidden)), "{blind}");
    terminal.press("B").wait_for("secret/0.sol");
    insta::assert_snapshot!(panes(&terminal));
    terminal.press("y").wait_until("one unreadable", counts("unreadable", 1)).quit();
}

#[test]
fn both_kinds_of_disagreement_are_settled_and_the_originals_stay() {
    let home = study(1, |_| &["reentrancy"]);
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| &["reentrancy"]);
    read_all(&mut open(&home, "bo"), Queue::Sample, |_| &[]);
    judge(&home, "ann", &[Confirmed]);
    judge(&home, "bo", &[Rejected]);
    home.ok("import bo.audit --session ann.audit");
    let mut terminal = validate(&home, 80, 24);
    terminal.wait_for("whole sample").press(TAB).press(TAB).wait_for("ann 1, bo 0");
    insta::assert_snapshot!(panes(&terminal));
    terminal.press("y").wait_for("bo rejected").wait_for("function pay()");
    terminal.press("n").wait_for("Everything is settled").quit();

    let rows = open(&home, "ann").rows(&"secret/0.sol".into()).unwrap();
    assert_eq!((rows[0].ruling(), rows[0].judgements.len()), (Some(Rejected), 3));
    assert_eq!(home.json("validate ann.audit")["consistency"][9]["consistent"], 1);
}

#[test]
fn it_draws_at_any_size_and_says_what_to_do_when_empty() {
    let home = study(1, |_| &[]);
    let mut terminal = validate(&home, 80, 24);
    terminal.wait_for("1 of 1").press("B");
    for (columns, rows) in [(1, 1), (2, 30), (7, 4), (40, 3), (20, 12), (200, 2)] {
        terminal.resize(columns, rows).press("rJ rtt");
    }
    terminal.resize(90, 30).press("y").wait_for("whole sample").quit();

    let mut empty = Terminal::open(&home, "set");
    empty.wait_for("Validate").press("3").wait_for("There is no prose to validate").quit();
}

#[test]
fn another_model_analyses_the_sample_and_joins_the_results() {
    let home = study(60, |_| &["reentrancy", "arithmetic"]);
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| &["reentrancy"]);
    let server = Server::two_step("", &["reentrancy"]);
    let mut terminal = validate(&home, 120, 70);
    terminal.wait_for("whole sample").press(&format!("A{}{ENTER}", server.model("sharp")));
    terminal.wait_for("The sample's contracts").press(ENTER).wait_for("done, 50/50");
    assert!(server.asked().iter().all(|asked| asked.is_analysis()));
    terminal.press("t").wait_until("its row", |screen| {
        screen.lines().any(|line| line.contains("m/read-by-sharp") && line.contains(" 50 "))
    });
}

#[test]
fn a_long_suspicious_queue_is_read_apart_from_the_workbench() {
    let home = study(150, |_| &["arithmetic"]);
    let workbench = open(&home, "ann");
    let system = workbench.validatable_systems()[0];
    let shelver = |shelf| workbench.shelver(system, Queue::Suspicious, shelf);
    let shelf = std::thread::spawn(shelver(Default::default()).unwrap()).join().unwrap().unwrap();
    assert!(shelver(shelf).is_none());
    validate(&home, 80, 24).wait_for("1 of 50").press(TAB).wait_for("1 of 100").wait_for("check");
}
