//! Reentrancy (SWC-107): the contract hands control to another before it has finished updating its
//! state, so that the other can call back and act on the stale state.
//!
//! - Supported: without privilege, a call that forwards gas reaches an account that the caller can
//!   choose, state that it relied on is written afterwards, and no lock keeps the callee out.
//! - Possible: a state write follows such a call, but the callee or the caller is trusted, or
//!   nothing relied on that state; or funds move, or a balance is compared, after it.
//! - Refuted: no write follows one, or a lock shuts every function that uses what is written.

use std::collections::HashMap;

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{
            Access, Call, CallKind, Entry, Event, Head, Locks, Model, Slot, Source, Trace, Value,
            What, Write,
        },
        syntax::Operator,
    },
};

pub const RULE: Rule = Rule {
    name: "reentrancy",
    find,
    absent: "no external call that forwards gas precedes a state write",
};

const SIDE_DOOR: &str =
    "the callee can come back through an open function that uses state written after the call";
const LOCKED: &str = "a lock shuts every function that uses the state written after the call";
/// Of the writes after one call, and of the uses of one variable, no more are looked at.
const MAX_WRITES: usize = 32;
const MAX_USES: usize = 256;

/// For each state variable, the events of open functions that depend on it or write it.
type Uses<'m> = HashMap<&'m Slot, Vec<(&'m Trace, &'m Event)>>;

/// A write that follows the call.
type Later<'m> = (&'m Event, &'m Write);

/// The time during which one external call has control.
struct Window<'m> {
    model: &'m Model,
    trace: &'m Trace,
    index: usize,
    event: &'m Event,
    call: &'m Call,
    locks: Locks,
}

fn find(model: &Model) -> Vec<Hit> {
    let uses = uses(model);
    let mut hits = Vec::new();
    for trace in model.functions().filter(|trace| trace.ends.is_some()) {
        for (index, event) in trace.events.iter().enumerate() {
            if let Some(call) = event.call().filter(|call| call.yields_control) {
                let locks = Locks::during(model, call);
                hits.extend(Window { model, trace, index, event, call, locks }.judge(&uses));
            }
        }
    }
    hits
}

impl<'m> Window<'m> {
    fn judge(&self, uses: &Uses<'m>) -> Option<Hit> {
        // A call that failed has been undone, with all that its callee did.
        let failed = self.call.outcome.negated();
        let is_undone =
            |event: &Event| self.call.kind.is_low_level() && event.known.contains(&failed);
        let later = self.later().filter(|event| !is_undone(event));
        let later = later.filter_map(|event| Some((event, event.write()?)));
        let (releases, stale): (Vec<_>, Vec<_>) =
            later.partition(|(_, write)| self.releases_lock(write));
        if stale.is_empty() {
            return self.without_later_writes(!releases.is_empty());
        }
        let (locked, open): (Vec<_>, Vec<_>) =
            stale.into_iter().partition(|(_, write)| self.shuts(self.trace, self.event, write));
        let relied: Vec<_> = open
            .iter()
            .copied()
            .filter(|(event, write)| {
                !event.is_unlikely && self.relies_on(write) && !self.undoes(write)
            })
            .collect();
        if !relied.is_empty()
            && relied.iter().take(MAX_WRITES).all(|(_, write)| self.is_checked_again(write))
        {
            return Some(self.possible(
                "a state write follows an external call, but its check is made again in between",
                &relied,
            ));
        }
        let door = |writes: &[Later<'m>]| {
            writes
                .iter()
                .take(MAX_WRITES)
                .find_map(|&(event, write)| Some([event, self.other_door(uses, write)?]))
        };

        Some(if self.is_privileged(&events(&relied)) {
            // The callee needs no privilege to come back through another function.
            match door(&relied).or_else(|| door(&locked)) {
                Some(events) if self.reaches_a_stranger(&events) => {
                    self.exposed(SIDE_DOOR, &events)
                }
                None if open.is_empty() => self.behind_lock(uses, &locked),
                _ => self.possible(
                    "a state write follows an external call, in a function that needs privilege",
                    if open.is_empty() { &locked } else { &open },
                ),
            }
        } else if !relied.is_empty() {
            self.exposed(
                "an external call precedes the update of state that it relied on",
                &events(&relied),
            )
        } else if let Some(events) = door(&locked) {
            self.exposed(
                "the lock leaves open another function that uses state written after the call",
                &events,
            )
        } else if open.is_empty() {
            self.behind_lock(uses, &locked)
        } else if self.call.kind == CallKind::Raw
            && self.call.pays()
            && !self.has_settled()
            && !open.iter().all(|(_, write)| self.undoes(write))
        {
            self.exposed("ether is sent with all gas before state is updated", &events(&open))
        } else {
            self.possible("a state write follows an external call, which did not rely on it", &open)
        })
    }

