//! Access control (SWC-105, 106, 112, 115, 118, 124): someone can do what only another should.
//!
//! - Supported: anyone can rewrite what a check on the caller relies on, replace a beneficiary, set
//!   a balance or a price, destroy the contract, run code of their choice in it, take its ether or
//!   tokens, or write anywhere in its storage; or `tx.origin` authorises a call.
//! - Possible: anyone can change something that is not their own, without paying or holding anything.
//! - Refuted: every effect needs privilege, is paid for, or is tied to the caller's own account.

use super::{Hit, Rule, tx_origin};
use crate::{
    domain::{Grade, Severity},
    evidence::{
        facts::{
            Access, Call, CallKind, Entry, Event, Gap, Head, Model, Role, Source, Trace, Trust,
            Value, What, Write,
        },
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "access_control",
    find,
    absent: "every effect needs privilege, is paid for, or is tied to the caller's own account",
};

/// An effect that needs no check on the caller.
struct Effect<'m> {
    model: &'m Model,
    trace: &'m Trace,
    event: &'m Event,
    access: Access,
    is_paid: bool,
    is_one_sided: bool,
    /// Whether it is all that its function does.
    is_alone: bool,
}

fn find(model: &Model) -> Vec<Hit> {
    let trust = Trust::of(model);
    let mut hits = tx_origin::find(model);
    hits.iter_mut().for_each(|hit| hit.stands = hit.grade == Grade::Supported);
    for trace in model
        .traces
        .iter()
        .filter(|trace| trace.entry == Entry::Transaction && trace.ends.is_some())
    {
        let (is_paid, is_one_sided) = (trace.uses_payment(), trace.is_one_sided());
        let effects = || {
            trace
                .events
                .iter()
                .filter(|event| event.is_effect() || event.gap().is_some_and(Gap::may_guard))
        };
        let is_alone = effects().count() == 1;
        for event in effects().filter(|event| event.is_effect()) {
            if !model.checks_caller(trace, event) {
                let access = model.access(trace, event);
                let effect =
                    Effect { model, trace, event, access, is_paid, is_one_sided, is_alone };
                hits.extend(effect.judge(&trust));
            } else if model.access(trace, event).is_open() && has_one_owner(model, trace, event) {
                hits.push(Hit::possible(
                    event,
                    "the check on the caller relies on an account that anyone can set",
                ));
            }
        }
    }
    hits
}

/// Whether a single variable names who may call, as opposed to a role or a record's owner.
fn has_one_owner(model: &Model, trace: &Trace, event: &Event) -> bool {
    model.checks(trace, event).flatten().any(|place| place.is_single())
}

