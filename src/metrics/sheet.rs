//! One system's outcomes, for every contract, run and class.

use super::{Confusion, Outcome, Quadrant, Summary};

/// Contracts, runs and classes are numbered from 0. A pair with no outcome is not counted.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    runs: usize,
    /// The classes, then one for "any vulnerability at all".
    columns: usize,
    cells: Vec<Option<Outcome>>,
}

impl Sheet {
    pub fn new(contracts: usize, runs: usize, classes: usize) -> Self {
        let (runs, columns) = (runs.max(1), classes + 1);
        Self { runs, columns, cells: vec![None; contracts * runs * columns] }
    }

    /// Fills in one attempt, class by class.
    pub fn set(
        &mut self,
        contract: usize,
        run: usize,
        outcomes: impl IntoIterator<Item = Option<Outcome>>,
    ) {
        let start = (contract * self.runs + run) * self.columns;
        let (classes, any) = self.cells[start..][..self.columns].split_at_mut(self.columns - 1);
        classes.iter_mut().zip(outcomes).for_each(|(cell, outcome)| *cell = outcome);
        any[0] = any_vulnerability(classes);
    }

    /// Takes out every run of one contract.
    pub fn clear(&mut self, contract: usize) {
        let width = self.width();
        self.cells[contract * width..][..width].fill(None);
    }

    /// One attempt's outcomes, class by class.
    pub fn get(&self, contract: usize, run: usize) -> &[Option<Outcome>] {
        &self.cells[(contract * self.runs + run) * self.columns..][..self.columns - 1]
    }

    /// The summary of one run alone.
    pub fn run(&self, run: usize) -> Summary {
        Summary::of(&self.tally()[run * self.columns..][..self.columns], self.columns)
    }

    pub fn summary(&self) -> Summary {
        Summary::of(&self.tally(), self.columns)
    }

    /// Whether any pair is counted, contract by contract.
    pub fn counted(&self) -> impl Iterator<Item = bool> {
        self.rows().map(|row| row.iter().any(Option::is_some))
    }

    /// The same, with only the pairs that `other` counts too in some run.
    pub(super) fn shared_with(&self, other: &Self) -> Self {
        let mut shared = self.clone();
        for (contract, theirs) in other.rows().enumerate() {
            let counts = |class: usize| theirs.chunks(self.columns).any(|run| run[class].is_some());
            for run in 0..self.runs {
                let outcomes = self.get(contract, run).iter().enumerate();
                shared.set(contract, run, outcomes.map(|(class, o)| o.filter(|_| counts(class))));
            }
        }
        shared
    }

    pub(super) fn columns(&self) -> usize {
        self.columns
    }

    /// The cells of one contract.
    pub(super) fn width(&self) -> usize {
        self.runs * self.columns
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[Option<Outcome>]> {
        self.cells.chunks(self.width())
    }

    pub(super) fn tally(&self) -> Vec<Confusion> {
        let mut tally = vec![Confusion::default(); self.width()];
        for row in self.rows() {
            for (confusion, cell) in tally.iter_mut().zip(row) {
                if let Some(outcome) = cell {
                    confusion.add(*outcome, 1);
                }
            }
        }
        tally
    }
}

/// The binary question, asked of the pairs that are counted.
fn any_vulnerability(classes: &[Option<Outcome>]) -> Option<Outcome> {
    let counted = classes.iter().flatten();
    let reviewed = counted.clone().map(|outcome| outcome.is_reviewed()).max()?;
    let (mut flagged, mut present) = (false, false);
    for outcome in counted {
        flagged |= outcome.is_in(Quadrant::Tp) || outcome.is_in(Quadrant::Fp);
        present |= outcome.is_in(Quadrant::Tp) || outcome.is_in(Quadrant::Fn);
    }
    let outcome = Outcome::of(flagged, present);
    if reviewed { Some(outcome) } else { outcome.unreviewed() }
}
