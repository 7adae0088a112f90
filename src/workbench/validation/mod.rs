//! Checks the step that turns a system's prose into verdicts against people who read the prose.
//!
//! `readings` gathers what raters said, `sample` picks what they read, and `board` is a queue as
//! the screen shows it. `estimate`, `corrections` and `raters` are the results, which `tables` prints.

mod again;
mod board;
mod corrections;
mod estimate;
mod raters;
mod readings;
mod sample;
mod tables;

pub use board::{Answer, Board, Dispute, Item, Progress, Queue, Shelf, Task};
pub use estimate::{Counts, Estimate, Slip, percents};
pub use readings::Readings;
pub use sample::SEED;
pub use tables::Kind;

use super::Workbench;
use crate::{
    domain::{Ending, Reader, SystemId},
    session::Stored,
};

/// Whether an attempt has prose that verdicts were to be made of.
fn is_checkable(stored: &Stored) -> bool {
    let summary = &stored.summary;
    summary.prose.is_some()
        && summary.reader != Reader::Structured
        && matches!(summary.ending, Ending::Answered | Ending::Unreadable)
}

impl Workbench {
    /// The systems whose verdicts were made of prose, by name.
    pub fn validatable_systems(&self) -> Vec<&SystemId> {
        let mut systems = self.scored_systems();
        systems.retain(|id| {
            !self.ledger.system(id).is_some_and(corrections::is_corrected)
                && self.ledger.attempts(id).any(is_checkable)
        });
        systems
    }

    /// The system that wrote the prose. All analyses of it share a sample.
    fn author<'a>(&'a self, system: &'a SystemId) -> &'a SystemId {
        let of = self.ledger.system(system).and_then(|system| system.prose_of.as_ref());
        of.filter(|author| self.ledger.system(author).is_some()).unwrap_or(system)
    }
}
