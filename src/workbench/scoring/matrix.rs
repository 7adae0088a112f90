//! The confusion matrix that moves as a person works.

use anyhow::Result;

use super::{Coverage, Entrant, Terms, View};
use crate::{
    domain::{SystemId, Truth},
    exchange::table::Cell,
    metrics::{Average, Confusion, Metric, Quadrant},
    workbench::Workbench,
};

/// What a matrix shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// `None` for the rules alone.
    pub system: Option<SystemId>,
    /// The nearest that the system has is used.
    pub run: u32,
    pub view: View,
    pub truth: Truth,
}

impl Default for Selection {
    fn default() -> Self {
        Self { system: None, run: 1, view: View::Raw, truth: Truth::Mine }
    }
}

impl Selection {
    pub fn entrant(&self) -> Entrant {
        self.system.clone().map_or(Entrant::Rules(Vec::new()), Entrant::System)
    }

    /// The one of `runs` that it shows.
    pub fn run_among(&self, runs: &[u32]) -> u32 {
        runs.iter().copied().min_by_key(|run| run.abs_diff(self.run)).unwrap_or(1)
    }
}

/// One system and one run, pooled over classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub name: String,
    pub run: u32,
    pub runs: Vec<u32>,
    /// `None` for the rules alone.
    pub view: Option<View>,
    pub truth: Truth,
    pub confusion: Confusion,
    /// Attempts of this run.
    pub unanswered: usize,
    /// Attempts of this run on code that has changed since.
    pub outdated: usize,
}

impl Matrix {
    /// Names all that it shows.
    pub fn caption(&self) -> String {
        let Self { name, run, truth, .. } = self;
        match (self.view, self.runs.last()) {
            (None, _) => format!("rules alone · all classes · {truth}"),
            (Some(view), Some(last @ 2..)) => {
                format!("{name} · run {run}/{last} · {view} · all classes · {truth}")
            }
            (Some(view), _) => format!("{name} · run {run} · {view} · all classes · {truth}"),
        }
    }

    /// A dash for misses and true negatives while no contract has been searched for them.
    pub fn count(&self, quadrant: Quadrant) -> String {
        self.confusion.known_count(quadrant).map_or(Cell::DASH.into(), |count| count.to_string())
    }

    pub fn rate(&self, metric: Metric) -> Option<f64> {
        self.confusion.rates()[metric]
    }

    pub fn pairs(&self) -> u32 {
        self.confusion.pairs()
    }
}

impl Workbench {
    pub fn matrix(&self, selection: &Selection) -> Result<Matrix> {
        let entrant = selection.entrant();
        let tally = self.tally(&entrant, &Terms::new(selection.view, selection.truth))?;
        let run = selection.run_among(&tally.runs);
        let coverage = Coverage::of(tally.seen.iter().flatten().filter(|seen| seen.run == run));
        let summary = tally.sheet.run(tally.runs.binary_search(&run).unwrap_or_default());
        Ok(Matrix {
            name: self.entrant_name(&entrant),
            run,
            runs: tally.runs.clone(),
            view: selection.system.as_ref().map(|_| selection.view),
            truth: selection.truth,
            confusion: summary.average(Average::Micro).total,
            unanswered: coverage.unanswered(),
            outdated: coverage.outdated,
        })
    }
}
