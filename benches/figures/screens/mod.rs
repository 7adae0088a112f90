//! Figures of screens: the real binary in an emulated terminal, whose own time is included.

mod tour;

use std::{
    fs,
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::{
    Bench, Figure,
    corpus::project,
    support::{
        Home, models,
        terminal::{ENTER, ESC, Terminal},
    },
};

pub const FIGURES: &[Figure] = &[
    ("screens-first-frame", first_frame),
    ("screens-idle", idle),
    ("screens-keys", keys),
    ("screens-large-project", large_project),
    ("screens-tour", tour::tour),
];

const COLUMNS: u16 = 160;
const ROWS: u16 = 45;

/// SmartBugs with five recorded runs of GPT-4, and the arguments that open it.
fn smartbugs(bench: &Bench) -> Result<(Home, String)> {
    let quoted =
        |path| anyhow::Ok(shell_words::quote(&bench.data(path)?.to_string_lossy()).into_owned());
    let (home, dataset) = (Home::new(), quoted("smartbugs")?);
    home.ok(&format!("import {} --dataset {dataset}", quoted("recorded/gpt-4.jsonl")?));
    Ok((home, dataset))
}

fn is_complete(screen: &str) -> bool {
    screen.contains(" judged") && screen.contains("all classes")
}

fn open(home: &Home, line: &str) -> Terminal {
    let mut command = Terminal::command(home, line);
    command.env_remove("SOLSCOPE_THREADS");
    Terminal::spawn(command, COLUMNS, ROWS)
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1];
    format!("median {:.1?}, p99 {:.1?}, worst {:.1?} of {}", at(50), at(99), at(100), times.len())
}

fn print_starts(home: &Home, line: &str, starts: usize) {
    let mut times = [(); 3].map(|()| Vec::new());
    for _ in 0..starts {
        let start = Instant::now();
        let mut terminal = open(home, line);
        terminal.wait_for("Triage");
        times[0].push(start.elapsed());
        terminal.wait_for("Contracts");
        times[1].push(start.elapsed());
        terminal.wait_until("all evidence", is_complete);
        times[2].push(start.elapsed());
        terminal.quit();
    }
    for (what, times) in
        ["the first frame", "contracts and code", "every finding with its evidence"]
            .into_iter()
            .zip(times)
    {
        println!("  from the start to {what}: {}", spread(times));
    }
}

fn first_frame(bench: &Bench) -> Result<()> {
    let (home, dataset) = smartbugs(bench)?;
    println!("SmartBugs, with no attempts");
    print_starts(&Home::new(), &dataset, 11);
    println!("SmartBugs, with five runs of GPT-4");
    print_starts(&home, &dataset, 11);
    Ok(())
}

/// Time on a processor, from a thread's folder under `/proc`.
fn thread_time(task: &Path) -> Result<Duration> {
    let statistics =
        fs::read_to_string(task.join("schedstat")).context("it needs Linux's /proc")?;
    Ok(Duration::from_nanos(statistics.split(' ').next().unwrap_or_default().parse()?))
}

/// The same, over all threads.
fn processor_time(pid: u32) -> Result<Duration> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).context("it needs Linux's /proc")?;
    tasks.map(|task| thread_time(&task?.path())).sum()
}

fn peak_memory(pid: u32) -> Result<String> {
    let status =
        fs::read_to_string(format!("/proc/{pid}/status")).context("it needs Linux's /proc")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    let kib: f64 = peak.trim_end_matches("kB").trim().parse()?;
    Ok(format!("{:.1} MB", kib * 1024.0 / 1e6))
}

fn idle(bench: &Bench) -> Result<()> {
    let (home, dataset) = smartbugs(bench)?;
    for (what, home) in [("no attempts", &Home::new()), ("five runs of GPT-4", &home)] {
        let mut terminal = open(home, &dataset);
        terminal.wait_until("all evidence", is_complete);
        step_through_contracts(&mut terminal, 141);
        sleep(Duration::from_secs(2));
        let before = processor_time(terminal.pid())?;
        sleep(Duration::from_secs(5));
        let spent = processor_time(terminal.pid())?.saturating_sub(before);
        println!("SmartBugs with {what}, after a visit to every contract");
        println!(
            "  processor time in 5 s of idling: {spent:?}; peak memory: {}",
            peak_memory(terminal.pid())?
        );
    }
    Ok(())
}

