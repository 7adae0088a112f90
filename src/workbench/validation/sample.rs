//! The random sample, which is the same for every rater.

use anyhow::{Result, ensure};
use indexmap::IndexSet;

use super::is_checkable;
use crate::{
    domain::{Act, AttemptKey, Sample, SystemId, Validation, digest},
    session::Stored,
    workbench::Workbench,
};

/// As many as Chen et al. checked.
const SIZE: usize = 50;
pub const SEED: u64 = 0;

impl Workbench {
    /// Stores a sample, unless the session has it. It adds to any other, and never replaces one:
    /// a sample that could be thrown away would be drawn until it pleased.
    pub fn store_sample(&mut self, system: &SystemId, size: usize, seed: u64) -> Result<usize> {
        let sample = self.draw(system, size, seed);
        ensure!(!sample.items.is_empty(), "{} has no prose to validate", self.ledger.name(system));
        if !self.stored_samples(system).any(|stored| *stored == sample) {
            self.append(vec![Act::Sample(sample)])?;
        }
        Ok(self.sample(system).len())
    }

    /// Saves a rater's reading. The first of a sample also fixes that sample.
    pub fn validate(&mut self, validation: Validation) -> Result<()> {
        let system = &validation.attempt.system;
        let fixes = !validation.repair && self.stored_samples(system).next().is_none();
        let sample = fixes.then(|| Act::Sample(self.draw(system, SIZE, SEED)));
        self.append(sample.into_iter().chain([Act::Validation(validation)]).collect())
    }

    /// A system's attempts in the stored samples, or in the usual one if there is none yet.
    pub(super) fn sample(&self, system: &SystemId) -> Vec<&Stored> {
        let usual = self.stored_samples(system).next().is_none();
        let usual = usual.then(|| self.draw(system, SIZE, SEED));
        let keys = self.stored_samples(system).chain(&usual).flat_map(|sample| &sample.items);
        let attempt = |key: &AttemptKey| {
            self.ledger.attempt(&AttemptKey { system: system.clone(), ..key.clone() })
        };
        let keys: IndexSet<_> = keys.collect();
        // An analyzer that looped or ran out of tokens on this prose counts as unreadable.
        let analysed = |s: &&Stored| s.summary.prose.is_some() && s.summary.ending.is_final();
        keys.into_iter().filter_map(attempt).filter(analysed).collect()
    }

    pub(super) fn stored_samples(&self, system: &SystemId) -> impl Iterator<Item = &Sample> {
        let author = self.author(system).clone();
        self.ledger.acts().filter_map(move |(_, act)| match act {
            Act::Sample(sample) if sample.system == author => Some(sample),
            _ => None,
        })
    }

    /// Ordered by a digest, so that a larger sample begins with the smaller, on any machine.
    fn draw(&self, system: &SystemId, size: usize, seed: u64) -> Sample {
        let author = self.author(system);
        let attempts = self.ledger.attempts(author).filter(|stored| is_checkable(stored));
        let mut keys: Vec<_> = attempts.map(|stored| &stored.summary.key).collect();
        let salt = seed.to_string();
        keys.sort_by_cached_key(|key| digest([salt.as_str(), &key.contract, &key.run.to_string()]));
        Sample {
            system: author.clone(),
            seed,
            items: keys.into_iter().take(size).cloned().collect(),
        }
    }
}
