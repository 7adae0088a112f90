//! The use cases that both front doors share.
//!
//! A [`Workbench`] is synchronous and may block on files, so the TUI keeps it on a thread of its
//! own. Each use case is an `impl` block in the file that is named for it.

mod case;
pub mod compare;
pub mod demo;
pub mod export;
mod filter;
mod follow;
pub mod import;
pub mod jobs;
mod judging;
mod open;
mod renames;
mod report;
mod rows;
pub mod scan;
pub mod scoring;
mod supersede;
mod truth;
pub mod tune;
pub mod validation;
mod watch;

use std::{cell::RefCell, collections::HashMap, sync::Arc};

use anyhow::Result;

pub use case::Judged;
pub use filter::Filter;
pub use judging::Reverted;
pub use open::{Options, default_session};
pub use rows::{Member, Origin, Row};
pub use watch::{Change, Watch};

use crate::{
    corpus::{Corpus, Location, Scope},
    domain::{ContractPath, Labels, Taxonomy},
    evidence::Analyser,
    host::settings::Settings,
    session::{Ledger, Store},
};

/// Contracts, and the session about them.
pub struct Workbench {
    pub corpus: Arc<Corpus>,
    pub taxonomy: Arc<Taxonomy>,
    pub settings: Arc<Settings>,
    pub analyser: Arc<Analyser>,
    pub store: Store,
    pub ledger: Ledger,
    /// `None` where the contracts are not on this machine, and come from the session.
    location: Option<Location>,
    scope: Scope,
    given_labels: Option<Labels>,
    renames: renames::Renames,
    derived: RefCell<Derived>,
}

/// What is worked out from the entries and the code, until either changes.
#[derive(Default)]
struct Derived {
    cases: HashMap<ContractPath, Arc<case::Case>>,
    rows: HashMap<ContractPath, Arc<[Row]>>,
    published: Option<Arc<Labels>>,
    mine: Option<Arc<Labels>>,
    scores: scoring::Cache,
}

impl Workbench {
    /// Takes in what any connection has written to the session. True if there was something.
    pub fn refresh(&mut self) -> Result<bool> {
        let changes = self.ledger.refresh(&self.store)?;
        if changes.contracts.iter().any(|path| self.corpus.get(self.current(path)).is_none()) {
            self.take_in_contracts()?;
        }
        let mut derived = self.derived.borrow_mut();
        for path in &changes.contracts {
            let path = self.current(path);
            derived.cases.remove(path);
            derived.rows.remove(path);
            derived.mine = None;
            derived.scores.touch(path);
        }
        Ok(changes.entries > 0)
    }

    /// The path that a contract has now, given the one that an entry names.
    pub fn current<'a>(&'a self, path: &'a ContractPath) -> &'a ContractPath {
        self.renames.now.get(path).unwrap_or(path)
    }

    /// Every path that entries may name a contract by, its own first.
    pub fn paths_of<'a>(
        &'a self,
        path: &'a ContractPath,
    ) -> impl Iterator<Item = &'a ContractPath> + Clone {
        std::iter::once(path).chain(self.renames.former.get(path).into_iter().flatten())
    }
}
