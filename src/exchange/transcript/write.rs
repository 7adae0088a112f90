//! Writes an attempt as the line that imports as the same attempt.

use std::io::Write;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::line::bare_step;
use crate::domain::{Attempt, Step, System, SystemKind};

pub fn write(out: &mut dyn Write, system: &System, attempt: &Attempt) -> Result<()> {
    // The two texts have keys of their own, and do not stand twice.
    let mut steps = attempt.steps.clone();
    let mut take_text = |name| {
        let step = steps.iter_mut().find(|step| step.name == name)?;
        Some((name, std::mem::take(&mut step.text)))
    };
    let (detection, analysis) = (take_text(Step::DETECTION), take_text(Step::ANALYSIS));
    let implied = [&detection, &analysis].into_iter().flatten();
    let implied: Vec<_> = implied.map(|(name, _)| bare_step(name, system, String::new())).collect();
    let verdicts = attempt.verdicts.iter();
    let verdicts: Map<_, _> =
        verdicts.map(|(id, &v)| (id.to_string(), u8::from(v).into())).collect();

    let mut line = json!({
        "model": system.model,
        "run": attempt.key.run,
        "contract": attempt.key.contract,
        "detection": detection.map(|(_, text)| text),
        "analysis": analysis.map(|(_, text)| text),
        "verdicts": verdicts,
        "status": attempt.ending,
        "problem": attempt.problem,
        "reader": attempt.reader,
        "system": system.name,
        "kind": (system.kind != SystemKind::Model).then_some(system.kind),
        "protocol": system.protocol,
        "taxonomy": system.taxonomy,
        "prompt_hash": system.prompt_hash,
        "settings": (!system.settings.is_empty()).then_some(&system.settings),
        "prose_of": system.prose_of,
        "card": system.card,
        "content": attempt.content,
        "context_hash": attempt.context,
        "findings": attempt.findings,
        "steps": (steps != implied).then_some(steps),
    });
    if let Value::Object(keys) = &mut line {
        keys.retain(|_, value| !value.is_null());
    }
    Ok(writeln!(out, "{line}")?)
}
