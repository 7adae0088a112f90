//! Scores: what each system said of each contract and class, set against a truth.
//!
//! `calls` reads what a system said, `tally` sets it against the labels, and `score` and `matrix`
//! sum it up. `report` is what `score` and `export` print.

mod calls;
mod coverage;
mod json;
mod matrix;
mod notes;
mod published;
mod report;
mod score;
mod tables;
mod tally;
mod threshold;

use clap::ValueEnum;
use strum::Display;

pub use coverage::Coverage;
pub use matrix::{Matrix, Selection};
pub use published::{Published, published};
pub use report::{Report, Request, Vote};
pub use score::Score;
pub use tables::Kind;
pub(super) use tally::Cache;
pub use threshold::Threshold;

use crate::domain::{ClassId, SystemId, Truth};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    /// A system's verdicts as it gave them
    #[default]
    Raw,
    /// Less the claims that the code does not bear out
    Grounded,
}

impl View {
    pub fn other(self) -> Self {
        match self {
            Self::Raw => Self::Grounded,
            Self::Grounded => Self::Raw,
        }
    }
}

/// What becomes of a pair on which an attempt has no verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum Unanswered {
    /// Leave it out, and count it
    #[default]
    Skip,
    /// Score it as "nothing found"
    Negative,
}

/// What gets a row of scores.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entrant {
    System(SystemId),
    /// The majority of these systems, each of which votes as the majority of its runs.
    Vote(Vec<SystemId>),
    /// "Supported" as a verdict, on the contracts that any of these systems was asked about.
    /// With no system, on all.
    Rules(Vec<SystemId>),
}

impl Entrant {
    /// The systems whose attempts it is made of.
    fn members(&self) -> &[SystemId] {
        match self {
            Self::System(id) => std::slice::from_ref(id),
            Self::Vote(ids) => ids,
            Self::Rules(_) => &[],
        }
    }
}

/// The terms on which an entrant is scored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terms {
    pub view: View,
    pub truth: Truth,
    pub unanswered: Unanswered,
    /// Empty for the whole taxonomy.
    pub classes: Vec<ClassId>,
    /// In place of the protocol's own.
    pub threshold: Option<Threshold>,
}

impl Terms {
    pub fn new(view: View, truth: Truth) -> Self {
        Self { view, truth, unanswered: Unanswered::Skip, classes: Vec::new(), threshold: None }
    }
}
