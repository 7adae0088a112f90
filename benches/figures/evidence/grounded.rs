//! Recorded answers on SmartBugs: raw, grounded, and the rules alone on the same contracts.

use anyhow::{Context, Result};
use solscope::exchange::table::{Cell, Format, Table};

use super::quoted;
use crate::{Bench, support::Home};

const SYSTEMS: [&str; 8] = [
    "o4-mini",
    "phi-4-few-shot",
    "gpt-4",
    "llama-2-13b",
    "gpt-3.5-turbo",
    "phi-4",
    "qwen2.5-7b",
    "codellama-13b",
];

pub fn recorded(bench: &Bench) -> Result<()> {
    let dataset = quoted(&bench.data("smartbugs")?);
    let headings =
        ["System", "Contracts", "Raw F1", "Grounded F1", "Rules alone F1", "Recall lost"];
    let mut table = Table::new("systems", headings);
    for system in SYSTEMS {
        let (home, answers) =
            (Home::new(), quoted(&bench.data(&format!("recorded/{system}.jsonl"))?));
        home.ok(&format!("import {answers} --dataset {dataset}"));
        let scores = home.json(&format!("score {dataset} --view grounded"));
        let view = |view: &str| {
            let mut all = scores["systems"].as_array().into_iter().flatten();
            all.find(|score| score["view"] == view)
                .with_context(|| format!("{system} has no {view} score"))
        };
        let (raw, grounded, rules) = (view("raw")?, view("grounded")?, view("rules")?);
        let rate = |score: &serde_json::Value, key: &str| score["macro"][key].as_f64();
        let lost =
            rate(raw, "recall").zip(rate(grounded, "recall")).map(|(raw, grounded)| raw - grounded);
        let rates =
            [rate(raw, "f1"), rate(grounded, "f1"), rate(rules, "f1"), lost].map(Cell::from);
        table.row([system.into(), raw["contracts"].to_string().into()].into_iter().chain(rates));
    }
    print!("{}", table.render(Format::Markdown));
    Ok(())
}
