//! Which of a run's attempts are still to be made.

use anyhow::{Context, Result};

use super::order::{Run, Selection};
use crate::{
    domain::{AttemptKey, Contract, Ending, EntryId, Step, SystemId},
    session::{Ledger, Store, Stored},
};

/// What an answer costs beyond reading, in bytes of contract. It only shapes the time left.
const ANSWER_WEIGHT: usize = 6000;

#[derive(Clone)]
pub struct Todo {
    pub key: AttemptKey,
    pub contract: Contract,
    /// An attempt that did not end, whose answered steps need not be asked again.
    earlier: Option<EntryId>,
    /// The attempt whose prose is to be analysed.
    source: Option<EntryId>,
    has_failed: bool,
}

impl Todo {
    pub fn weight(&self) -> usize {
        self.contract.text.len() + ANSWER_WEIGHT
    }

    pub fn has_stored(&self) -> bool {
        self.earlier.is_some() || self.source.is_some()
    }

    /// The steps of its earlier try, and the prose that it is given.
    pub fn stored(&self, store: &Store) -> Result<(Vec<Step>, Option<Step>)> {
        let earlier = self.earlier.as_ref().map(|id| store.attempt(id)).transpose()?;
        let source = self.source.as_ref().map(|id| store.attempt(id)).transpose()?;
        let prose = source.and_then(|source| source.step(Step::DETECTION).cloned());
        Ok((earlier.map(|earlier| earlier.steps).unwrap_or_default(), prose))
    }
}

impl Run {
    /// What is left, and how many attempts there are in all.
    pub fn todo(&self, system: &SystemId, store: &Store) -> Result<(Vec<Todo>, usize)> {
        let ledger = Ledger::read(store)?;
        let mut all = Vec::new();
        for contract in &self.contracts {
            let todo = |run, contract: Contract, source| {
                let key =
                    AttemptKey { system: system.clone(), contract: contract.path.clone(), run };
                Todo { key, contract, earlier: None, source, has_failed: false }
            };
            match &self.order.prose_of {
                None if matches!(self.order.contracts, Selection::One(_)) => {
                    let runs = (1..).map(|run| todo(run, contract.clone(), None));
                    all.extend(
                        runs.filter(|todo| self.is_left(&mut todo.clone(), &ledger)).take(1),
                    );
                }
                None => all.extend((1..=self.runs()).map(|run| todo(run, contract.clone(), None))),
                Some(source) => {
                    for stored in
                        ledger.runs(source, &contract.path).iter().filter(|s| self.analyses(s))
                    {
                        let seen = as_seen(contract, stored, store)?;
                        all.push(todo(stored.summary.key.run, seen, Some(stored.id.clone())));
                    }
                }
            }
        }
        let total = all.len();
        all.retain_mut(|todo| self.is_left(todo, &ledger));
        // So that a contract which always fails cannot keep a resumed run from the others.
        all.sort_by_key(|todo| todo.has_failed);
        Ok((all, total))
    }

    fn analyses(&self, Stored { summary, .. }: &Stored) -> bool {
        let wanted = self.order.runs.is_none_or(|runs| summary.key.run <= runs);
        wanted && summary.prose.is_some() && summary.ending.is_final()
    }

    fn is_left(&self, todo: &mut Todo, ledger: &Ledger) -> bool {
        let context =
            || self.protocol.shows_context().then(|| self.desk.context_of(&todo.contract));
        let saw_the_same = |Stored { summary, .. }: &&Stored| {
            summary.content == todo.contract.content && summary.context == context().flatten()
        };
        let Some(Stored { id, summary, .. }) = ledger.attempt(&todo.key).filter(saw_the_same)
        else {
            return true;
        };
        if summary.ending.is_final() {
            return self.order.retry_unanswered && summary.ending != Ending::Answered;
        }
        (todo.earlier, todo.has_failed) = (Some(id.clone()), summary.ending == Ending::Failed);
        true
    }
}

/// The contract as a stored attempt saw it.
fn as_seen(contract: &Contract, stored: &Stored, store: &Store) -> Result<Contract> {
    if stored.summary.content == contract.content {
        return Ok(contract.clone());
    }
    let text = store.text(&stored.summary.content)?;
    let text =
        text.with_context(|| format!("the session lacks an earlier text of {}", contract.path))?;
    Ok(Contract::new(contract.path.clone(), &text))
}
