//! Every screen and its heavier keys, at the usual size and at ten times that.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{is_complete, open, smartbugs};
use crate::{
    Bench,
    corpus::project,
    scoring::speed,
    support::{
        Home,
        terminal::{DOWN, ENTER, ESC, RIGHT, TAB, Terminal},
    },
};

/// F12 does nothing but ask for a frame.
const IDLE_KEY: &str = "\x1b[24~";

/// A name, keys, and what then shows.
type Stop = (&'static str, &'static [&'static str], &'static str);

const TRIAGE: &[Stop] = &[
    ("Triage: jump", &["t", "t", "a", "k", "e", "1", ESC], "judged"),
    ("Triage: filter", &["/", "c", "a", "l", "l", "z", ESC], "judged"),
    ("Triage: judge all", &["A", ENTER], "saved"),
    ("Triage: undo that", &["u"], " 0/"),
    ("Triage: overview", &["!", ESC], "judged"),
    ("Models", &["5"], "Endpoints"),
    ("Metrics", &["4"], "Macro average"),
    ("Metrics: keys", &["s", "v", "p", "p", TAB, DOWN], "Macro average"),
];
const SYSTEMS: &[Stop] = &[
    ("Compare", &["2", "a", DOWN, ENTER], "by the code"),
    ("Compare: keys", &["]", "n", "n", RIGHT, "/", "1", ENTER], "by the code"),
    ("Validate", &["3"], "1 of 50"),
    ("Validate: keys", &["y", "y", "J", "y"], "4 of 50"),
    ("Validate: suspicious", &[TAB], "repair"),
    ("Validate: results", &["y", "t"], "Whole answers"),
];

pub fn tour(bench: &Bench) -> Result<()> {
    let (home, dataset) = smartbugs(bench)?;
    visit("SmartBugs with five runs of GPT-4", &home, &dataset, &[TRIAGE, SYSTEMS].concat());

    let home = Home::new();
    let report = project::generate(&home.path("project"), 2_000)?;
    home.ok(&format!("import {} --dataset project", report.display()));
    visit("2,000 files and 10,000 imported findings", &home, "project", &TRIAGE[..6]);

    let home = Home::new();
    speed::build(&home)?;
    visit("50,000 attempts", &home, "set --session s.audit", &[TRIAGE, SYSTEMS].concat());
    Ok(())
}

fn visit(title: &str, home: &Home, line: &str, stops: &[Stop]) {
    println!("{title}: the longest wait for a frame, and the time from the last key to its result");
    let mut terminal = open(home, line);
    let (longest, took) = probe(&mut terminal, is_complete);
    println!("  opening: {longest:.1?}; {took:.0?}");
    for (name, keys, shown) in stops {
        let mut longest = Duration::ZERO;
        for key in *keys {
            let since = Instant::now();
            longest = longest.max(probe(&mut terminal, |_| since.elapsed().as_millis() > 50).0);
            longest = longest.max(frame_after(&mut terminal, key));
        }
        let (held, took) = probe(&mut terminal, |screen| screen.contains(shown));
        println!("  {name}: {:.1?}; {took:.0?}", longest.max(held));
    }
    terminal.quit();
}

/// Asks for frames until the screen is as wanted. Returns the longest wait, and the time in all.
fn probe(terminal: &mut Terminal, is_done: impl Fn(&str) -> bool) -> (Duration, Duration) {
    terminal.wait_for("Triage");
    let (start, mut longest) = (Instant::now(), Duration::ZERO);
    while !is_done(&terminal.text()) {
        assert!(start.elapsed().as_secs() < 120, "it stays at:\n{}", terminal.text());
        sleep(Duration::from_millis(4));
        longest = longest.max(frame_after(terminal, IDLE_KEY));
    }
    (longest, start.elapsed())
}

fn frame_after(terminal: &mut Terminal, key: &str) -> Duration {
    let start = Instant::now();
    terminal.and_frame(|terminal| terminal.press(key));
    start.elapsed()
}
