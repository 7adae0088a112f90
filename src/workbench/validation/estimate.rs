//! How often an analyzer says what the prose says, from the sample alone.

use anyhow::Result;

use super::readings::Index;
use crate::{
    domain::{Rater, SystemId, Taxonomy, Verdicts},
    metrics::{Confusion, Interval, Outcome},
    protocol::read,
    session::Stored,
    workbench::Workbench,
};

/// How an analyzer's verdict departs from a person's reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    /// The prose claims it, and the analyzer gave 0.
    Omitted,
    /// The prose does not, and the analyzer gave 1.
    Hallucinated,
    /// The analyzer gave nothing.
    Unreadable,
}

impl Slip {
    pub fn of(analyzer: Option<bool>, person: bool) -> Option<Self> {
        match (analyzer, person) {
            (None, _) => Some(Self::Unreadable),
            (Some(false), true) => Some(Self::Omitted),
            (Some(true), false) => Some(Self::Hallucinated),
            _ => None,
        }
    }
}

/// One answer may count under several slips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub read: u32,
    pub consistent: u32,
    pub omitted: u32,
    pub hallucinated: u32,
    pub unreadable: u32,
}

impl Counts {
    fn add(&mut self, slips: &[Slip]) {
        self.read += 1;
        self.consistent += u32::from(slips.is_empty());
        self.omitted += u32::from(slips.contains(&Slip::Omitted));
        self.hallucinated += u32::from(slips.contains(&Slip::Hallucinated));
        self.unreadable += u32::from(slips.contains(&Slip::Unreadable));
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The size of the sample.
    pub size: usize,
    /// Left out until they are settled.
    pub disputed: usize,
    /// Whole answers, as Chen et al. count.
    pub answers: Counts,
    /// In the taxonomy's order, each with the analyzer's matrix against the person.
    pub classes: Vec<(Counts, Confusion)>,
}

impl Estimate {
    fn of<'a>(
        taxonomy: &Taxonomy,
        pairs: impl Iterator<Item = (&'a Verdicts, &'a Verdicts)>,
    ) -> Self {
        let classes = vec![Default::default(); taxonomy.classes.len()];
        let mut estimate = Self { classes, ..Self::default() };
        for (analyzer, person) in pairs {
            let mut slips = Vec::new();
            for (id, (counts, confusion)) in taxonomy.ids().zip(&mut estimate.classes) {
                let Some(&person) = person.get(id) else { continue };
                let analyzer = analyzer.get(id).copied();
                let slip = Slip::of(analyzer, person);
                counts.add(slip.as_slice());
                slips.extend(slip);
                if let Some(flagged) = analyzer {
                    confusion.add(Outcome::of(flagged, person), 1);
                }
            }
            estimate.answers.add(&slips);
        }
        estimate
    }
}

/// The answers of a sample that have a reading.
pub(super) struct Validated<'a> {
    pub size: usize,
    pub disputed: usize,
    pub answers: Vec<(&'a Stored, Verdicts)>,
}

impl Workbench {
    /// By the readings that stand, or by one rater's alone.
    pub fn estimate(&self, system: &SystemId, rater: Option<&Rater>) -> Estimate {
        let Validated { size, disputed, answers } = self.validated(system, rater);
        let pairs = answers.iter().map(|(stored, person)| (&stored.summary.verdicts, person));
        Estimate { size, disputed, ..Estimate::of(&self.taxonomy, pairs) }
    }

    /// The same, had the built-in reader been the analyzer.
    pub(super) fn built_in_estimate(&self, system: &SystemId) -> Result<Estimate> {
        let Validated { size, disputed, answers } = self.validated(system, None);
        let mut read = Vec::new();
        for (stored, _) in &answers {
            let attempt = self.store.attempt(&stored.id)?;
            read.push(read::prose(attempt.prose().unwrap_or_default(), &self.taxonomy));
        }
        let pairs = read.iter().zip(answers.iter().map(|(_, person)| person));
        Ok(Estimate { size, disputed, ..Estimate::of(&self.taxonomy, pairs) })
    }

    pub(super) fn validated(&self, system: &SystemId, rater: Option<&Rater>) -> Validated<'_> {
        let (index, sample) = (Index::of(self), self.sample(system));
        let mut validated = Validated { size: sample.len(), disputed: 0, answers: Vec::new() };
        for stored in sample {
            let Some(readings) = index.get(&stored.summary).filter(|r| r.is_sampled()) else {
                continue;
            };
            match rater.map_or_else(|| readings.standing(), |rater| readings.sampled_by(rater)) {
                Some(verdicts) => validated.answers.push((stored, verdicts.clone())),
                None => validated.disputed += usize::from(rater.is_none()),
            }
        }
        validated
    }
}

/// `84–98%`
pub fn percents(Interval { low, high }: Interval) -> String {
    format!("{:.0}–{:.0}%", 100.0 * low, 100.0 * high)
}
