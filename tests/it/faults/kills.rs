//! `kill -9` at random moments. `SOLSCOPE_KILLS=50` kills each of the four 50 times.

use std::{
    fs,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use serde_json::json;
use solscope::workbench::{Options, Workbench};

use super::knob;
use crate::support::{Home, server::Server, terminal::Terminal};

const CONTRACTS: usize = 30;
const RUNS: usize = 20;

/// Shares of the time that a job takes.
fn moments() -> impl Iterator<Item = f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(9);
    (0..knob("SOLSCOPE_KILLS", 3)).map(move |_| rng.random())
}

/// The rules find one unchecked call in each contract.
fn project() -> Home {
    let home = Home::new();
    for n in 0..CONTRACTS {
        let body = "function pay() external { payable(msg.sender).send(1); }";
        home.write(
            &format!("work/C{n:02}.sol"),
            format!("pragma solidity ^0.8.0;\ncontract C{n} {{\n{body}\n}}\n"),
        );
    }
    home
}

fn with_transcript() -> Home {
    let home = project();
    let line = |n: usize| {
        let (contract, run) = (format!("C{:02}.sol", n % CONTRACTS), 1 + n / CONTRACTS);
        let detection = format!("Answer {n}. {}", "Words. ".repeat(50));
        json!({"model": "m", "run": run, "contract": contract, "detection": detection, "verdicts": {"arithmetic": 0}})
    };
    home.write(
        "t.jsonl",
        String::from_iter((0..CONTRACTS * RUNS).map(|n| format!("{}\n", line(n)))),
    );
    home
}

/// Opens the session, and reads every attempt in it.
fn reopen(home: &Home) -> (Workbench, usize) {
    let (path, session) = (Some(home.path("work")), Some(home.path("s.audit")));
    let options = Options { path, session, rater: Some("me".into()), ..Options::default() };
    let workbench = Workbench::open(&options).unwrap();
    let db = rusqlite::Connection::open(home.path("s.audit")).unwrap();
    let state: String = db.query_one("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(state, "ok");
    let stored = workbench.ledger.systems().flat_map(|(id, _)| workbench.ledger.attempts(id));
    let attempts = stored.map(|stored| workbench.store.attempt(&stored.id).unwrap());
    let answered = attempts.filter(|attempt| !attempt.verdicts.is_empty()).count();
    (workbench, answered)
}

/// Kills `line` on a new session at each moment, and then lets it finish.
fn interrupt(home: &Home, line: &str, whole: usize, after_kill: impl Fn(usize)) {
    let line = format!("{line} --session s.audit");
    let start = Instant::now();
    home.ok(&line);
    let time = start.elapsed();
    for moment in moments() {
        fs::remove_file(home.path("s.audit")).unwrap();
        let mut child =
            home.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(time.mul_f64(moment));
        child.kill().unwrap();
        child.wait().unwrap();
        after_kill(reopen(home).1);
        home.ok(&line);
        assert_eq!(reopen(home).1, whole);
    }
}

fn all_or_nothing(attempts: usize) {
    assert!(attempts == 0 || attempts == CONTRACTS * RUNS, "{attempts} attempts");
}

#[test]
fn an_import_is_all_or_nothing() {
    interrupt(
        &with_transcript(),
        "import t.jsonl --dataset work",
        CONTRACTS * RUNS,
        all_or_nothing,
    );
}

#[test]
fn a_merge_is_all_or_nothing() {
    let home = with_transcript();
    home.ok("import t.jsonl --dataset work --session other.audit");
    interrupt(&home, "import other.audit", CONTRACTS * RUNS, all_or_nothing);
}

#[test]
fn a_run_resumes() {
    let server = Server::two_step("The `pay` function overflows.", &["arithmetic"]);
    let line = format!("run work --protocol two-step --runs 1 --model {}", server.model("m"));
    interrupt(&project(), &line, CONTRACTS, |attempts| assert!(attempts <= CONTRACTS));
}

#[test]
fn every_judgement_that_was_shown_is_kept() {
    let home = project();
    let tally = Regex::new(r"(\d+)/\d+ judged").unwrap();
    let shown = |screen: &str| tally.captures(screen).map(|n| n[1].parse::<usize>().unwrap());
    for moment in moments() {
        let mut terminal = Terminal::open(&home, "work --session s.audit");
        terminal.wait_until("findings", |screen| shown(screen).is_some());
        let least = (moment * CONTRACTS as f64) as usize;
        for judged in 0..least {
            terminal.press("y").wait_until("a judgement", |screen| shown(screen) > Some(judged));
        }
        terminal.press("nnn");
        sleep(Duration::from_millis(30).mul_f64((moment * 97.0).fract()));
        terminal.signal(libc::SIGKILL).ended();

        let seen = shown(&terminal.text()).unwrap_or(least);
        let rows = reopen(&home).0.all_rows().unwrap().concat();
        let kept = rows.iter().filter(|row| row.ruling().is_some()).count();
        assert!(kept >= seen, "{seen} were shown, and {kept} kept");
        fs::remove_file(home.path("s.audit")).unwrap();
    }
}
