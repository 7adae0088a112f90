//! What a session's entries add up to.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use anyhow::Result;

use super::{Store, names};
use crate::domain::{
    Act, AttemptKey, AttemptSummary, ContentHash, ContractPath, EntryId, Source, Stamp, System,
    SystemId,
};

#[derive(Debug, Default)]
pub struct Ledger {
    seq: i64,
    systems: BTreeMap<SystemId, (Stamp, System)>,
    names: HashMap<SystemId, String>,
    attempts: HashMap<SystemId, Attempts>,
    /// Everything but systems and attempts, undone or not.
    pub(super) acts: BTreeMap<Stamp, Arc<Act>>,
    by_contract: BTreeMap<ContractPath, BTreeMap<Stamp, Arc<Act>>>,
    pub(super) undone: HashSet<EntryId>,
}

#[derive(Debug, Default)]
struct Attempts {
    by_contract: BTreeMap<ContractPath, Vec<Stored>>,
    revision: u64,
}

/// The attempt that stands for its key: the latest, where a failure never displaces a result.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    /// For [`Store::attempt`].
    pub id: EntryId,
    pub clock: u64,
    pub summary: AttemptSummary,
}

impl Stored {
    fn precedence(&self) -> impl Ord + '_ {
        (self.summary.ending.is_final(), self.clock, &self.id)
    }
}

/// What a refresh took in.
#[derive(Debug, Default)]
pub struct Changes {
    pub entries: usize,
    /// Those whose findings or labels may differ.
    pub contracts: BTreeSet<ContractPath>,
}

impl Ledger {
    pub fn read(store: &Store) -> Result<Self> {
        let mut ledger = Self::default();
        ledger.refresh(store)?;
        Ok(ledger)
    }

    /// Takes in what was written since, by any connection.
    pub fn refresh(&mut self, store: &Store) -> Result<Changes> {
        let (chunks, seq) = store.entries_after(self.seq)?;
        self.seq = seq;
        let mut changes =
            Changes { entries: chunks.iter().map(Vec::len).sum(), ..Changes::default() };
        let (mut systems, mut undos) = (false, false);
        for (stamp, act) in chunks.into_iter().flatten() {
            if let Some((contract, _)) = act.contract().filter(|c| !changes.contracts.contains(c.0))
            {
                changes.contracts.insert(contract.clone());
            }
            systems |= matches!(act, Act::System(_));
            undos |= matches!(act, Act::Undo(_));
            self.take(stamp, act);
        }
        if systems {
            self.names = names::distinct(self.systems());
        }
        if undos {
            let before = std::mem::take(&mut self.undone);
            self.undone = self.find_undone();
            let flipped =
                |stamp: &Stamp| before.contains(&stamp.id) != self.undone.contains(&stamp.id);
            let flipped = self.acts.iter().filter(|(stamp, _)| flipped(stamp));
            changes
                .contracts
                .extend(flipped.filter_map(|(_, act)| Some(act.contract()?.0.clone())));
        }
        Ok(changes)
    }

    fn take(&mut self, stamp: Stamp, act: Act) {
        match act {
            Act::System(system) => {
                let id = system.id();
                if self.systems.get(&id).is_none_or(|(known, _)| *known < stamp) {
                    self.systems.insert(id, (stamp, system));
                }
            }
            Act::Attempt(summary) => {
                let attempts = self.attempts.entry(summary.key.system.clone()).or_default();
                attempts.revision += 1;
                let runs = attempts.by_contract.entry(summary.key.contract.clone()).or_default();
                let new = Stored { id: stamp.id, clock: stamp.clock, summary };
                match runs.binary_search_by_key(&new.summary.key.run, |old| old.summary.key.run) {
                    Ok(at) if runs[at].precedence() < new.precedence() => runs[at] = new,
                    Ok(_) => {}
                    Err(at) => runs.insert(at, new),
                }
            }
            act => {
                let act = Arc::new(act);
                if let Some((contract, _)) = act.contract() {
                    let acts = self.by_contract.entry(contract.clone()).or_default();
                    acts.insert(stamp.clone(), act.clone());
                }
                self.acts.insert(stamp, act);
            }
        }
    }

