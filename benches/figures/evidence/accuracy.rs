//! The rules against other people's labels.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use solscope::{
    domain::Grade,
    exchange::table::{Cell, Format, Table},
    metrics::{Confusion, Metric, Outcome},
};

use super::scan;
use crate::Bench;

const WELL_LABELLED: [&str; 6] = [
    "reentrancy",
    "access_control",
    "arithmetic",
    "unchecked_low_level_calls",
    "denial_of_service",
    "bad_randomness",
];
const LOOSELY_LABELLED: [&str; 2] = ["front_running", "time_manipulation"];

struct Pair {
    class: String,
    present: bool,
    grade: Grade,
    /// Whether its contract is in the half whose errors were read while the rules were written.
    studied: bool,
}

pub fn labelled(bench: &Bench) -> Result<()> {
    let found = scan(&bench.data("labelled/contracts")?)?;
    let mut pairs = Vec::new();
    for row in csv::Reader::from_path(bench.data("labelled/labels.csv")?)?.deserialize() {
        let (contract, class, label): (String, String, u8) = row?;
        let (grade, studied) =
            (found[&contract][&class].evidence.grade, Sha256::digest(&contract)[0] % 2 == 0);
        pairs.push(Pair { class, present: label == 1, grade, studied });
    }
    let (studied, other): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.studied);
    let parts = [pairs.iter().collect(), studied, other];
    let mut table = Table::new("labelled", ["", "All", "Studied half", "Other half"]);
    let mut row = |name: &str, cell: &dyn Fn(&[&Pair]) -> Cell| {
        table.row([name.into()].into_iter().chain(parts.iter().map(|part| cell(part))));
    };
    row("positive pairs refuted", &|pairs| refuted(pairs, true));
    row("negative pairs refuted", &|pairs| refuted(pairs, false));
    row("macro F1 of supported, six classes", &|pairs| {
        (WELL_LABELLED.iter().map(|class| f1(pairs, class)).sum::<f64>()
            / WELL_LABELLED.len() as f64)
            .into()
    });
    for class in WELL_LABELLED.into_iter().chain(LOOSELY_LABELLED) {
        row(&format!("F1 {class}"), &|pairs| f1(pairs, class).into());
    }
    print!("{}", table.render(Format::Markdown));
    Ok(())
}

fn refuted(pairs: &[&Pair], present: bool) -> Cell {
    let these = || pairs.iter().filter(|pair| pair.present == present);
    share(these().filter(|pair| pair.grade == Grade::Refuted).count(), these().count()).into()
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole as f64)
}

fn f1(pairs: &[&Pair], class: &str) -> f64 {
    let these = pairs.iter().filter(|pair| pair.class == class);
    let confusion: Confusion =
        these.map(|pair| Outcome::of(pair.grade == Grade::Supported, pair.present)).collect();
    confusion.rates()[Metric::F1].unwrap_or(0.0)
}

#[derive(Deserialize)]
struct Annotated {
    path: String,
    vulnerabilities: Vec<Vulnerability>,
}

#[derive(Deserialize)]
struct Vulnerability {
    category: String,
    lines: Vec<u32>,
}

pub fn lines(bench: &Bench) -> Result<()> {
    let found = scan(&bench.data("smartbugs")?)?;
    let files: Vec<Annotated> =
        serde_json::from_slice(&fs::read(bench.data("smartbugs/vulnerabilities.json")?)?)?;
    let mut labels = BTreeMap::<_, Vec<u32>>::new();
    for file in &files {
        for Vulnerability { category, lines } in &file.vulnerabilities {
            labels.entry((&file.path, category)).or_default().extend(lines);
        }
    }
    let (mut near, mut lengths) = (0, Vec::new());
    for ((path, class), labelled) in labels {
        let Some(found) = found[path].get(class).filter(|found| found.is_supported()) else {
            continue;
        };
        let lines = &found.evidence.lines;
        near += usize::from(
            lines.iter().any(|line| labelled.iter().any(|label| label.abs_diff(*line) <= 2)),
        );
        lengths.push(lines.len());
    }
    lengths.sort_unstable();
    println!("supported labels with evidence within two lines: {}", share(near, lengths.len()));
    println!("median lines of evidence: {}", lengths[lengths.len() / 2]);
    Ok(())
}

pub fn openzeppelin(_: &Bench) -> Result<()> {
    let package = env::var_os("OPENZEPPELIN")
        .context("set OPENZEPPELIN to the unpacked npm package @openzeppelin/contracts")?;
    let found = scan(&dunce::canonicalize(PathBuf::from(package))?)?;
    let mut supported = 0;
    for (path, classes) in &found {
        for (class, found) in classes {
            for site in found.sites.iter().filter(|site| site.grade == Grade::Supported) {
                println!("- {path} {:?}, {class}: {}", site.lines, site.reason);
                supported += 1;
            }
        }
    }
    println!("{supported} supported findings in {} files", found.len());
    Ok(())
}