    fn behind_lock(&self, uses: &Uses<'m>, locked: &[Later<'m>]) -> Hit {
        let is_lost = |(_, stale): &&Later| {
            let overwritten = |event: &Event| {
                event.write().is_some_and(|write| write.place.overlaps(&stale.place))
            };
            !stale.accumulates() && self.reachable(uses, stale).any(overwritten)
        };
        let is_crowded = |(_, stale): &Later| {
            stale
                .place
                .slot()
                .and_then(|slot| uses.get(slot))
                .is_some_and(|all| all.len() > MAX_USES)
        };
        match locked.iter().take(MAX_WRITES).find(is_lost) {
            Some(&lost) => self.possible(
                "the lock leaves open a function whose update is overwritten after the call",
                &[lost],
            ),
            None if locked.iter().take(MAX_WRITES).any(|(_, stale)| self.is_quoted(stale)) => {
                let reason =
                    "the lock leaves open a view that computes from state written after the call";
                self.hit(Hit::plausible(self.event, reason), &events(locked))
            }
            None if locked.len() > MAX_WRITES || locked.iter().any(is_crowded) => self
                .possible("a lock is held, but too much uses the state to check all of it", locked),
            None => Hit::refuted(self.event, LOCKED),
        }
    }

    /// Whether another contract can be misled by a view, such as a price, of half-updated state.
    fn is_quoted(&self, stale: &Write) -> bool {
        let views = self
            .model
            .traces
            .iter()
            .take(256)
            .filter(|trace| trace.read_only && trace.entry == Entry::Transaction);
        views.filter_map(|trace| Some((trace, trace.events.last()?))).any(|(trace, event)| {
            let What::Return(value) = &event.what else { return false };
            value.slot().is_none() && value.reads(&stale.place) && !self.shuts(trace, event, stale)
        })
    }

    fn without_later_writes(&self, is_locked: bool) -> Option<Hit> {
        if is_locked {
            return Some(Hit::refuted(
                self.event,
                "only a lock is written after the external call",
            ));
        }
        if self.call.kind == CallKind::Delegate {
            return Some(Hit::possible(
                self.event,
                "delegated code can call out and then write this contract's state",
            ));
        }
        if self.model.is_chosen(&self.call.target)
            && let Some(hit) = self.elsewhere()
        {
            return Some(hit);
        }
        let outermost = self.trace.loops(self.event).last()?;
        let next_round = self
            .trace
            .writes()
            .find(|(event, _)| self.trace.loops(event).any(|inner| inner == outermost));
        let (write, _) =
            next_round.filter(|(_, write)| !self.shuts(self.trace, self.event, write))?;
        Some(
            Hit::possible(
                self.event,
                "a loop writes state after the external call of its previous round",
            )
            .with(write),
        )
    }

    /// State is also what other contracts hold, and the contract's own balance.
    fn elsewhere(&self) -> Option<Hit> {
        let was_asked = |target: &Value| {
            let paid = self.call.payment().map(|(_, amount)| amount);
            let mut inputs = self.event.known.iter().chain(paid).flat_map(Value::nodes);
            inputs.any(|node| match node.term() {
                (Head::Outcome(_), [callee, about @ ..]) => {
                    callee == target && about.iter().any(Value::is_caller)
                }
                _ => false,
            })
        };
        let settles = |call: &Call| {
            call.yields_control
                && call.target != self.call.target
                && call.arguments.iter().any(Value::is_caller)
                && was_asked(&call.target)
        };
        if let Some(update) = self.later().take(64).find(|event| event.call().is_some_and(settles))
            && self.call.pays()
            && !self.is_privileged(&[])
        {
            let reason = "an external call precedes the update of another contract's state that it relied on";
            return Some(self.exposed(reason, &[update]));
        }
        let measures = |check: &Value| {
            check
                .compared()
                .any(|(now, before)| now.nodes().any(is_holding) && before.nodes().any(is_holding))
        };
        self.later().find_map(|event| {
            let reason = match &event.what {
                What::Call(call) if call.pays() || call.moves_tokens() => {
                    "funds move after a call to an account that callers choose"
                }
                What::Call(call) if event.is_effect() && call.target.slot().is_some() => {
                    "another contract is updated after a call to an account that callers choose"
                }
                What::Test { required: Some(check), .. } if measures(check) => {
                    "a balance is compared across a call to an account that callers choose"
                }
                _ => return None,
            };
            Some(Hit::possible(self.event, reason).with(event))
        })
    }

    /// A right that the caller uses up, such as a place on a list of claimants, is no privilege.
    fn is_privileged(&self, stale: &[&Event]) -> bool {
        let is_used_up = |write: &Write| write.place.is_callers_entry() && write.value.is_zero();
        self.model.access(self.trace, self.event) == Access::Privileged
            && !stale.iter().filter_map(|event| event.write()).any(is_used_up)
    }

    /// The events that can follow the call.
    fn later(&self) -> impl Iterator<Item = &'m Event> {
        let rest = self.trace.events[self.index..].iter();
        rest.filter(|event| event.after.binary_search(&self.index).is_ok())
    }

    fn exposed(&self, reason: &'static str, writes: &[&Event]) -> Hit {
        let hit = if self.trace.is_obscure {
            Hit::possible(
                self.event,
                "a state write follows an external call, unless code that was not followed holds a lock",
            )
        } else if self.calls_no_code() {
            Hit::possible(
                self.event,
                "a state write follows a call to the transaction's signer, which has code only if it delegates",
            )
        } else if self.reaches_a_stranger(writes) || self.pays_unknown_code(writes) {
            Hit::supported(self.event, Severity::High, reason)
        } else {
            Hit::plausible(
                self.event,
                "a state write follows a call to an address that callers cannot choose",
            )
        };
        self.hit(hit, writes)
    }

    fn possible(&self, reason: &'static str, writes: &[Later]) -> Hit {
        self.hit(Hit::possible(self.event, reason), &events(writes))
    }

    /// The bug is in the innermost function that leads to both the call and the write.
    fn hit(&self, hit: Hit, writes: &[&Event]) -> Hit {
        let write = writes.first().map_or(&[][..], |write| &write.via);
        let shared = self.event.via.iter().zip(write).take_while(|(a, b)| a == b).count();
        let line =
            self.event.via.get(shared.min(write.len().saturating_sub(1))).copied().or(hit.line);
        Hit { line, ..hit.with_all(writes.iter().copied()) }.at(line)
    }

    /// Whether control reaches an account that someone without privilege chose.
    fn reaches_a_stranger(&self, writes: &[&Event]) -> bool {
        let Call { target, arguments, .. } = self.call;
        let is_open = !self.is_privileged(writes);
        let is_stranger = |account: &Value| match is_open {
            true => self.model.is_chosen(account),
            false => account.places().any(|place| self.model.is_chosen(place)),
        };
        // Forwarded ether and a token's transfer hooks reach the recipient, whoever the callee is.
        let forwarded = arguments.iter().find(|argument| argument.is_caller() && self.call.pays());
        let is_owed = |recipient: &&Value| {
            let mut stale = writes.iter().filter_map(|event| event.write());
            stale.any(|write| {
                write.place.keys().any(|key| key == *recipient) && self.relies_on(write)
            })
        };
        let recipient = self.call.recipient().or(forwarded).filter(is_owed);
        !target.is_this() && [target].into_iter().chain(recipient).any(is_stranger)
    }

    /// A stored address may hold any code, and is paid what the caller is owed before that is noted.
    fn pays_unknown_code(&self, writes: &[&Event]) -> bool {
        let settles = |write: &Write| write.place.is_callers_entry() && self.relies_on(write);
        self.call.kind == CallKind::Raw
            && self.call.pays()
            && self.call.target.slot().is_some()
            && self
                .call
                .amount
                .as_ref()
                .is_some_and(|amount| !amount.sources().any(&[Source::Payment, Source::Balance]))
            && writes.iter().filter_map(|event| event.write()).any(settles)
    }

    fn relies_on(&self, write: &Write) -> bool {
        let Call { amount, arguments, target, .. } = self.call;
        let mut inputs = self.event.known.iter().chain(amount).chain(arguments).chain([target]);
        inputs.any(|input| input.reads(&write.place))
    }

    /// Whether what the call pays was struck off before it.
    fn has_settled(&self) -> bool {
        let mut owed = self.call.stored.iter().filter(|(place, _)| place.is_callers_entry());
        owed.any(|(place, left)| {
            self.call.amount.as_ref().is_some_and(|paid| match left.operands(Operator::Subtract) {
                Some((_, taken)) => taken == paid,
                None => left.is_zero() && paid.reads(place),
            })
        })
    }

    /// Whether the callee is the caller, who must be the account that signed the transaction.
    fn calls_no_code(&self) -> bool {
        let is_direct = |holds: &Value| {
            holds
                .operands(Operator::Equal)
                .is_some_and(|(a, b)| a.is_caller() && b.is_caller() && a != b)
        };
        self.call.target.is_caller() && self.trace.holding(self.event).any(is_direct)
    }

    /// Whether a write only undoes what was done before the call, as after a flash loan.
    fn undoes(&self, write: &Write) -> bool {
        let Some((_, amount)) = write.value.operands(Operator::Subtract) else {
            return write.value == write.place;
        };
        let lent = Value::binary(Operator::Add, write.place.clone(), amount.clone());
        self.call.stored.iter().any(|(place, held)| *place == write.place && held.mentions(&lent))
    }

    fn is_checked_again(&self, stale: &Write) -> bool {
        self.trace.events[self.index..].iter().any(|event| match &event.what {
            What::Test { required: Some(check), .. } => {
                // SafeMath repeats a check of the amount, which a smaller second withdrawal passes.
                check.ordered().is_none()
                    && check.reads(&stale.place)
                    && self.event.known.contains(check)
            }
            _ => false,
        })
    }

    fn releases_lock(&self, write: &Write) -> bool {
        let held = self.call.stored.iter().find(|(place, _)| *place == write.place);
        write.place.is_single()
            && write.value.sources().is_empty()
            && held.is_some_and(|(_, value)| value.sources().is_empty() && *value != write.value)
            && (self.shuts(self.trace, self.event, write) || !self.relies_on(write))
    }

    /// Whether what is stored by the time of the call keeps the callee from reaching `event`.
    fn shuts(&self, trace: &Trace, event: &Event, stale: &Write) -> bool {
        self.locks.shut(trace, event, &stale.place)
    }

    /// The events that concern the stale state, and that the callee can still reach.
    fn reachable(&self, uses: &Uses<'m>, stale: &Write) -> impl Iterator<Item = &'m Event> {
        let all =
            stale.place.slot().and_then(|slot| uses.get(slot)).into_iter().flatten().take(MAX_USES);
        all.filter(|(trace, event)| !self.shuts(trace, event, stale)).map(|(_, event)| *event)
    }

    /// One of those that the stale state misleads.
    fn other_door(&self, uses: &Uses<'m>, stale: &Write) -> Option<&'m Event> {
        self.reachable(uses, stale).find(|event| {
            let amount = event.call().and_then(|call| call.amount.as_ref());
            event
                .known
                .iter()
                .chain(amount)
                .chain(passed_on(event))
                .any(|input| input.reads(&stale.place))
        })
    }
}

/// What a write credits to one place out of the caller's own.
fn passed_on(event: &Event) -> Option<&Value> {
    let write = event.write()?;
    write.value.places().find(|place| place.is_callers_entry() && !write.place.is_callers_entry())
}

/// Whether it is the contract's own balance, of ether or of a token.
fn is_holding(value: &Value) -> bool {
    matches!(value.term(), (Head::Balance | Head::Outcome(_), [.., holder]) if holder.is_this())
}

fn events<'m>(writes: &[Later<'m>]) -> Vec<&'m Event> {
    writes.iter().map(|(event, _)| *event).collect()
}

fn uses(model: &Model) -> Uses<'_> {
    let mut uses = Uses::new();
    if !model.functions().flat_map(Trace::calls).any(|(_, call)| call.yields_control) {
        return uses;
    }
    for trace in model.traces.iter().filter(|trace| trace.entry == Entry::Transaction) {
        for event in trace
            .events
            .iter()
            .filter(|event| event.is_effect() && model.access(trace, event).is_open())
        {
            let own = event
                .write()
                .map(|write| &write.place)
                .or(event.call().and_then(|call| call.amount.as_ref()));
            for slot in event
                .known
                .iter()
                .chain(own)
                .chain(passed_on(event))
                .flat_map(Value::places)
                .filter_map(Value::slot)
            {
                let events = uses.entry(slot).or_default();
                if events.last().is_none_or(|(_, last)| !std::ptr::eq(*last, event)) {
                    events.push((trace, event));
                }
            }
        }
    }
    uses
}