impl Effect<'_> {
    fn judge(&self, trust: &Trust) -> Option<Hit> {
        match &self.event.what {
            What::Write(write) => self
                .takeover(trust, write)
                .or_else(|| self.resize(write))
                .or_else(|| self.meddling(write)),
            What::Call(call) if call.kind == CallKind::Delegate => Some(self.delegation(call)),
            What::Call(call) => match call.payment() {
                Some((to, amount)) => self.payout(call, to, amount),
                None => self.relay(call),
            },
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
                || condition
                    .nodes()
                    .any(|node| *node.head() == Head::Hash && !node.sources().is_empty())
                || (condition.operands(Operator::Equal).is_some()
                    && condition.sources().has(Input)
                    && condition.sources().has(State))
        };
        if self.access != Access::Anyone
            || self.trace.runs_once(self.event)
            || self.conditions().any(gates)
        {
            return Hit::plausible(
                self.event,
                "a privileged effect has conditions, but none that names who may call",
            )
            .at(self.trace.line);
        }
        self.supported(severity, reason)
    }

    /// What must hold for it to happen, other than its own success and checks that prove nothing.
    fn conditions(&self) -> impl Iterator<Item = &Value> {
        let outcome = self.event.call().map(|call| &call.outcome);
        let is_own = move |holds: &Value| outcome.is_some_and(|outcome| holds.mentions(outcome));
        self.trace
            .holding(self.event)
            .filter(move |holds| !is_own(holds) && !self.trace.is_hollow(holds))
    }

    fn supported(&self, severity: Severity, reason: &'static str) -> Hit {
        let hit = Hit::supported(self.event, severity, reason).at(self.trace.line);
        // The fault is the missing check, so it belongs to the function that anyone can call.
        Hit { line: self.event.via.first().copied(), ..hit }
    }

    fn takeover(&self, trust: &Trust, write: &Write) -> Option<Hit> {
        let applies = |role| match role {
            Role::Balance => self.is_gift(),
            Role::Setting => {
                self.is_alone && self.conditions().all(|holds| !holds.sources().has(Source::State))
            }
            _ => true,
        };
        let uses = trust.subverted_by(write).filter(|trusted| applies(trusted.role));
        let trusted = uses.min_by_key(|trusted| trusted.role == Role::Guard { weighty: false })?;
        let hit = match trusted.role {
            Role::Guard { weighty }
                if !write.place.is_single()
                    && (!weighty || (write.place.is_callers_entry() && write.ty != Type::Bool)) =>
            {
                Hit::possible(self.event, "anyone can join those whom a check on the caller admits")
            }
            Role::Guard { .. } => self.unless_gated(
                Severity::Critical,
                "anyone can rewrite the account or role that a check on the caller relies on",
            ),
            Role::Beneficiary if self.is_paid => return None,
            Role::Beneficiary => self.unless_gated(
                Severity::High,
                "anyone can replace an account that the contract pays or delegates to",
            ),
            Role::Setting => self.unless_gated(
                Severity::High,
                "anyone can set a price, an amount or a contract that other functions rely on",
            ),
            Role::Balance => self.unless_gated(
                Severity::Critical,
                "anyone can change a balance by any amount, and gives nothing for it",
            ),
        };
        Some(hit.with(trusted.event))
    }

    /// Whether nothing is asked in return, here or in another contract.
    fn is_gift(&self) -> bool {
        let leaves = |event: &Event| event.call().is_some() || event.gap().is_some();
        self.access == Access::Anyone && self.is_one_sided && !self.trace.events.iter().any(leaves)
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
        } else if is_input && write.place.is_single() && !write.accumulates() {
            Some(Hit::possible(
                self.event,
                "a variable of the whole contract can be set without privilege",
            ))
        } else if self.access == Access::Holder && self.is_unconsented(write) {
            Some(Hit::possible(
                self.event,
                "an account that the caller names is debited, and no check ties it to the caller",
            ))
        } else {
            self.if_unpaid("anyone can change state that is not their own")
        }
    }

    /// A debit of another's balance, with no allowance from them to the caller in sight.
    fn is_unconsented(&self, write: &Write) -> bool {
        let Some(owner) = named_account(&write.place).filter(|_| write.debits()) else {
            return false;
        };
        let is_reversed = |place: &Value| match Vec::from_iter(place.keys())[..] {
            [inner, outer] => inner == owner && outer.is_caller(),
            _ => false,
        };
        let consents = |value: &Value| {
            value.mentions(owner)
                && (value.mentions_caller() || value.sources().has(Source::Signer))
                && !value.places().any(is_reversed)
        };
        let written = self.trace.writes().take(64).map(|(_, write)| &write.place);
        !self.trace.holding(self.event).chain(written).any(consents)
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
        let forwards_anything =
            call.arguments.iter().any(|data| data.is(Source::Input)) && !call.target.is_this();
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

    fn relay(&self, call: &Call) -> Option<Hit> {
        let holds_tokens =
            || self.model.functions().flat_map(Trace::calls).any(|(_, call)| call.moves_tokens());
        if call.kind == CallKind::Raw
            && self.is_alone
            && call.target.is_input()
            && matches!(call.arguments.as_slice(), [data] if data.is_input())
            && !self.conditions().any(|holds| holds.sources().has(Source::State))
            && holds_tokens()
        {
            let reason = "anyone can make any call in the name of a contract that handles tokens";
            return Some(self.unless_gated(Severity::Critical, reason));
        }
        self.if_unpaid("anyone can make the contract call another")
    }

    fn payout(&self, call: &Call, to: &Value, amount: &Value) -> Option<Hit> {
        let by_anyone = || self.if_unpaid("anyone can make the contract pay");
        let to_caller = to.sources().any(&[Source::Sender, Source::Origin, Source::Input]);
        let from = call.transfer().and_then(|(from, ..)| from).filter(|from| !from.is_this());
        if !to_caller
            || self.is_paid
            || !self.access.is_open()
            || from.is_some_and(Value::is_caller)
        {
            return by_anyone();
        }
        let is_free = amount.is_input() && !self.conditions().any(|holds| limits(holds, amount));
        let is_inverted = |holds: &Value| {
            holds.ordered().is_some_and(|(held, asked)| asked == amount && held.is_callers_entry())
        };
        let is_all = match amount.term() {
            (Head::Outcome(_), [token, holder]) => *token == call.target && holder.is_this(),
            _ => amount.sources().has(Source::Balance) && !amount.sources().has(Source::State),
        };
        let is_unearned = match call.pays() {
            true => self.is_one_sided || self.trace.calls().count() == 1,
            false => self.is_alone,
        };
        let is_conditional = self.conditions().any(|holds| holds.sources().has(Source::State));
        let is_anothers =
            to.is_caller() && self.access == Access::Anyone && named_account(amount).is_some();
        if is_free && self.conditions().any(is_inverted) {
            Some(self.supported(Severity::Critical, "a caller can take more than they hold"))
        } else if (is_free || is_all) && is_unearned && !is_conditional {
            let reason = match from {
                Some(_) => "anyone can take the tokens that others have approved for the contract",
                None if call.pays() => "anyone can take the contract's ether",
                None => "anyone can take the contract's tokens",
            };
            Some(self.unless_gated(Severity::Critical, reason))
        } else if (is_free || is_all) && self.is_one_sided {
            let reason = "a caller chooses what they are paid, and nothing is taken from them";
            Some(Hit::possible(self.event, reason))
        } else if is_anothers && self.is_one_sided {
            let reason = "a caller is paid what another account is owed";
            Some(self.unless_gated(Severity::Critical, reason))
        } else if !amount.is_callers_entry() {
            by_anyone()
        } else {
            let reason =
                "a caller's balance is paid out and never lowered, so it can be taken again";
            self.is_alone.then(|| self.supported(Severity::Critical, reason))
        }
    }
}

/// The account whose entry a place is, if the caller names it.
fn named_account(place: &Value) -> Option<&Value> {
    match Vec::from_iter(place.keys())[..] {
        [key] if place.slot().is_some() && matches!(key.head(), Head::Input { bits: 160, .. }) => {
            Some(key)
        }
        _ => None,
    }
}

/// Whether a condition holds an amount to anything but the contract's own balance.
fn limits(condition: &Value, amount: &Value) -> bool {
    match condition.ordered() {
        Some((lesser, limit)) => lesser.mentions(amount) && !limit.sources().has(Source::Balance),
        None => {
            condition.mentions(amount)
                && condition.sources().any(&[Source::State, Source::External, Source::Signer])
        }
    }
}
