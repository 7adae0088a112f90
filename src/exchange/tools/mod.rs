//! Other tools' reports. A file for each format reads it into [`Run`]s, and `placing` puts their
//! claims on the contracts.

mod aderyn;
mod claim;
mod lines;
mod mythril;
mod placing;
mod rules;
mod sarif;
mod slither;
mod smartbugs;

use std::{
    collections::{BTreeMap, HashSet, btree_map::Entry},
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::Value;

use self::{claim::Run, placing::Placing, rules::Rules};
use super::Imported;
use crate::{
    corpus::Corpus,
    domain::{Attempt, Ending, Finding, Taxonomy},
};

/// The key, in a tool's settings, of its report's file name.
pub const REPORT: &str = "report";

struct Format {
    name: &'static str,
    recognises: fn(&Value) -> bool,
    read: fn(&Value) -> Result<Vec<Run>>,
}

const FORMATS: [Format; 5] =
    [sarif::FORMAT, slither::FORMAT, aderyn::FORMAT, mythril::FORMAT, smartbugs::FORMAT];

pub fn recognises(report: &Value) -> bool {
    FORMATS.iter().any(|format| (format.recognises)(report))
}

/// Each tool in the report becomes a system, with an attempt on each contract that it names.
pub fn read(report: &Value, file: &Path, corpus: &Corpus, taxonomy: &Taxonomy) -> Result<Imported> {
    let format = FORMATS.iter().find(|format| (format.recognises)(report));
    let format = format.with_context(|| format!("{} is no tool's report", file.display()))?;
    let runs = (format.read)(report)
        .with_context(|| format!("cannot read {} as {}", file.display(), format.name))?;
    let mut placing = Placing::new(file, corpus, taxonomy, Rules::load(taxonomy)?);
    let parts = runs.into_iter().map(|run| placing.place(run)).collect();
    placing.finish(gather(parts))
}

/// Joins reports, so that a tool's second report on a contract adds to its first.
pub fn gather(parts: Vec<Imported>) -> Imported {
    let mut all = Imported::default();
    let mut attempts = BTreeMap::new();
    for part in parts {
        for system in part.systems {
            if all.systems.iter().all(|known| known.id() != system.id()) {
                all.systems.push(system);
            }
        }
        for attempt in part.attempts {
            match attempts.entry(attempt.key.clone()) {
                Entry::Vacant(slot) => drop(slot.insert(attempt)),
                Entry::Occupied(known) => join(known.into_mut(), attempt),
            }
        }
        all.judgements.extend(part.judgements);
        all.notices.extend(part.notices);
    }
    Imported { attempts: attempts.into_values().collect(), ..all }
}

fn join(known: &mut Attempt, other: Attempt) {
    if known.ending != Ending::Answered {
        *known = other;
        return;
    }
    for (class, flagged) in other.verdicts {
        *known.verdicts.entry(class).or_default() |= flagged;
    }
    let identity = |finding: &Finding| {
        (finding.rule.clone(), finding.place.lines.first().map(|main| main.first))
    };
    let seen: HashSet<_> = known.findings.iter().map(identity).collect();
    known.findings.extend(other.findings.into_iter().filter(|new| !seen.contains(&identity(new))));
}