/// From a key until a whole frame shows what it did. Keys come as fast as a held one repeats.
fn key_to_frame(terminal: &mut Terminal, key: &str, shown: impl Fn(&str) -> bool) -> Duration {
    sleep(Duration::from_millis(30));
    let start = Instant::now();
    terminal.press(key).wait_until("a key's effect", shown);
    start.elapsed()
}

/// To the last contract and back, so that each key redraws every pane.
fn step_through_contracts(terminal: &mut Terminal, steps: usize) -> Vec<Duration> {
    terminal.press(&"[".repeat(142)).wait_for(" 1/142 ");
    let forth = (2..=142).map(|to| ("]", to));
    let back = (1..142).rev().map(|to| ("[", to));
    let keys = forth.chain(back).cycle().take(steps);
    let position = |screen: &str, to| {
        screen.lines().nth(1).is_some_and(|line| line.contains(&format!(" {to}/142 ")))
    };
    keys.map(|(key, to)| key_to_frame(terminal, key, |screen| position(screen, to))).collect()
}

fn judge(terminal: &mut Terminal, judged: std::ops::RangeInclusive<usize>) -> Vec<Duration> {
    let count = |screen: &str| {
        let before = screen.split_once(" judged")?.0.rsplit_once('/')?.0;
        before.rsplit(' ').next()?.parse::<usize>().ok()
    };
    // To a finding that is unjudged: judging one anew would not move the count.
    terminal.and_frame(|terminal| terminal.press(" "));
    judged.map(|n| key_to_frame(terminal, "n", |screen| count(screen) >= Some(n))).collect()
}

fn keys(bench: &Bench) -> Result<()> {
    let (home, dataset) = smartbugs(bench)?;
    let mut terminal = open(&home, &format!("{dataset} --model {}", models::smollm2().display()));
    terminal.wait_until("all evidence", is_complete);
    println!("SmartBugs with five runs of GPT-4, at {COLUMNS}x{ROWS}, with no model running");
    println!("  to another contract: {}", spread(step_through_contracts(&mut terminal, 282)));
    println!(
        "  a judgement, until it is on disk and shown: {}",
        spread(judge(&mut terminal, 1..=200))
    );

    terminal.press("R").wait_for("Ask the model about").press(ENTER).wait_for("── detection");
    println!("while SmolLM2-135M answers all contracts on every core");
    println!("  to another contract: {}", spread(step_through_contracts(&mut terminal, 564)));
    println!(
        "  a judgement, until it is on disk and shown: {}",
        spread(judge(&mut terminal, 201..=400))
    );
    ensure!(terminal.text().contains("X cancel"), "the model finished before the keys did");
    terminal.quit();
    Ok(())
}

fn large_project(_: &Bench) -> Result<()> {
    let home = Home::new();
    let report = project::generate(&home.path("project"), 2_000)?;
    home.ok(&format!("import {} --dataset project", report.display()));
    println!("2,000 files and 10,000 imported findings");
    print_starts(&home, "project", 5);

    let mut terminal = open(&home, "project");
    terminal.wait_until("all evidence", is_complete);
    let mut times = Vec::new();
    for query in
        ["path:part7/ caller", "class:reentrancy severity:high", "origin:slither -evidence:refuted"]
    {
        terminal.press("/").wait_for("Filter");
        for end in 1..=query.len() {
            let typed = format!("│ {}", query[..end].trim_end());
            times.extend((!query[..end].ends_with(' ')).then(|| {
                let key = &query[query[..end - 1].trim_end().len()..end];
                key_to_frame(&mut terminal, key, |screen| {
                    screen
                        .lines()
                        .nth(usize::from(ROWS) - 4)
                        .is_some_and(|line| line.starts_with(&typed))
                })
            }));
        }
        terminal.press(ESC).wait_gone("Filter");
    }
    println!("  a key of a filter: {}", spread(times));
    println!(
        "  a judgement, until it is on disk and shown: {}",
        spread(judge(&mut terminal, 1..=100))
    );
    println!("  peak memory: {}", peak_memory(terminal.pid())?);
    Ok(())
}
