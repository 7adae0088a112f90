//! Whether real tool reports land on the right lines. Each finding is checked against something
//! that did not place it: the code that it quotes, or the tool's report in its other format.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result};
use ignore::Walk;
use solscope::{
    corpus::{self, Corpus, Scope},
    domain::{ContractPath, Finding},
    exchange::{Imported, tools},
    host::presets::Presets,
};

use crate::Bench;

pub fn measure(bench: &Bench) -> Result<()> {
    let files = Walk::new(bench.data("tool-reports")?).flatten().map(|entry| entry.into_path());
    let is_report = |file: &Path| file.extension().is_some_and(|e| e == "json" || e == "sarif");
    let files: BTreeSet<_> = files.filter(|file| is_report(file)).collect();
    let (mut findings, mut unplaced, mut empty, mut explained) = (0, 0, 0, 0);
    let (mut quoted, mut quotes_held, mut paired, mut pairs_agreed) = (0, 0, 0, 0);
    for file in &files {
        let (corpus, imported) = read(file)?;
        findings += all(&imported).count();
        unplaced += all(&imported).filter(|(_, it)| it.place.lines.is_empty()).count();
        if all(&imported).next().is_none() {
            empty += 1;
            explained += usize::from(!imported.notices.is_empty());
        }
        for (path, finding) in all(&imported) {
            let (Some(quote), Some(main)) = (&finding.quote, finding.place.lines.first()) else {
                continue;
            };
            let lines = corpus.get(path).context("a contract is missing")?.lines(*main);
            let code: String = lines.flat_map(|(_, line)| line.split_whitespace()).collect();
            quoted += 1;
            quotes_held += usize::from(code.contains(&String::from_iter(quote.split_whitespace())));
        }
        let twin = file.with_extension("json");
        if twin != *file && files.contains(&twin) {
            let (theirs, ours) = (read(&twin)?.1, main_lines(&imported));
            let theirs = BTreeSet::from_iter(main_lines(&theirs));
            paired += ours.len();
            pairs_agreed += ours.iter().filter(|found| theirs.contains(found)).count();
        }
    }
    println!("{} reports, {findings} findings, {unplaced} of which name no line", files.len());
    println!("{empty} reports have no finding, and {explained} of them say why");
    println!("quoted code is on the finding's lines: {quotes_held} of {quoted}");
    println!("SARIF and JSON give the same rule and line: {pairs_agreed} of {paired}");
    Ok(())
}

fn read(file: &Path) -> Result<(Corpus, Imported)> {
    let taxonomy = Presets::prompts().taxonomy("dasp")?;
    let location = corpus::locate(file.parent().context("a report has no folder")?)?;
    let corpus = Corpus::open(&location, &taxonomy, None, &Scope::default())?;
    let report = serde_json::from_slice(&std::fs::read(file)?)?;
    let imported = tools::read(&report, file, &corpus, &taxonomy)?;
    Ok((corpus, imported))
}

fn all(imported: &Imported) -> impl Iterator<Item = (&ContractPath, &Finding)> {
    let attempts = imported.attempts.iter();
    attempts.flat_map(|it| it.findings.iter().map(move |finding| (&it.key.contract, finding)))
}

fn main_lines(imported: &Imported) -> Vec<(&ContractPath, Option<&str>, Option<u32>)> {
    let first = |finding: &Finding| finding.place.lines.first().map(|main| main.first);
    all(imported).map(|(path, it)| (path, it.rule.as_deref(), first(it))).collect()
}
