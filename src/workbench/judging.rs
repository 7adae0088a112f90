//! A person's work on findings and contracts. Each call is on disk when it returns, and is one
//! step of undo.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{Origin, Workbench};
use crate::{
    domain::{
        Act, Amendment, ClassId, Contract, ContractPath, EntryId, Finding, Judgement, Ruling,
        Severity, Span, Subject,
    },
    session::Batch,
};

/// The acts that an undo took away, or a redo restored. Empty if there was nothing to do.
pub type Reverted = Vec<Act>;

impl Workbench {
    /// Rules on findings, keeping the notes and scores that they have. `None` makes them unjudged.
    pub fn judge(&mut self, subjects: &[Subject], ruling: Option<Ruling>) -> Result<()> {
        self.revise(subjects, |judgement| judgement.ruling = ruling)
    }

    /// Changes part of this rater's judgement of each subject: its note, say, or its scores.
    pub fn revise(&mut self, subjects: &[Subject], change: impl Fn(&mut Judgement)) -> Result<()> {
        let mut acts = Vec::new();
        for subject in subjects {
            let rows = self.rows(self.current(&subject.contract))?;
            let row = rows.iter().find(|row| row.subject.fingerprint == subject.fingerprint);
            let mut own = row.into_iter().flat_map(|row| &row.judgements);
            let own = own.rfind(|judged| judged.rater == *self.store.rater());
            let mut judgement = own.map(|judged| judged.judgement.clone()).unwrap_or_default();
            judgement.settles = false;
            // A note on a stale finding does not vouch for the new code.
            if own.is_some_and(|judged| judged.stale.is_some()) {
                judgement.ruling = None;
            }
            change(&mut judgement);
            if let Some(row) = row.filter(|row| row.members[0].origin != Origin::Past) {
                let origins = row.origins().into_iter().map(String::from).collect();
                acts.push(Act::Sighting(subject.clone(), origins, row.members[0].finding.clone()));
            }
            acts.push(Act::Judgement(subject.clone(), judgement));
        }
        self.append(acts)
    }

    /// Changes a finding's title, class, severity or places.
    pub fn amend(&mut self, subject: &Subject, amendment: Amendment) -> Result<()> {
        self.append(vec![Act::Amendment(subject.clone(), amendment)])
    }

    /// Adds a finding by hand, which confirms it.
    pub fn add_finding(
        &mut self,
        path: &ContractPath,
        lines: Vec<Span>,
        class: Option<ClassId>,
        title: &str,
        reason: &str,
        severity: Option<Severity>,
    ) -> Result<Subject> {
        let contract = self.contract(path)?;
        let place = self.analyser.examine(contract).outline().place(lines);
        let finding = Finding { severity, ..Finding::new(class, title, place, reason) };
        let subject = Subject {
            contract: path.clone(),
            content: contract.content.clone(),
            fingerprint: finding.fingerprint(),
            lines: finding.place.lines.clone(),
        };
        self.append(vec![Act::Addition(subject.clone(), finding)])?;
        Ok(subject)
    }

    /// Sets a label directly; `None` clears it.
    pub fn set_label(
        &mut self,
        path: &ContractPath,
        class: &ClassId,
        present: Option<bool>,
    ) -> Result<()> {
        self.append(vec![Act::Label { contract: path.clone(), class: class.clone(), present }])
    }

    /// Marks a contract as read through, until its code changes.
    pub fn review(&mut self, path: &ContractPath, reviewed: bool) -> Result<()> {
        let content = self.contract(path)?.content.clone();
        self.append(vec![Act::Review { contract: path.clone(), content, reviewed }])
    }

    pub fn undo(&mut self) -> Result<Reverted> {
        self.refresh()?;
        let (undos, acts) = taking_back(self.ledger.to_undo(self.store.rater()));
        self.append(undos).map(|()| acts)
    }

    pub fn redo(&mut self) -> Result<Reverted> {
        self.refresh()?;
        let (undos, acts) = taking_back(self.ledger.to_redo(self.store.rater()));
        self.append(undos).map(|()| acts)
    }

    /// Saves acts, with the code that they are about, as one step of undo.
    pub fn append(&mut self, acts: Vec<Act>) -> Result<()> {
        if acts.is_empty() {
            return Ok(());
        }
        let seen = acts.iter().filter_map(|act| self.corpus.get(act.contract()?.0));
        let seen: BTreeMap<_, _> = seen.map(|contract| (&contract.content, contract)).collect();
        let contracts: Vec<_> = seen.into_values().cloned().collect();
        self.store.write(Batch { contracts: &contracts, acts: &acts, ..Batch::default() })?;
        self.refresh().map(drop)
    }

    pub fn contract(&self, path: &ContractPath) -> Result<&Contract> {
        self.corpus.get(self.current(path)).with_context(|| format!("there is no contract {path}"))
    }
}

fn taking_back(targets: Vec<(&EntryId, &Act)>) -> (Vec<Act>, Reverted) {
    targets.into_iter().map(|(id, act)| (Act::Undo(id.clone()), act.clone())).unzip()
}
