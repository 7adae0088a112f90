//! Who can make an event happen.

use std::collections::HashSet;

use super::{Call, Entry, Event, Head, Model, Source, Trace, Value, model::Cell};
use crate::evidence::syntax::Operator;

/// The least restricted comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Anyone,
    /// Whoever has a balance, an allowance, a signature or a record of their own.
    Holder,
    /// Code that was not understood, or a caller that is not at hand, may restrict it.
    Unknown,
    /// Only accounts that the contract's deployer or its administrators have named.
    Privileged,
}

impl Access {
    pub fn is_open(self) -> bool {
        self <= Self::Holder
    }
}

impl Model {
    pub fn access(&self, trace: &Trace, event: &Event) -> Access {
        *event.access.get_or_init(|| self.find_access(trace, event))
    }

    fn find_access(&self, trace: &Trace, event: &Event) -> Access {
        let is_trusted =
            |place: &&Value| place.cell().is_none_or(|cell| !self.unguarded.contains(&cell));
        let mut checks = self.checks(trace, event);
        if trace.entry == Entry::Deployment || checks.any(|places| places.iter().all(is_trusted)) {
            Access::Privileged
        } else if trace.is_obscure {
            Access::Unknown
        } else if trace.holding(event).any(|holds| ties_to_caller(holds) && !trace.is_hollow(holds))
        {
            Access::Holder
        } else {
            Access::Anyone
        }
    }

    /// If a condition admits only certain callers, the places in storage that say which.
    pub fn authorities<'v>(&self, condition: &'v Value) -> Option<Vec<&'v Value>> {
        let is_set = |constant: &Value| constant.sources().is_empty() && !constant.is_zero();
        let role = |place: &'v Value| self.is_role(place).then(|| vec![place]);
        match condition.term() {
            _ if !involves_actor(condition) => None,
            (Head::Binary(Operator::Or), [a, b]) => {
                Some([self.authorities(a)?, self.authorities(b)?].concat())
            }
            (Head::Binary(Operator::And), [a, b]) => {
                self.authorities(a).or_else(|| self.authorities(b))
            }
            (Head::Binary(Operator::Equal), _) => condition.compared().find_map(|(one, other)| {
                let is_named = !other.sources().any(&[
                    Source::Input,
                    Source::Sender,
                    Source::Origin,
                    Source::Signer,
                ]);
                if is_actor(one) && is_named && !other.is_zero() {
                    Some(other.places().collect())
                } else {
                    role(one).filter(|_| is_set(other))
                }
            }),
            (Head::Binary(Operator::Unequal), _) => {
                condition.compared().find_map(|(one, other)| role(one).filter(|_| other.is_zero()))
            }
            (Head::Binary(Operator::Less), [least, place]) if least.sources().is_empty() => {
                role(place)
            }
            (Head::Binary(Operator::AtMost), [least, place]) if is_set(least) => role(place),
            _ => role(condition),
        }
    }

    fn is_role(&self, place: &Value) -> bool {
        place.keys().any(is_actor)
            && !place.is_length()
            && place.cell().is_some_and(|cell| !self.amounts.contains(&cell))
    }

    pub fn checks_caller(&self, trace: &Trace, event: &Event) -> bool {
        self.checks(trace, event).next().is_some()
    }

    /// The [`Self::authorities`] of each check on the caller that guards an event.
    pub fn checks<'t>(
        &self,
        trace: &'t Trace,
        event: &'t Event,
    ) -> impl Iterator<Item = Vec<&'t Value>> {
        (trace.holding(event))
            .filter_map(|holds| self.authorities(holds).filter(|_| !trace.is_hollow(holds)))
    }

    pub(super) fn find_unguarded(&self) -> HashSet<Cell> {
        let open = self
            .traces
            .iter()
            .filter(|trace| trace.entry == Entry::Transaction && !trace.is_obscure);
        let writes = open.flat_map(|trace| {
            trace.writes().filter(move |(event, write)| {
                !write.value.is_zero()
                    && !self.checks_caller(trace, event)
                    && !trace.runs_once(event)
            })
        });
        writes.filter_map(|(_, write)| write.place.cell()).collect()
    }
}

impl Trace {
    /// Whether a check takes the word of an account that the caller names, and that is not
    /// otherwise concerned; or only asks that paying or calling the caller went well.
    pub fn is_hollow(&self, condition: &Value) -> bool {
        let serves_caller = |call: &Call| {
            let takes = call.takes_from_caller();
            call.target.is_caller() || (!takes && call.recipient().is_some_and(Value::is_caller))
        };
        let witness = |side: &Value| {
            let witness = match side.term() {
                (Head::Outcome(_), [target, ..]) => target,
                _ => side,
            };
            witness.is_input() && !self.subjects.contains(witness)
        };
        match condition.head() {
            Head::Binary(Operator::Equal) => {
                condition.compared().any(|(one, other)| one.is_caller() && witness(other))
            }
            &Head::Outcome(call) => {
                witness(condition) || self.events[call].call().is_some_and(serves_caller)
            }
            _ => false,
        }
    }

    /// Whether it requires a variable to be unset and then sets it, as an initialiser does.
    pub fn runs_once(&self, event: &Event) -> bool {
        self.holding(event).any(|condition| self.is_used_up(condition))
    }

    fn is_used_up(&self, condition: &Value) -> bool {
        let is_set = |place: &Value| {
            let is_new = |value: &Value| !value.is_zero() && !value.mentions(place);
            let may_be_new = |value: &Value| match value.term() {
                (Head::Either, parts) => parts.iter().any(is_new),
                _ => is_new(value),
            };
            place.slot().is_some()
                && place.is_single()
                && self.leaves.iter().any(|(left, value)| left == place && may_be_new(value))
        };
        match condition.term() {
            (Head::Binary(Operator::Or | Operator::And), parts) => {
                parts.iter().any(|part| self.is_used_up(part))
            }
            (Head::Not, [flag]) => is_set(flag),
            (Head::Binary(Operator::Equal | Operator::AtMost), [a, b]) => {
                (is_set(a) && b.is_zero()) || (is_set(b) && a.is_zero())
            }
            (Head::Binary(Operator::Less), [version, next]) => {
                is_set(version) && next.as_number().is_some()
            }
            _ => false,
        }
    }
}

/// The caller, or whoever signed for the call.
fn is_actor(value: &Value) -> bool {
    match value.term() {
        (Head::Either, parts) => parts.iter().any(is_actor),
        _ => value.is_caller() || value.is(Source::Signer),
    }
}

fn involves_actor(value: &Value) -> bool {
    value.mentions_caller() || value.globals().has(Source::Signer)
}

/// Whether a condition asks something of the caller. Not being someone, or not being listed, is no such thing.
fn ties_to_caller(condition: &Value) -> bool {
    match condition.term() {
        _ if !involves_actor(condition) => false,
        (Head::Binary(Operator::Or), parts) => parts.iter().all(ties_to_caller),
        (Head::Binary(Operator::And), parts) => parts.iter().any(ties_to_caller),
        (Head::Not, _) => false,
        // Nor is a check for overflow.
        _ if condition
            .compared()
            .any(|(sum, addend)| sum.chain(Operator::Add).contains(&addend)) =>
        {
            false
        }
        (Head::Binary(Operator::Unequal), parts) if parts.iter().any(is_actor) => false,
        (Head::Binary(Operator::Equal), parts)
            if parts.iter().all(is_actor) || parts.iter().any(Value::is_zero) =>
        {
            false
        }
        _ => true,
    }
}
