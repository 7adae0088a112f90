//! Undo and redo. Both are read off the entries, so they last from one sitting to the next.

use std::collections::{HashMap, HashSet};

use super::Ledger;
use crate::domain::{Act, EntryId, Rater};

/// The entries to take back, each with the person's act that this takes away or restores.
type Targets<'a> = Vec<(&'a EntryId, &'a Act)>;

impl Ledger {
    /// An undo's clock is above its target's, so one pass from the newest entry decides each.
    pub(super) fn find_undone(&self) -> HashSet<EntryId> {
        let mut undone = HashSet::new();
        for (stamp, act) in self.acts.iter().rev() {
            if let Act::Undo(target) = &**act
                && !undone.contains(&stamp.id)
            {
                undone.insert(target.clone());
            }
        }
        undone
    }

    /// What a rater last did with one key.
    pub fn to_undo(&self, rater: &Rater) -> Targets<'_> {
        let own =
            self.acts().rev().filter(|(stamp, act)| stamp.rater == *rater && act.is_personal());
        last_tick(own.map(|(stamp, act)| (stamp.clock, &stamp.id, act)))
    }

    /// A rater's last undo, unless they have done something new since.
    pub fn to_redo(&self, rater: &Rater) -> Targets<'_> {
        let by_id: HashMap<_, _> =
            self.acts.iter().map(|(stamp, act)| (&stamp.id, &**act)).collect();
        let own = self.acts.iter().rev();
        let undos = own
            .filter(|(stamp, _)| stamp.rater == *rater && !self.undone.contains(&stamp.id))
            .take_while(|(_, act)| !act.is_personal())
            .filter_map(|(stamp, act)| match &**act {
                Act::Undo(target) => Some((stamp.clock, &stamp.id, *by_id.get(target)?)),
                _ => None,
            });
        last_tick(undos.filter(|(.., undone)| undone.is_personal()))
    }
}

fn last_tick<'a>(newest_first: impl Iterator<Item = (u64, &'a EntryId, &'a Act)>) -> Targets<'a> {
    let mut entries = newest_first.peekable();
    let last = entries.peek().map(|(clock, ..)| *clock);
    entries.take_while(|(clock, ..)| Some(*clock) == last).map(|(_, id, act)| (id, act)).collect()
}
