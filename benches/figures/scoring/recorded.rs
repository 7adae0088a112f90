//! Scores of recorded answers on SmartBugs, through the real binary.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;
use solscope::{
    exchange::table::{Format, Table},
    host::presets::Presets,
};

use crate::{Bench, support::Home};

const THESIS: [&str; 5] = ["phi-4-few-shot", "phi-4", "qwen2.5-7b", "llama-2-13b", "codellama-13b"];
const OTHERS: [&str; 3] = ["gpt-4", "gpt-3.5-turbo", "o4-mini"];

/// Ours, the thesis's for a class, and the thesis's for an average.
const KEYS: [[&str; 3]; 5] = [
    ["precision", "precision", "precision_mean"],
    ["recall", "recall", "recall_mean"],
    ["specificity", "specificity", "specificity_mean"],
    ["f1", "f1_score", "f1_mean"],
    ["f1_std", "f1_score_std", "f1_std"],
];

fn quoted(bench: &Bench, path: &str) -> Result<String> {
    Ok(shell_words::quote(&bench.data(path)?.to_string_lossy()).into())
}

fn import(bench: &Bench, models: &[&str], options: &str) -> Result<Home> {
    let files = models.iter().map(|model| quoted(bench, &format!("recorded/{model}.jsonl")));
    let (files, dataset) =
        (files.collect::<Result<Vec<_>>>()?.join(" "), quoted(bench, "smartbugs")?);
    let home = Home::new();
    home.ok(&format!("import {files} --dataset {dataset} {options} --session s.audit"));
    Ok(home)
}

fn row<'a>(scores: &'a Value, name: &str, view: &str) -> Result<&'a Value> {
    let mut rows = scores["systems"].as_array().into_iter().flatten();
    rows.find(|row| row["name"] == name && row["view"] == view)
        .with_context(|| format!("no row for {name}"))
}

fn number(value: &Value) -> Result<f64> {
    value.as_f64().context("a figure is missing")
}

/// How far our figures are from those that the source of the answers published.
pub fn thesis(bench: &Bench) -> Result<()> {
    let labels = format!("--labels {}", quoted(bench, "recorded/published-labels.csv")?);
    let scores = import(bench, &THESIS, &labels)?.json("score --session s.audit");
    let published: Value =
        serde_json::from_slice(&fs::read(bench.data("recorded/published-scores.json")?)?)?;
    let dasp = Presets::prompts().taxonomy("dasp")?;
    let mut table =
        Table::new("thesis", ["System", "Macro F1", "Published", "Figures", "Largest gap"]);
    for name in THESIS {
        let (ours, theirs) = (row(&scores, name, "raw")?, &published[name]);
        let mut pairs = Vec::new();
        for line in theirs["per_class"].as_array().into_iter().flatten() {
            let class = line["class"]
                .as_str()
                .and_then(|name| dasp.named(name))
                .context("unknown class")?;
            let own = &ours["classes"][class.id.as_str()];
            pairs.extend(KEYS.map(|[our, their, _]| (&own[our], &line[their])));
            pairs.extend(["tp", "fp", "fn", "tn", "support"].map(|key| (&own[key], &line[key])));
        }
        for average in ["macro", "micro", "weighted"] {
            let line = &theirs[format!("{average}_avg")];
            pairs.extend(KEYS.map(|[our, _, their]| (&ours[average][our], &line[their])));
        }
        let gaps = pairs.iter().map(|(ours, theirs)| Ok((number(ours)? - number(theirs)?).abs()));
        let gap = gaps.collect::<Result<Vec<_>>>()?.into_iter().fold(0.0, f64::max);
        let f1 = [number(&ours["macro"]["f1"])?, number(&theirs["macro_avg"]["f1_mean"])?];
        let gap = solscope::exchange::table::Cell::decimal(gap, 5);
        table.row([name.into(), f1[0].into(), f1[1].into(), pairs.len().into(), gap]);
    }
    print!("{}", table.render(Format::Markdown));
    Ok(())
}

/// Raw, grounded and the rules alone, against SmartBugs' own labels.
pub fn grounded(bench: &Bench) -> Result<()> {
    let models = [&THESIS[..], &OTHERS].concat();
    let home = import(bench, &models, "")?;
    let views =
        ["raw", "grounded"].map(|view| ["P", "R", "F1"].map(|rate| format!("{view} {rate}")));
    let rest = ["Recall lost", "Rules alone F1", "Contracts", "Verdicts"].map(String::from);
    let mut table =
        Table::new("grounded", [&["System".into()][..], &views.concat(), &rest].concat());
    for name in models {
        // Alone, so that the rules are scored on the contracts that this system saw.
        let scores = home.json(&format!("score --session s.audit --system {name}"));
        let (raw, grounded) = (row(&scores, name, "raw")?, row(&scores, name, "grounded")?);
        let rates = [raw, grounded]
            .map(|row| ["precision", "recall", "f1"].map(|key| row["macro"][key].as_f64()));
        let lost = number(&raw["macro"]["recall"])? - number(&grounded["macro"]["recall"])?;
        let rules = number(&row(&scores, "rules", "rules")?["macro"]["f1"])?;
        let readers: Vec<_> =
            raw["readers"].as_object().into_iter().flat_map(|r| r.keys().cloned()).collect();
        let rest = [
            lost.into(),
            rules.into(),
            (number(&raw["contracts"])? as usize).into(),
            readers.join(", ").into(),
        ];
        table.row(
            [name.into()].into_iter().chain(rates.concat().into_iter().map(Into::into)).chain(rest),
        );
    }
    print!("{}", table.render(Format::Markdown));
    Ok(())
}
