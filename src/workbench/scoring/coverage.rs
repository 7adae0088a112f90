//! What went into a score, and what was left out of it.

use std::collections::BTreeMap;

use crate::domain::{Ending, Reader};

/// One attempt, as scoring found it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Seen {
    pub run: u32,
    pub ending: Ending,
    pub reader: Reader,
    pub outdated: bool,
    /// Classes on which it has no verdict.
    pub silent: usize,
    pub unmapped: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Answered attempts, by where their verdicts came from.
    pub readers: BTreeMap<Reader, usize>,
    /// The other attempts, by how they ended.
    pub endings: BTreeMap<Ending, usize>,
    /// Attempts on code that has changed since.
    pub outdated: usize,
    /// Pairs on which an answered attempt has no verdict.
    pub silent: usize,
    /// Findings outside the taxonomy.
    pub unmapped: usize,
}

impl Coverage {
    pub(super) fn of<'a>(attempts: impl Iterator<Item = &'a Seen>) -> Self {
        let mut coverage = Self::default();
        for seen in attempts {
            coverage.outdated += usize::from(seen.outdated);
            if seen.ending == Ending::Answered {
                *coverage.readers.entry(seen.reader).or_default() += 1;
                coverage.silent += seen.silent;
                coverage.unmapped += seen.unmapped;
            } else {
                *coverage.endings.entry(seen.ending).or_default() += 1;
            }
        }
        coverage
    }

    pub fn answered(&self) -> usize {
        self.readers.values().sum()
    }

    pub fn unanswered(&self) -> usize {
        self.endings.values().sum()
    }

    /// Such as `2 looped, 1 too long`.
    pub fn by_ending(&self) -> String {
        let endings = self.endings.iter().map(|(ending, count)| format!("{count} {ending}"));
        endings.collect::<Vec<_>>().join(", ")
    }

    /// Such as `built-in`, or `given + analyzer`.
    pub fn reader(&self) -> String {
        self.readers.keys().map(Reader::to_string).collect::<Vec<_>>().join(" + ")
    }
}
