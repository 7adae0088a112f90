//! Access control (SWC-105, 106, 112, 115, 118, 124): someone can do what only another should.
//!
//! - Supported: anyone can rewrite what a check on the caller relies on, destroy the contract, run
//!   code of their choice in it, take its ether, or write anywhere in its storage; or `tx.origin`
//!   authorises a call.
//! - Possible: anyone can change something that is not their own, without paying or holding anything.
//! - Refuted: every effect needs privilege, is paid for, or is tied to the caller's own account.

use std::collections::{HashMap, HashSet};

use super::{Hit, Possible, Rule, tx_origin};
use crate::{
    domain::Severity,
    evidence::{
        facts::{
            Access, Call, CallKind, Entry, Event, Head, Model, Slot, Source, Trace, Value, What,
            Write,
        },
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "access_control",
    find,
    absent: "every effect needs privilege, is paid for, or is tied to the caller's own account",
    possible: Possible::Dropped,
};

/// A place in storage that a check on the caller relies on.
struct Guard<'m> {
    place: &'m Value,
    test: &'m Event,
    /// Whether it protects ether or state that belongs to no one account.
    weighty: bool,
}

type Guards<'m> = HashMap<&'m Slot, Vec<Guard<'m>>>;

/// An effect that needs no check on the caller.
struct Effect<'m> {
    model: &'m Model,
    trace: &'m Trace,
    event: &'m Event,
    access: Access,
    is_paid: bool,
}

fn find(model: &Model) -> Vec<Hit> {
    let guards = guards(model);
    let mut hits = tx_origin::find(model);
    for trace in model
        .traces
        .iter()
        .filter(|trace| trace.entry == Entry::Transaction && trace.ends.is_some())
    {
        let is_paid = trace.uses_payment();
        for event in trace.events.iter().filter(|event| event.is_effect()) {
            if !model.checks_caller(trace, event) {
                let effect =
                    Effect { model, trace, event, access: model.access(trace, event), is_paid };
                hits.extend(effect.judge(&guards));
            }
        }
    }
    hits
}

fn guards(model: &Model) -> Guards<'_> {
    let mut guards = Guards::new();
    for trace in model.functions() {
        let mut seen = HashSet::new();
        // A modifier that nothing uses still says what was meant to be protected.
        let is_idle = |event: &Event| trace.entry == Entry::Dormant && event.condition().is_some();
        for event in trace.events.iter().filter(|event| event.is_effect() || is_idle(event)) {
            let weighty = match &event.what {
                What::Write(write) => !write.place.is_callers_entry() && !write.accumulates(),
                What::Call(call) => call
                    .amount
                    .as_ref()
                    .is_some_and(|amount| !amount.places().any(Value::is_callers_entry)),
                _ => true,
            };
            let places =
                trace.holding(event).filter_map(|condition| model.authorities(condition)).flatten();
            for place in places.filter(|&place| seen.insert((place, weighty))) {
                if let (Some(slot), Some((test, _))) =
                    (place.slot(), trace.tests().find(|(_, condition)| condition.mentions(place)))
                {
                    guards.entry(slot).or_default().push(Guard { place, test, weighty });
                }
            }
        }
    }
    guards
}

impl Guard<'_> {
    fn is_seized_by(&self, write: &Write) -> bool {
        let is_account =
            |value: &Value| value.sources().any(&[Source::Sender, Source::Origin, Source::Input]);
        if self.place.is_callers_entry() {
            // An entry under two accounts, such as an operator's approval, is the first one's to give.
            let is_own_grant = write.place.keys().count() > 1 && write.place.is_callers_entry();
            self.weighty
                && !is_own_grant
                && !write.value.is_zero()
                && write.place.keys().any(is_account)
        } else {
            // Each record in a list or a mapping has an owner of its own.
            is_account(&write.value)
                && !self.place.keys().any(is_account)
                && (self.weighty || self.place.keys().next().is_none())
                && !matches!(self.place.head(), Head::Field(_) if self.place.keys().next().is_some())
        }
    }
}