    /// Grows with every entry.
    pub fn revision(&self) -> u64 {
        self.seq.unsigned_abs()
    }

    /// Grows with every attempt of one system.
    pub fn revision_of(&self, system: &SystemId) -> u64 {
        self.attempts.get(system).map_or(0, |attempts| attempts.revision)
    }

    /// In the order of their names.
    pub fn systems(&self) -> impl Iterator<Item = (&SystemId, &System)> + Clone {
        let mut all: Vec<_> = self.systems.iter().map(|(id, (_, system))| (id, system)).collect();
        all.sort_by_key(|(id, system)| (&system.name, *id));
        all.into_iter()
    }

    pub fn system(&self, id: &SystemId) -> Option<&System> {
        self.systems.get(id).map(|(_, system)| system)
    }

    /// What to call a system, so that it differs from every other in the session.
    pub fn name<'a>(&'a self, id: &'a SystemId) -> &'a str {
        self.names.get(id).map_or(id.as_str(), String::as_str)
    }

    /// By contract, then by run.
    pub fn attempts(&self, system: &SystemId) -> impl Iterator<Item = &Stored> + Clone + use<'_> {
        self.attempts.get(system).into_iter().flat_map(|a| a.by_contract.values().flatten())
    }

    /// One system's runs on one contract, in order.
    pub fn runs(&self, system: &SystemId, contract: &ContractPath) -> &[Stored] {
        let runs = self.attempts.get(system).and_then(|a| a.by_contract.get(contract));
        runs.map_or(&[], Vec::as_slice)
    }

    pub fn attempt(&self, key: &AttemptKey) -> Option<&Stored> {
        self.runs(&key.system, &key.contract).iter().find(|run| run.summary.key.run == key.run)
    }

    /// Every entry that is no system, attempt or undo and was not undone, oldest first.
    pub fn acts(&self) -> impl DoubleEndedIterator<Item = (&Stamp, &Act)> {
        self.live(self.acts.iter())
    }

    /// Those of [`Self::acts`] that bear on one contract.
    pub fn acts_on(
        &self,
        contract: &ContractPath,
    ) -> impl Iterator<Item = (&Stamp, &Act)> + use<'_> {
        self.live(self.by_contract.get(contract).into_iter().flatten())
    }

    fn live<'a>(
        &'a self,
        acts: impl DoubleEndedIterator<Item = (&'a Stamp, &'a Arc<Act>)>,
    ) -> impl DoubleEndedIterator<Item = (&'a Stamp, &'a Act)> {
        acts.map(|(stamp, act)| (stamp, &**act))
            .filter(|(stamp, act)| !matches!(act, Act::Undo(_)) && !self.undone.contains(&stamp.id))
    }

    /// What the session has been about, the latest first.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.acts().rev().filter_map(|(_, act)| match act {
            Act::Source(source) => Some(source),
            _ => None,
        })
    }

    /// Every contract that an entry names.
    pub fn contracts(&self) -> BTreeSet<&ContractPath> {
        let attempted = self.attempts.values().flat_map(|attempts| attempts.by_contract.keys());
        attempted.chain(self.by_contract.keys()).collect()
    }

    /// Each time that an entry saw a contract's code: its clock, and that code.
    pub fn history<'a>(
        &'a self,
        contract: &'a ContractPath,
    ) -> impl Iterator<Item = (u64, &'a ContentHash)> {
        let attempts = self.attempts.keys().flat_map(|system| self.runs(system, contract));
        let acts = self.by_contract.get(contract).into_iter().flatten();
        attempts
            .map(|stored| (stored.clock, &stored.summary.content))
            .chain(acts.filter_map(|(stamp, act)| Some((stamp.clock, act.contract()?.1?))))
    }
}
