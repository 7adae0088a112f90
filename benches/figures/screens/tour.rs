//! Every screen and its heavier keys, at the usual size and at ten times that.

use std::{
    mem::take,
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{is_complete, open, smartbugs, thread_time};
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

const BETWEEN_KEYS: Duration = Duration::from_millis(50);

/// A name, keys, and what then shows.
type Stop = (&'static str, &'static [&'static str], &'static str);

const ANYWHERE: &[Stop] = &[
    ("Triage: jump", &["t", "t", "a", "k", "e", "1", ESC], "judged"),
    ("Triage: filter", &["/", "c", "a", "l", "l", "z", ESC], "judged"),
    ("Triage: keep a filter, and clear it", &["/", "e", ENTER, ESC], "Findings"),
    ("Triage: overview", &["!", ESC], "judged"),
    ("Models", &["5"], "Endpoints"),
    ("Metrics", &["4"], "Macro F1"),
    ("Metrics: keys", &["s", "v", "p", "p", TAB, DOWN], "Macro F1"),
];
const WITH_PROSE: &[Stop] = &[
    ("Compare", &["2", "a", DOWN, ENTER], "by the code"),
    ("Compare: keys", &["]", "n", "n", RIGHT, "/", "1", ENTER], "by the code"),
    ("Validate", &["3"], "1 of 50"),
    ("Validate: keys", &["y", "y", "J", "y"], "4 of 50"),
    ("Validate: suspicious", &[TAB], "repair"),
    ("Validate: results", &["y", "t"], "Whole answers"),
];
const LAST: &[Stop] = &[("Triage: judge every finding", &["1", "A", ENTER], "saved")];

pub fn tour(bench: &Bench) -> Result<()> {
    let (home, dataset) = smartbugs(bench)?;
    let all = [ANYWHERE, WITH_PROSE, LAST].concat();
    visit("SmartBugs with five runs of GPT-4", &home, &dataset, &all)?;

    let home = Home::new();
    let report = project::generate(&home.path("project"), 2_000)?;
    home.ok(&format!("import {} --dataset project", report.display()));
    visit(
        "2,000 files and 10,000 imported findings",
        &home,
        "project",
        &[ANYWHERE, LAST].concat(),
    )?;

    let home = Home::new();
    speed::build(&home)?;
    visit("50,000 attempts", &home, "set --session s.audit", &all)
}

fn visit(title: &str, home: &Home, line: &str, stops: &[Stop]) -> Result<()> {
    println!("{title}");
    let mut tour = Tour { terminal: open(home, line), wait: Duration::ZERO, work: Duration::ZERO };
    tour.terminal.wait_for("Triage");
    let took = tour.until(is_complete)?;
    tour.print("opening", took);
    for (name, keys, shown) in stops {
        for key in *keys {
            let since = Instant::now();
            tour.until(|_| since.elapsed() > BETWEEN_KEYS)?;
            tour.frame_after(key)?;
        }
        let took = tour.until(|screen| screen.contains(shown))?;
        tour.print(name, took);
    }
    tour.terminal.quit();
    Ok(())
}

struct Tour {
    terminal: Terminal,
    /// The longest from a key to a frame.
    wait: Duration,
    /// The most processor time of the drawing thread in such a wait. A busy machine leaves it be.
    work: Duration,
}

impl Tour {
    /// Asks for frames until the screen is as wanted, and returns how long that took.
    fn until(&mut self, is_done: impl Fn(&str) -> bool) -> Result<Duration> {
        let start = Instant::now();
        while !is_done(&self.terminal.text()) {
            ensure!(start.elapsed().as_secs() < 120, "it stays at:\n{}", self.terminal.text());
            sleep(Duration::from_millis(4));
            self.frame_after(IDLE_KEY)?;
        }
        Ok(start.elapsed())
    }

    fn frame_after(&mut self, key: &str) -> Result<()> {
        let drawing = PathBuf::from(format!("/proc/{0}/task/{0}", self.terminal.pid()));
        let (before, start) = (thread_time(&drawing)?, Instant::now());
        self.terminal.and_frame(|terminal| terminal.press(key));
        self.wait = self.wait.max(start.elapsed());
        self.work = self.work.max(thread_time(&drawing)? - before);
        Ok(())
    }

    fn print(&mut self, name: &str, took: Duration) {
        let (wait, work) = (take(&mut self.wait), take(&mut self.work));
        let took = took.as_millis();
        println!(
            "  {name}: a frame within {wait:.1?} ({work:.1?} of work), its result {took} ms later"
        );
    }
}
