//! Figures of the readers of answers, and of import.

mod passages;

use std::{collections::BTreeMap, fs, path::PathBuf, time::Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use solscope::{
    domain::{Taxonomy, Verdicts},
    host::presets::Presets,
    protocol::read,
};

use crate::{Bench, Figure, support::Home};

pub const FIGURES: &[Figure] = &[
    ("readers-analysis", analysis),
    ("readers-prose", prose),
    ("readers-passages", passages::figure),
    ("readers-gptlens", gptlens),
    ("readers-speed", speed),
];

const THESIS: [&str; 5] = ["phi-4", "phi-4-few-shot", "qwen2.5-7b", "llama-2-13b", "codellama-13b"];

#[derive(Deserialize)]
struct Recorded {
    detection: String,
    #[serde(default)]
    analysis: String,
    #[serde(default)]
    verdicts: BTreeMap<String, u8>,
}

fn file(bench: &Bench, name: &str) -> Result<PathBuf> {
    bench.data(&format!("recorded/{name}.jsonl"))
}

fn recorded(bench: &Bench, name: &str) -> Result<Vec<Recorded>> {
    let text = fs::read_to_string(file(bench, name)?)?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn dasp() -> Result<Taxonomy> {
    Presets::prompts().taxonomy("dasp")
}

/// Our reading of recorded answers against the verdicts that came with them.
#[derive(Default)]
struct Tally {
    answers: usize,
    unreadable: usize,
    partly_read: usize,
    verdicts: usize,
    /// Where the source has nine zeros, which is how it scores what it could not read.
    against_zeros: usize,
    other: usize,
}

impl Tally {
    fn add(&mut self, ours: &Verdicts, theirs: &BTreeMap<String, u8>) {
        let differ = ours.iter().filter(|(id, v)| theirs[id.as_str()] != u8::from(**v)).count();
        self.answers += 1;
        self.unreadable += usize::from(ours.is_empty());
        self.partly_read += usize::from((1..theirs.len()).contains(&ours.len()));
        self.verdicts += ours.len();
        let all_zero = theirs.values().all(|verdict| *verdict == 0);
        *if all_zero { &mut self.against_zeros } else { &mut self.other } += differ;
    }

    fn print(&self, name: &str) {
        let Self { answers, unreadable, partly_read, verdicts, against_zeros, other } = self;
        let agreed = 100.0 * (verdicts - against_zeros - other) as f64 / *verdicts as f64;
        let lost = 100.0 * *unreadable as f64 / *answers as f64;
        println!(
            "{name:15} {agreed:6.2}% of {verdicts} verdicts agree; {against_zeros} differ from nine \
             zeros, {other} otherwise; {unreadable} unreadable ({lost:.2}%), {partly_read} partly read"
        );
    }
}

fn compare(bench: &Bench, names: &[&str], read: impl Fn(&Recorded) -> Verdicts) -> Result<()> {
    let mut all = Tally::default();
    for name in names {
        let mut tally = Tally::default();
        for answer in recorded(bench, name)? {
            let ours = read(&answer);
            tally.add(&ours, &answer.verdicts);
            all.add(&ours, &answer.verdicts);
        }
        tally.print(name);
    }
    all.print("all");
    Ok(())
}

fn analysis(bench: &Bench) -> Result<()> {
    let dasp = dasp()?;
    compare(bench, &THESIS, |answer| read::analysis(&answer.analysis, &dasp).unwrap_or_default())
}

fn prose(bench: &Bench) -> Result<()> {
    let (home, dataset) = (Home::new(), bench.data("smartbugs")?);
    for name in ["gpt-4", "gpt-3.5-turbo"] {
        home.ok(&format!("import {:?} --dataset {dataset:?}", file(bench, name)?));
        let scores = home.json(&format!("score {dataset:?} --system {name}"));
        let system = &scores["systems"][0];
        let rate = |key: &str| system["macro"][key].as_f64().unwrap_or(f64::NAN);
        let (precision, recall, f1) = (rate("precision"), rate("recall"), rate("f1"));
        let unanswered = &system["unanswered"];
        println!(
            "{name:15} macro P {precision:.3}, R {recall:.3}, F1 {f1:.3}; {unanswered} unanswered"
        );
    }
    println!(
        "Chen et al. give gpt-4 P 0.23, R 0.88, F1 0.34.\nAgainst each source's own analyzer:"
    );
    let dasp = dasp()?;
    compare(bench, &[&THESIS[..], &["o4-mini"]].concat(), |a| read::prose(&a.detection, &dasp))
}

/// Imports each critic's logs without their rankers', and sets our ranking against the ranker's.
fn gptlens(bench: &Bench) -> Result<()> {
    let dataset = bench.data("gptlens")?;
    let mut rankers = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    for log in solscope::exchange::gptlens::logs_in(&dataset.join("logs"))? {
        let folder = log.parent().unwrap();
        if folder.file_name().unwrap().to_string_lossy().starts_with("ranker_") {
            rankers.entry(folder.parent().unwrap().into()).or_default().push(log);
        }
    }
    let (mut logs, mut equal, mut findings, mut placed) = (0, 0, 0, 0);
    for (critic, ranked) in rankers {
        for ranker in ranked {
            let home = Home::new();
            home.ok(&format!(
                "import {:?} --dataset {dataset:?}",
                critic.join(ranker.file_name().unwrap())
            ));
            home.ok(&format!("export {dataset:?} -o out.jsonl"));
            let lines = home.read("out.jsonl");
            let lines = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
            let ours =
                Vec::from_iter(lines.flat_map(|line| line["findings"].as_array().unwrap().clone()));
            let theirs: Vec<Value> = serde_json::from_str(&fs::read_to_string(ranker)?)?;
            let ranking = |findings: &[Value], score: &str| {
                let of =
                    |f: &Value| (f[score].as_f64().unwrap().to_bits(), f["reason"].to_string());
                std::collections::BTreeSet::from_iter(findings.iter().map(of))
            };
            logs += 1;
            equal += usize::from(ranking(&ours, "rank") == ranking(&theirs, "final_score"));
            findings += ours.len();
            placed += ours.iter().filter(|f| f["place"]["lines"][0].is_array()).count();
        }
    }
    println!("{equal} of {logs} logs have every score equal to the ranker's");
    println!("{placed} of {findings} findings are placed on lines");
    Ok(())
}

fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

fn speed(bench: &Bench) -> Result<()> {
    let dasp = dasp()?;
    let answers = recorded(bench, "llama-2-13b")?;
    read::prose(&answers[0].detection, &dasp);
    read::analysis(&answers[0].analysis, &dasp);
    let each = |read: &dyn Fn(&Recorded)| {
        1e6 * seconds(|| answers.iter().for_each(read)) / answers.len() as f64
    };
    println!(
        "analyzer's answer {:6.0} µs each",
        each(&|a| drop(read::analysis(&a.analysis, &dasp)))
    );
    println!("prose             {:6.0} µs each", each(&|a| drop(read::prose(&a.detection, &dasp))));

    let mut worst: f64 = 0.0;
    for unit in [
        "Reentrancy, ",
        "Reentrancy: 1 | ",
        "DoS (",
        "- DoS\n",
        "not no ",
        "{\"",
        "[{}, ",
        "a. DoS. ",
    ] {
        let time = |repeats| {
            let text = format!("Reentrancy: {}", unit.repeat(repeats));
            seconds(|| (read::analysis(&text, &dasp), read::prose(&text, &dasp), read::json(&text)))
        };
        time(100);
        worst = worst.max(time(100_000) / time(10_000));
    }
    println!("ten times a degenerate answer takes at most {worst:.1} times as long");

    let (home, dataset) = (Home::new(), bench.data("smartbugs")?);
    let files = THESIS.iter().map(|name| Ok(format!("{:?} ", file(bench, name)?)));
    let import = format!("import {} --dataset {dataset:?}", files.collect::<Result<String>>()?);
    println!("import of 3,425 answers {:.2} s", seconds(|| home.ok(&import)));
    println!(
        "export of them {:.2} s",
        seconds(|| home.ok(&format!("export {dataset:?} -o out.jsonl")))
    );
    Ok(())
}
