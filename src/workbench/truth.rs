//! The two truths, and what a person's work says of a system's findings.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Workbench,
    case::{Bug, Case},
};
use crate::domain::{
    Act, AttemptSummary, Claim, ClassId, Contract, ContractPath, Labels, Rater, Ruling, Truth,
};

impl Workbench {
    /// By the contracts' present paths. The same `Arc` comes back until a label may have changed.
    pub fn labels(&self, truth: Truth) -> Result<Arc<Labels>> {
        let published = || Arc::new(self.corpus.labels.clone().unwrap_or_default());
        let published = self.derived.borrow_mut().published.get_or_insert_with(published).clone();
        if truth == Truth::Published {
            return Ok(published);
        }
        if let Some(mine) = &self.derived.borrow().mine {
            return Ok(mine.clone());
        }
        let mut mine = published;
        for contract in self.corpus.contracts() {
            let Some(case) = self.worked_case(&contract.path)? else { continue };
            let labels = Arc::make_mut(&mut mine).entry(contract.path.clone()).or_default();
            for class in self.taxonomy.ids() {
                let label = case.label(class, labels.get(class).copied(), self.store.rater());
                labels.extend(label.map(|present| (class.clone(), present)));
            }
        }
        Ok(self.derived.borrow_mut().mine.insert(mine).clone())
    }

    pub fn is_reviewed(&self, path: &ContractPath) -> bool {
        let Some(Contract { path, content: now, .. }) = self.corpus.get(self.current(path)) else {
            return false;
        };
        let acts = self.paths_of(path).flat_map(|path| self.ledger.acts_on(path));
        let reviews = acts.filter_map(|(stamp, act)| match act {
            Act::Review { content, reviewed, .. } if content == now => Some((stamp, *reviewed)),
            _ => None,
        });
        reviews.max().is_some_and(|(_, reviewed)| reviewed)
    }

    /// The label that a person set directly, if they did.
    pub fn own_label(&self, path: &ContractPath, class: &ClassId) -> Result<Option<bool>> {
        Ok(self.worked_case(path)?.and_then(|case| case.labels.get(class).copied()))
    }

    /// Whether anyone has worked on a contract. If not, both truths agree on it.
    pub fn is_worked_on(&self, path: &ContractPath) -> bool {
        let mut acts = self.paths_of(self.current(path)).flat_map(|path| self.ledger.acts_on(path));
        acts.any(|(_, act)| act.is_personal())
    }

    pub(super) fn worked_case(&self, path: &ContractPath) -> Result<Option<Arc<Case>>> {
        let contract = self.is_worked_on(path).then(|| self.corpus.get(self.current(path)));
        contract.flatten().map(|contract| self.case(contract)).transpose()
    }
}

impl Case {
    /// The first of these that applies: a label set directly; a confirmed finding; the dataset;
    /// every finding rejected; the contract reviewed, with no finding left open.
    fn label(&self, class: &ClassId, published: Option<bool>, me: &Rater) -> Option<bool> {
        let bugs =
            self.bugs.iter().filter(|(fingerprint, bug)| bug.class(fingerprint) == Some(class));
        // A finding that a fix removed is no open question about the present code.
        let bugs =
            bugs.map(|(_, bug)| bug).filter(|bug| bug.is_raised() || bug.ruling(me).is_some());
        let rulings = telling(bugs, me);
        (self.labels.get(class).copied())
            .or(rulings.contains(&Some(Ruling::Confirmed)).then_some(true))
            .or(published)
            .or((all_rejected(&rulings) || (self.reviewed && rulings.is_empty())).then_some(false))
    }

    pub(super) fn bug_of(&self, attempt: &AttemptSummary, claim: &Claim) -> Option<&Bug> {
        let moved = self.moved.get(&(attempt.content.clone(), claim.fingerprint.clone()));
        self.bugs.get(moved.unwrap_or(&claim.fingerprint))
    }
}

/// The rulings on bugs, less those that say nothing about truth.
pub(super) fn telling<'a>(bugs: impl Iterator<Item = &'a Bug>, me: &Rater) -> Vec<Option<Ruling>> {
    let silent =
        |ruling: &Option<Ruling>| matches!(ruling, Some(Ruling::Duplicate | Ruling::OutOfScope));
    bugs.map(|bug| bug.ruling(me)).filter(|ruling| !silent(ruling)).collect()
}

pub(super) fn all_rejected(rulings: &[Option<Ruling>]) -> bool {
    !rulings.is_empty() && rulings.iter().all(|ruling| *ruling == Some(Ruling::Rejected))
}
