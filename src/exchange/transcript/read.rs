//! Reads the transcripts of one import together, so that shards give what one file would.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow, bail};
use indexmap::{IndexMap, IndexSet, map::Entry};
use rayon::prelude::*;
use serde_json::Value;

use super::{
    answer::{self, Setting},
    line::Line,
};
use crate::{
    corpus::Corpus,
    domain::{Attempt, AttemptKey, Contract, System, SystemId, Taxonomy, text::count},
    evidence::Outline,
    exchange::{Imported, Located},
    host::presets::Presets,
};

/// Whether a file that begins with this value is a transcript.
pub fn recognises(first: &Value) -> bool {
    let first = first.get(0).unwrap_or(first);
    let mut keys = first.as_object().into_iter().flat_map(|object| object.keys());
    keys.any(|key| ["contract", "detection", "verdicts"].contains(&&*key.trim().to_lowercase()))
}

/// What to do with a line about a contract that the dataset lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unknown {
    #[default]
    Refuse,
    Skip,
}

pub struct Reading<'a> {
    corpus: &'a Corpus,
    taxonomy: &'a Taxonomy,
    unknown: Unknown,
    other_taxonomies: HashMap<String, Taxonomy>,
    systems: IndexMap<SystemId, System>,
    lines: Vec<Placed<'a>>,
    skipped: IndexSet<String>,
}

struct Placed<'a> {
    /// As `file:line`.
    origin: String,
    contract: &'a Contract,
    line: Line,
}

/// An attempt, with what a notice says of its line.
struct Read {
    origin: String,
    named: String,
    attempt: Attempt,
    strangers: Vec<String>,
}

impl<'a> Reading<'a> {
    pub fn new(corpus: &'a Corpus, taxonomy: &'a Taxonomy, unknown: Unknown) -> Self {
        Self {
            corpus,
            taxonomy,
            unknown,
            other_taxonomies: HashMap::new(),
            systems: IndexMap::new(),
            lines: Vec::new(),
            skipped: IndexSet::new(),
        }
    }

    /// Takes one line of a file, or an array of them.
    pub fn add(&mut self, file: &str, Located { line, value }: Located) -> Result<()> {
        match value {
            Value::Array(items) => (1..)
                .zip(items)
                .try_for_each(|(item, value)| self.add_line(format!("{file}, item {item}"), value)),
            value => self.add_line(format!("{file}:{line}"), value),
        }
    }

