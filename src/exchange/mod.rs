//! Import and export, a file or folder for each format.

pub mod gptlens;
pub mod highlight;
pub mod report;
pub mod roc;
pub mod table;
pub mod tools;
pub mod transcript;
mod values;

pub use values::{Located, values};

use crate::domain::{Attempt, Judgement, Subject, System};

/// What a file brings into a session.
#[derive(Clone, Debug, Default)]
pub struct Imported {
    pub systems: Vec<System>,
    pub attempts: Vec<Attempt>,
    pub judgements: Vec<(Subject, Judgement)>,
    /// What the user should know: what was left out or could not be placed, and why.
    pub notices: Vec<String>,
}

impl Imported {
    pub fn extend(&mut self, other: Self) {
        self.systems.extend(other.systems);
        self.attempts.extend(other.attempts);
        self.judgements.extend(other.judgements);
        self.notices.extend(other.notices);
    }
}
