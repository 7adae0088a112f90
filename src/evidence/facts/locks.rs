//! What keeps a callee out while an external call has control.

use super::{Call, Entry, Event, Model, Trace, Value};

/// The places that hold a constant by the time of a call, and that the callee cannot change.
pub struct Locks(Vec<(Value, Value)>);

impl Locks {
    pub fn during(model: &Model, call: &Call) -> Self {
        let held = call.stored.iter().filter(|(_, value)| value.sources().is_empty());
        let held: Vec<_> = held.cloned().collect();
        let is_picked = |(place, value): &(Value, Value)| {
            let guards = |holds: &Value| holds.mentions(place) || holds.fails_given(&held);
            place.is_single()
                && model.writes_to(place).any(|(trace, event, write)| {
                    write.value != *value
                        && trace.entry == Entry::Transaction
                        && !trace.holding(event).any(guards)
                        && model.access(trace, event).is_open()
                })
        };
        Self(held.iter().filter(|lock| !is_picked(lock)).cloned().collect())
    }

    /// Whether they keep the callee from reaching an event that concerns `state`.
    pub fn shut(&self, trace: &Trace, event: &Event, state: &Value) -> bool {
        // A lock on one account leaves others free, so it only protects that account's state.
        let applies = |place: &Value| place.keys().all(|key| state.keys().any(|own| own == key));
        let locks: Vec<_> = self.0.iter().filter(|(place, _)| applies(place)).cloned().collect();
        !locks.is_empty() && trace.holding(event).any(|condition| condition.fails_given(&locks))
    }
}