    fn add_line(&mut self, origin: String, value: Value) -> Result<()> {
        let line = Line::of(value, &self.taxonomy.id).with_context(|| origin.clone())?;
        let Some(contract) = self.corpus.find(&line.contract) else {
            if self.unknown == Unknown::Refuse && !self.corpus.is_left_out(&line.contract) {
                bail!(
                    "{origin}: {} has no contract `{}`, or several; check --dataset, or leave such \
                     lines out with --skip-unknown",
                    self.corpus.root.display(),
                    line.contract
                );
            }
            self.skipped.insert(line.contract);
            return Ok(());
        };
        let taxonomy = &line.system.taxonomy;
        if *taxonomy != self.taxonomy.id && !self.other_taxonomies.contains_key(taxonomy) {
            // The mistake is the file's, and so no wrong call.
            let other = Presets::prompts().taxonomy(taxonomy);
            let other = other.map_err(|error| anyhow!("{origin}: {error:#}"))?;
            self.other_taxonomies.insert(taxonomy.clone(), other);
        }
        self.systems.entry(line.system.id()).or_insert_with(|| line.system.clone());
        self.lines.push(Placed { origin, contract, line });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Imported> {
        let read = self.read_lines()?;
        let mut notices = Vec::new();
        let strangers: BTreeSet<_> = read.iter().flat_map(|read| &read.strangers).collect();
        if !strangers.is_empty() {
            let names = Vec::from_iter(strangers.into_iter().map(String::as_str)).join(", ");
            notices.push(format!("left out verdicts for what is no class: {names}"));
        }
        if let Some(first) = self.skipped.first() {
            let contracts = count(self.skipped.len(), "contract");
            notices.push(format!("left out {contracts} that the dataset lacks, such as {first}"));
        }
        let attempts = first_of_each(read, &mut notices);
        notices.extend(self.other_code(&attempts));
        notices.extend(self.systems.iter().filter_map(|(id, system)| gaps(id, system, &attempts)));
        let systems = self.systems.into_values().collect();
        Ok(Imported { systems, attempts, notices, ..Imported::default() })
    }

    fn read_lines(&mut self) -> Result<Vec<Read>> {
        let mut by_contract = BTreeMap::<_, Vec<_>>::new();
        for (at, placed) in std::mem::take(&mut self.lines).into_iter().enumerate() {
            by_contract.entry(&placed.contract.path).or_default().push((at, placed));
        }
        let (taxonomy, others) = (self.taxonomy, &self.other_taxonomies);
        let lines_hold = !self.corpus.is_dataset();
        let read = |Placed { origin, contract, line }: Placed, outline: &Outline| {
            let taxonomy = others.get(&line.system.taxonomy).unwrap_or(taxonomy);
            let setting = Setting { contract, outline, taxonomy, lines_hold };
            let named = line.contract.clone();
            let (attempt, strangers) =
                answer::attempt(line, &setting).with_context(|| origin.clone())?;
            Ok(Read { origin, named, attempt, strangers })
        };
        // An outline is many times the size of its contract, so few are held at once.
        let read_all = |lines: Vec<(usize, Placed)>| {
            let outline = Outline::of(lines[0].1.contract);
            Vec::from_iter(lines.into_iter().map(|(at, placed)| (at, read(placed, &outline))))
        };
        let mut read: Vec<_> =
            by_contract.into_par_iter().flat_map_iter(|(_, lines)| read_all(lines)).collect();
        read.sort_by_key(|(at, _)| *at);
        read.into_iter().map(|(_, read)| read).collect()
    }

    fn other_code(&self, attempts: &[Attempt]) -> Option<String> {
        let now = |attempt: &Attempt| self.corpus.get(&attempt.key.contract).map(|c| &c.content);
        let mut changed = attempts.iter().filter(|attempt| now(attempt) != Some(&attempt.content));
        let first = &changed.next()?.key.contract;
        let attempts = count(1 + changed.count(), "attempt");
        Some(format!("{attempts} saw other code than is here now, such as for {first}"))
    }
}

/// Of several answers to one question the first counts, and any answer before a failure.
fn first_of_each(all: Vec<Read>, notices: &mut Vec<String>) -> Vec<Attempt> {
    let mut kept = IndexMap::<AttemptKey, Read>::with_capacity(all.len());
    let (mut copies, mut repeats) = (BTreeSet::new(), Vec::new());
    for read in all {
        match kept.entry(read.attempt.key.clone()) {
            Entry::Vacant(slot) => drop(slot.insert(read)),
            Entry::Occupied(mut first) if !first.get().attempt.ending.is_final() => {
                first.insert(read);
            }
            Entry::Occupied(first) if first.get().named != read.named => {
                copies.insert((first.get().named.clone(), read.named));
            }
            Entry::Occupied(first) if first.get().attempt != read.attempt => {
                repeats.push((first.get().origin.clone(), read.origin));
            }
            Entry::Occupied(_) => {}
        }
    }
    for (first, second) in copies {
        notices.push(format!("{first} and {second} are one contract: the first answer counts"));
    }
    if let Some((first, second)) = repeats.first() {
        notices.push(format!(
            "left out {} with the model, contract and run of an earlier one, such as {second} \
             after {first}: the first answer counts",
            count(repeats.len(), "line")
        ));
    }
    kept.into_values().map(|read| read.attempt).collect()
}

/// Says so where some runs lack a contract that others have.
fn gaps(id: &SystemId, system: &System, attempts: &[Attempt]) -> Option<String> {
    let keys = || attempts.iter().map(|attempt| &attempt.key).filter(|key| key.system == *id);
    let runs: BTreeSet<_> = keys().map(|key| key.run).collect();
    let contracts: BTreeSet<_> = keys().map(|key| &key.contract).collect();
    let missing = runs.len() * contracts.len() - keys().count();
    (missing > 0).then(|| {
        format!(
            "{}: its runs lack {} for contracts that other runs have; those are not counted",
            system.name,
            count(missing, "line")
        )
    })
}