impl Effect<'_> {
    fn judge(&self, guards: &Guards) -> Option<Hit> {
        match &self.event.what {
            What::Write(write) => self
                .takeover(guards, write)
                .or_else(|| self.resize(write))
                .or_else(|| self.meddling(write)),
            What::Call(call) if call.kind == CallKind::Delegate => Some(self.delegation(call)),
            What::Call(call) if call.pays() => self.payout(call),
            What::Call(_) => self.if_unpaid("anyone can make the contract call another"),
            _ => Some(self.unless_gated(Severity::Critical, "anyone can destroy the contract")),
        }
    }

    /// Supported, unless something other than the caller's identity stands in the way.
    fn unless_gated(&self, severity: Severity, reason: &'static str) -> Hit {
        use Source::*;
        let gates = |condition: &Value| {
            let is_token_sum =
                condition.compared().any(|(paid, least)| paid.is(Payment) && least.is_zero());
            (condition.sources().any(&[Payment, Timestamp, BlockNumber, Entropy, External, Signer])
                && !is_token_sum)
                || condition.nodes().any(|node| *node.head() == Head::Hash)
                || (condition.operands(Operator::Equal).is_some()
                    && condition.sources().has(Input)
                    && condition.sources().has(State))
        };
        if self.access != Access::Anyone
            || self.trace.runs_once(self.event)
            || self.trace.holding(self.event).any(gates)
        {
            return Hit::possible(
                self.event,
                "a privileged effect has conditions, but none that names who may call",
            )
            .at(self.trace.line);
        }
        self.supported(severity, reason)
    }

    fn supported(&self, severity: Severity, reason: &'static str) -> Hit {
        let hit = Hit::supported(self.event, severity, reason).at(self.trace.line);
        // The fault is the missing check, so it belongs to the function that anyone can call.
        Hit { line: self.event.via.first().copied(), ..hit }
    }

    fn takeover(&self, guards: &Guards, write: &Write) -> Option<Hit> {
        let mut guards = guards.get(write.place.slot()?)?.iter().take(64);
        let guard = guards
            .find(|guard| guard.place.cell() == write.place.cell() && guard.is_seized_by(write))?;
        let hit = if write.place.is_callers_entry() && write.ty != Type::Bool {
            Hit::possible(self.event, "anyone can join those whom a check on the caller admits")
        } else {
            self.unless_gated(
                Severity::Critical,
                "anyone can rewrite the account or role that a check on the caller relies on",
            )
        };
        Some(hit.with(guard.test))
    }

    /// Before 0.6 a length can be assigned, and an array as long as storage overlaps all of it.
    fn resize(&self, write: &Write) -> Option<Hit> {
        if !write.place.is_length() || !self.access.is_open() {
            return None;
        }
        let wraps = |event: &Event| match &event.what {
            What::Arithmetic(sum) => {
                sum.operator == Operator::Subtract && sum.result == write.value
            }
            _ => false,
        };
        let is_tested = self.event.known.iter().any(|condition| {
            condition.mentions(&write.place)
                && condition.operands(Operator::AtMost).is_none_or(|(least, _)| !least.is_zero())
        });
        let is_indexed = self
            .trace
            .writes()
            .any(|(_, other)| other.place.slot() == write.place.slot() && !other.place.is_length());
        let is_free = self.model.size(&write.value, &self.event.known).free;
        (is_free || (!is_tested && !is_indexed && self.trace.events.iter().any(wraps))).then(|| {
            let elements =
                self.trace.writes().filter(|(_, other)| other.place.slot() == write.place.slot());
            self.supported(
                Severity::Critical,
                "anyone can stretch an array over all of storage, and so write anywhere",
            )
            .with_all(elements.map(|(event, _)| event))
        })
    }

    fn meddling(&self, write: &Write) -> Option<Hit> {
        let is_input = write.value.sources().has(Source::Input);
        if write.place.is_callers_entry() && !write.accumulates() {
            None
        } else if is_input && matches!(write.place.head(), Head::Slot(_)) && !write.accumulates() {
            Some(Hit::possible(
                self.event,
                "a variable of the whole contract can be set without privilege",
            ))
        } else {
            self.if_unpaid("anyone can change state that is not their own")
        }
    }

    fn if_unpaid(&self, reason: &'static str) -> Option<Hit> {
        (self.access != Access::Holder && !self.is_paid).then(|| Hit::possible(self.event, reason))
    }

    fn delegation(&self, call: &Call) -> Hit {
        let is_vetted = self.trace.holding(self.event).any(|condition| {
            condition.mentions(&call.target)
                && !condition.mentions(&call.outcome)
                && condition.sources().any(&[Source::State, Source::External])
        });
        let forwards_anything = call.arguments.iter().any(|data| data.is(Source::Input))
            && *call.target.head() != Head::This;
        if !self.access.is_open() || is_vetted {
            Hit::possible(self.event, "another contract's code runs on this one's storage")
        } else if self.model.is_chosen(&call.target) {
            self.supported(
                Severity::Critical,
                "anyone can run code of their choice on this contract's storage",
            )
        } else if forwards_anything {
            self.supported(
                Severity::High,
                "anyone can run any function of another contract on this one's storage",
            )
        } else {
            Hit::possible(self.event, "another contract's code runs on this one's storage")
        }
    }

    fn payout(&self, call: &Call) -> Option<Hit> {
        let amount = call.amount.as_ref()?;
        let to_caller = call.target.sources().any(&[Source::Sender, Source::Origin, Source::Input]);
        if !to_caller || self.is_paid || !self.access.is_open() {
            return self.if_unpaid("anyone can make the contract pay");
        }
        let is_conditional =
            self.trace.holding(self.event).any(|condition| condition.sources().has(Source::State));
        let is_free = matches!(amount.head(), Head::Input { .. })
            && !self.trace.holding(self.event).any(|condition| match condition.ordered() {
                Some((lesser, limit)) => {
                    lesser.mentions(amount) && !limit.sources().has(Source::Balance)
                }
                None => {
                    condition.mentions(amount)
                        && condition.sources().any(&[
                            Source::State,
                            Source::External,
                            Source::Signer,
                        ])
                }
            });
        let is_inverted = || {
            self.trace.holding(self.event).any(|condition| {
                condition
                    .ordered()
                    .is_some_and(|(held, asked)| asked == amount && held.is_callers_entry())
            })
        };
        if is_free && is_inverted() {
            Some(self.supported(Severity::Critical, "a caller can take more ether than they hold"))
        } else if (is_free || amount.sources().has(Source::Balance)) && !is_conditional {
            Some(self.unless_gated(Severity::Critical, "anyone can take the contract's ether"))
        } else if amount.is_callers_entry()
            && amount.slot().is_some()
            && self.trace.writes().next().is_none()
        {
            Some(self.supported(
                Severity::Critical,
                "a caller's balance is paid out and never lowered, so it can be taken again",
            ))
        } else {
            self.if_unpaid("anyone can make the contract pay")
        }
    }
}
