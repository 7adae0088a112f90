//! The session file itself.

use std::{fs, sync::mpsc, time::Duration};

use solscope::{session::Store, workbench::Change};

use super::*;

fn refusal(home: &Home, file: &str) -> String {
    let before = fs::read(home.path(file)).unwrap();
    let error = Store::open(&home.path(file), "ann".into()).err().unwrap();
    assert_eq!(fs::read(home.path(file)).unwrap(), before);
    error.root_cause().to_string()
}

#[test]
fn what_is_no_session_is_refused_and_left_alone() {
    let (home, _) = project();
    home.write("notes.txt", "a page of notes\n".repeat(100));
    assert_eq!(refusal(&home, "notes.txt"), "it is not a solscope session");

    let other = rusqlite::Connection::open(home.path("other.db")).unwrap();
    other.execute_batch("CREATE TABLE t (x)").unwrap();
    assert_eq!(refusal(&home, "other.db"), "it is not a solscope session");

    let newer = rusqlite::Connection::open(home.path("ann.audit")).unwrap();
    newer.pragma_update(None, "user_version", 99).unwrap();
    assert!(refusal(&home, "ann.audit").contains("format 99, from a newer solscope"));
}

#[test]
fn a_damaged_session_is_not_merged() {
    let (home, workbench) = project();
    drop(open(&home, "project", "bob"));
    let bob = rusqlite::Connection::open(home.path("bob.audit")).unwrap();
    bob.execute("UPDATE entry SET act = '{'", []).unwrap();
    let error = workbench.store.merge(&home.path("bob.audit")).unwrap_err();
    assert!(format!("{error:#}").contains("is damaged"));
    assert_eq!(open(&home, "project", "ann").ledger.revision(), workbench.ledger.revision());
}

#[test]
fn recording_again_adds_nothing_and_a_failure_displaces_no_result() {
    let (_home, mut workbench) = project();
    let answered = claim(&mut workbench, "a", 1, &[("reentrancy", PUT)]);
    let revision = workbench.ledger.revision();
    claim(&mut workbench, "a", 1, &[("reentrancy", PUT)]);
    assert_eq!(workbench.ledger.revision(), revision);

    let failed = Attempt { ending: Ending::Failed, findings: Vec::new(), ..answered.clone() };
    assert_eq!(workbench.store.record(&[], &[], &[failed]).unwrap(), 1);
    workbench.refresh().unwrap();
    let standing = workbench.ledger.attempt(&answered.key).unwrap();
    assert_eq!(workbench.store.attempt(&standing.id).unwrap(), answered);
}

#[test]
fn two_workbenches_on_one_session_see_each_other() {
    let (home, mut first) = project();
    claim(&mut first, "a", 1, &[("reentrancy", PUT), ("reentrancy", CLEAR)]);
    let mut second = open(&home, "project", "ann");
    let (tell, told) = mpsc::channel();
    let _watch = second.watch(move |change| tell.send(change).unwrap_or(())).unwrap();
    let wait_for = |change| while told.recv_timeout(Duration::from_secs(60)).unwrap() != change {};

    rule(&mut first, PUT, Ruling::Confirmed);
    wait_for(Change::Session);
    rule(&mut second, CLEAR, Ruling::Rejected);
    first.refresh().unwrap();
    assert_eq!(rows(&first), rows(&second));
    assert!(rows(&first).iter().all(|row| row.ruling().is_some()));

    home.write("project/New.sol", "contract New {}");
    wait_for(Change::Files);
}

#[test]
fn what_could_not_be_read_back_is_never_written() {
    use solscope::domain::{Sampling, Step};

    let (_home, mut workbench) = project();
    let mut attempt = claim(&mut workbench, "model", 1, &[("reentrancy", 5)]);
    let sampling =
        Sampling { temperature: f32::NAN, top_p: 1.0, seed: 0, max_tokens: 1, thinking: false };
    attempt.steps.push(Step { sampling: Some(sampling), ..Step::default() });
    let (before, revision) = (rows(&workbench).len(), workbench.ledger.revision());

    let error = workbench.store.record(&[], &[], &[attempt]).unwrap_err();
    assert!(format!("{error:#}").contains("cannot be stored"), "{error:#}");
    workbench.refresh().unwrap();
    assert_eq!((rows(&workbench).len(), workbench.ledger.revision()), (before, revision));
}
