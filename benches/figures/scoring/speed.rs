//! A session of 50,000 attempts: 10 systems, 5 runs and 1,000 generated contracts.

use std::time::Instant;

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solscope::{
    domain::{
        Attempt, AttemptKey, Contract, Ending, Finding, Reader, Ruling, Span, Step, System,
        Taxonomy, Truth, Verdicts,
    },
    evidence::Outline,
    host::presets::Presets,
    metrics::{Bootstrap, Metric},
    workbench::{
        Options, Workbench,
        scoring::{Request, Selection, Terms, View},
    },
};

use crate::{
    Bench,
    support::{Home, terminal::Terminal},
};

const CONTRACTS: usize = 1000;
const SYSTEMS: usize = 10;
const RUNS: u32 = 5;
const FUNCTIONS: u32 = 12;
/// As often as GPT-4 does.
const FLAGS: f64 = 0.35;

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed().as_secs_f64() * 1000.0, result))
}

fn show(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("- {what}: median {median:.1} ms, worst {worst:.1} ms of {}", times.len());
}

fn repeat<T>(what: &str, times: usize, mut work: impl FnMut() -> Result<T>) -> Result<()> {
    let times = (0..times).map(|_| Ok(milliseconds(&mut work)?.0));
    times.collect::<Result<_>>().map(|times| show(what, times))
}

pub fn fifty_thousand(_: &Bench) -> Result<()> {
    let home = Home::new();
    let options = build(&home)?;
    repeat("open the session and its contracts", 5, || Workbench::open(&options))?;
    repeat("start the program, until code is on the screen", 5, || {
        let mut terminal = Terminal::open(&home, "set --session s.audit");
        terminal.wait_for("owed[msg.sender]");
        Ok(terminal)
    })?;

    let mut workbench = Workbench::open(&options)?;
    let system = workbench.scored_systems().first().copied().cloned();
    let selection = Selection { system, ..Selection::default() };
    let all = Request { truth: Some(Truth::Mine), ..Request::default() };
    repeat("the first matrix", 1, || workbench.matrix(&selection))?;
    repeat("the first scores of all systems, with every contract's evidence", 1, || {
        workbench.scores(&all).map(drop)
    })?;
    let (mut saved, mut matrix, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for contract in workbench.corpus.clone().contracts().iter().take(200) {
        let subject =
            workbench.rows(&contract.path)?.first().context("no finding")?.subject.clone();
        saved.push(milliseconds(|| workbench.judge(&[subject], Some(Ruling::Rejected)))?.0);
        matrix.push(milliseconds(|| workbench.matrix(&selection))?.0);
        scores.push(milliseconds(|| workbench.scores(&all).map(drop))?.0);
    }
    show("save a judgement durably", saved);
    show("re-score the matrix after it", matrix);
    show("then re-score all systems, raw and grounded", scores);

    let score = workbench.score(&selection.entrant(), &Terms::new(View::Raw, Truth::Published))?;
    repeat("10,000 bootstrap samples of one system (5,000 attempts)", 5, || {
        Bootstrap::default().resample(score.sheet()).interval(0, Metric::F1).context("no interval")
    })
}

pub fn build(home: &Home) -> Result<Options> {
    let taxonomy = Presets::prompts().taxonomy("dasp")?;
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut labels = "contract,class,label\n".to_owned();
    for n in 0..CONTRACTS {
        home.write(&format!("set/contracts/C{n}.sol"), source(n));
        for class in taxonomy.ids() {
            labels += &format!("C{n}.sol,{class},{}\n", u8::from(random.random_bool(0.11)));
        }
    }
    home.write("set/labels.csv", labels);
    let (path, session) = (Some(home.path("set")), Some(home.path("s.audit")));
    let options = Options { path, session, ..Options::default() };
    let workbench = Workbench::open(&options)?;
    let system = |n| System {
        name: format!("system-{n}"),
        taxonomy: taxonomy.id.clone(),
        ..System::default()
    };
    let systems: Vec<_> = (0..SYSTEMS).map(system).collect();
    for contracts in workbench.corpus.contracts().chunks(100) {
        let attempts = contracts.iter().flat_map(|c| attempts(c, &systems, &taxonomy, &mut random));
        workbench.store.record(contracts, &systems, &attempts.collect::<Vec<_>>())?;
    }
    Ok(options)
}

/// Function `f` takes the five lines from `4 + 5 * f`.
fn source(n: usize) -> String {
    let function = |f| {
        format!(
            "    function take{f}(uint256 amount) external {{\n        require(owed[msg.sender] >= amount + {n});\n        \
             owed[msg.sender] -= amount;\n        payable(msg.sender).transfer(amount);\n    }}\n"
        )
    };
    let functions: String = (0..FUNCTIONS).map(function).collect();
    format!(
        "pragma solidity ^0.8.0;\ncontract C{n} {{\n    mapping(address => uint256) owed;\n{functions}}}\n"
    )
}

fn attempts(
    contract: &Contract,
    systems: &[System],
    taxonomy: &Taxonomy,
    random: &mut ChaCha8Rng,
) -> Vec<Attempt> {
    let outline = Outline::of(contract);
    let places: Vec<_> =
        (0..FUNCTIONS).map(|f| outline.place(vec![Span::line(6 + 5 * f)])).collect();
    let attempt = |(system, run): (&System, u32)| {
        let verdicts: Verdicts =
            taxonomy.ids().map(|id| (id.clone(), random.random_bool(FLAGS))).collect();
        let findings = verdicts.iter().filter(|(_, flagged)| **flagged).map(|(class, _)| {
            let place = places[random.random_range(0..places.len())].clone();
            Finding::new(
                Some(class.clone()),
                class.as_str(),
                place,
                "The function does not guard against it.",
            )
        });
        let text = format!("Run {run} of {} on {}. ", system.name, contract.path).repeat(40);
        Attempt {
            key: AttemptKey { system: system.id(), contract: contract.path.clone(), run },
            content: contract.content.clone(),
            context: None,
            ending: Ending::Answered,
            problem: None,
            reader: Reader::Analyzer,
            findings: findings.collect(),
            steps: vec![Step { name: Step::DETECTION.into(), text, ..Step::default() }],
            verdicts,
        }
    };
    systems
        .iter()
        .flat_map(|system| (1..=RUNS).map(move |run| (system, run)))
        .map(attempt)
        .collect()
}
