//! Denial of service (SWC-113, 128): a function can be made to fail for good, by running out of gas
//! or by one account refusing a call.
//!
//! - Supported: a loop or a deletion runs over storage that others can grow; the function reverts
//!   when one of many recipients, or an earlier caller, refuses a call; or it needs an exact balance.
//! - Possible: a loop has no fixed bound, the function depends on paying someone else, or anyone can
//!   switch it off.
//! - Refuted: every loop is bounded by a constant or by the caller's own input, and no one but the
//!   caller can make a call fail.

use std::collections::{HashMap, HashSet};

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{
            Access, Call, CallKind, Entry, Event, Head, Model, Source, Trace, Value, What, Write,
        },
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "denial_of_service",
    find,
    absent: "no loop runs over state that can grow, and no other account can make a call fail",
};

/// A constant limit past this many rounds may not fit in a block.
const MANY: f64 = 10_000.0;

/// For each place in storage, the checks of it without which some function reverts.
type Required<'m> = HashMap<&'m Value, HashSet<&'m Value>>;

fn find(model: &Model) -> Vec<Hit> {
    let checks =
        model.functions().flat_map(|trace| trace.ends.iter().flat_map(|known| known.iter()));
    let mut required = Required::new();
    for check in checks {
        for place in check.places() {
            required.entry(place).or_default().insert(check);
        }
    }
    let mut hits = Vec::new();
    for trace in model.functions() {
        for (index, event) in trace.events.iter().enumerate() {
            hits.extend(match &event.what {
                What::Loop { condition } => unbounded(model, trace, index, condition.as_ref()),
                What::Recur => {
                    Some(Hit::possible(event, "a function calls itself, with no fixed bound"))
                }
                What::Call(call) => refusal(model, trace, event, call),
                What::Write(write) => clearing(model, event, write)
                    .or_else(|| halting(model, trace, event, write, &required)),
                What::Test { required: Some(required), .. } => {
                    exact_balance(trace, event, required)
                }
                What::Copy(array) if trace.has_effects() => {
                    growth(model, &array.field(&"length".into())).map(|growth| {
                        Hit::possible(event, "an array that can grow is copied whole").with(growth)
                    })
                }
                What::Destroy(_) if model.access(trace, event) != Access::Privileged => {
                    Some(Hit::plausible(event, "the contract can be destroyed without privilege"))
                }
                _ => None,
            });
        }
    }
    hits
}

fn unbounded(model: &Model, trace: &Trace, index: usize, condition: Option<&Value>) -> Option<Hit> {
    let event = &trace.events[index];
    let limits = condition.map(|condition| condition.chain(Operator::And)).unwrap_or_default();
    let body = || trace.body(index);
    if let Some(limit) = limits.iter().find(|limit| is_fixed(model, limit)) {
        // The last event of a loop is its condition, tested again.
        if body().last().and_then(Event::condition).is_some_and(|again| stalls(again, condition)) {
            return Some(Hit::plausible(event, "a loop may go round without moving its counter"));
        }
        let is_counted = limit.sources().is_empty() && !has_number_over(limit, 255.0);
        let (inner, reason) = body().find_map(|inner| Some((inner, strain(inner, is_counted)?)))?;
        return Some(Hit::possible(event, reason).with(inner));
    }
    let looks_up = |inner: &Event| {
        let value = match &inner.what {
            What::Arithmetic(sum) => Some(&sum.result),
            _ => inner.condition(),
        };
        value.is_some_and(|value| value.places().any(Value::varies))
    };
    let is_costly = body().any(|inner| inner.is_effect() || looks_up(inner));
    let matters = trace.entry == Entry::Transaction
        && trace.has_effects()
        && !is_cut_short(trace, index, &limits);
    let counts = || limits.iter().flat_map(|limit| limit.places()).filter(|_| matters);
    if let Some(growth) =
        counts().filter(|count| others_grow(model, count)).find_map(|count| growth(model, count))
        && is_costly
        && !body().any(halves)
    {
        let reason =
            "a loop runs over storage that others can grow until no block has the gas for it";
        return Some(Hit::supported(event, Severity::Medium, reason).with(growth));
    }
    Some(match counts().find_map(|count| growth(model, count)) {
        Some(growth) if body().any(Event::is_effect) => {
            Hit::plausible(event, "a loop works through a list that has no cap").with(growth)
        }
        _ => Hit::possible(event, "a loop has no fixed bound"),
    })
}

/// Whether a loop watches its gas, is run in pages by its caller, or only runs on a short list.
fn is_cut_short(trace: &Trace, index: usize, limits: &[&Value]) -> bool {
    let is_short = |holds: &Value| {
        let bound = holds.ordered().or(holds.operands(Operator::Equal));
        bound.is_some_and(|(count, most)| {
            count.is_length()
                && most.as_number().is_some()
                && limits.iter().any(|limit| limit.mentions(count))
        })
    };
    let mut tested = trace.body(index).filter_map(Event::condition).flat_map(Value::compared);
    limits.iter().any(|limit| limit.sources().any(&[Source::Unknown, Source::Input]))
        || tested.any(|(side, _)| side.is(Source::Unknown))
        || trace.events[index].known.iter().any(is_short)
}

/// Whether a loop's limit is a constant, or the caller's own input.
fn is_fixed(model: &Model, limit: &Value) -> bool {
    use Source::{Balance, External, Payment, Timestamp, Unknown};
    limit.ordered().is_some()
        // Nothing unsigned is below zero.
        && !limit.operands(Operator::AtMost).is_some_and(|(least, _)| least.is_zero())
        && !has_number_over(limit, MANY)
        && !limit.sources().any(&[External, Unknown, Payment, Balance, Timestamp])
        && limit.places().all(|place| !model.contents(place).changes)
}

fn has_number_over(limit: &Value, most: f64) -> bool {
    limit.compared().any(|(side, _)| side.as_number() > Some(most))
}

/// Whether a loop's condition, after a round, can be what it was before.
fn stalls(again: &Value, before: Option<&Value>) -> bool {
    let is_start = |part: &Value| matches!(part.head(), Head::Varying(_));
    let is_unmoved =
        |side: &Value| *side.head() == Head::Either && side.term().1.iter().any(is_start);
    Some(again) == before || again.compared().any(|(side, _)| is_unmoved(side))
}

/// What can still go wrong in a loop with a fixed limit. It `is_counted` if that is a constant.
fn strain(event: &Event, is_counted: bool) -> Option<&'static str> {
    match &event.what {
        What::Write(write) if write.place.is_length() => Some("a loop appends to an array"),
        _ if is_counted => None,
        What::Test { required: Some(_), .. } => Some("one failing element reverts a whole loop"),
        What::Arithmetic(step)
            if step.bits < 32 && matches!(step.left.head(), Head::Varying(_)) =>
        {
            Some("a loop's counter may be too narrow to reach its limit")
        }
        _ => None,
    }
}

/// A binary search takes few rounds, however long the list.
fn halves(event: &Event) -> bool {
    let is_middle = |node: &Value| {
        node.operands(Operator::Divide)
            .is_some_and(|(span, two)| two.as_number() == Some(2.0) && span.varies())
    };
    event.condition().is_some_and(|condition| condition.nodes().any(is_middle))
}

/// An administrator's list, or the caller's own, is as long as they themselves make it.
fn others_grow(model: &Model, count: &Value) -> bool {
    let is_own = |(_, _, write): (_, _, &Write)| write.place.keys().any(Value::is_caller);
    let is_gift = |(trace, event, write): (_, _, &Write)| {
        write.accumulates()
            && write.place.keys().all(|key| key.is_input())
            && model.access(trace, event) == Access::Anyone
    };
    model.contents(count).grows.is_some_and(Access::is_open)
        && (!count.keys().any(Value::is_caller) || model.writes_to(count).any(is_gift))
        && !model.writes_to(count).all(is_own)
}

/// A write that adds to a length or a count, with no cap on it.
fn growth<'m>(model: &'m Model, place: &Value) -> Option<&'m Event> {
    model.contents(place).grows?;
    let mut growths = model.writes_to(place).filter(|(trace, event, write)| {
        let caps = |condition: &Value| {
            condition.ordered().is_some_and(|(count, most)| {
                count.places().any(|count| count.cell() == place.cell())
                    && most.as_number().is_some_and(|most| most <= 256.0)
            })
        };
        let counts = write
            .value
            .operands(Operator::Add)
            .is_some_and(|(_, step)| place.is_length() || step.as_number().is_some());
        write.accumulates() && counts && !trace.holding(event).any(caps)
    });
    growths.next().map(|(_, event, _)| event)
}

fn clearing(model: &Model, event: &Event, write: &Write) -> Option<Hit> {
    let length = match write.ty {
        Type::Array { dynamic: true, .. } => write.place.field(&"length".into()),
        _ if write.place.is_length() && write.value.is_zero() => write.place.clone(),
        _ => return None,
    };
    let (reason, growth) = (
        "an array that can grow is cleared in one go, at a cost for each element",
        growth(model, &length)?,
    );
    let is_open = others_grow(model, &length);
    Some(
        if is_open {
            Hit::supported(event, Severity::Medium, reason)
        } else {
            Hit::possible(event, reason)
        }
        .with(growth),
    )
}

/// Ether can be forced on a contract, by `selfdestruct` or as a block's reward.
fn exact_balance(trace: &Trace, event: &Event, required: &Value) -> Option<Hit> {
    let is_own =
        |node: &Value| matches!(node.term(), (Head::Balance, [holder]) if holder.is_this());
    let is_exact = |part: &Value| {
        part.operands(Operator::Equal).is_some_and(|(a, b)| {
            [(a, b), (b, a)].into_iter().any(|(held, due)| {
                let held = held.operands(Operator::Subtract).map_or(held, |(held, _)| held);
                is_own(held) && !due.nodes().any(is_own)
            })
        })
    };
    let reason = "the function needs an exact balance, which anyone can upset by forcing ether in";
    required.chain(Operator::And).into_iter().any(is_exact).then(|| {
        match trace.entry == Entry::Transaction && trace.has_effects() {
            true => Hit::supported(event, Severity::Medium, reason),
            false => Hit::possible(event, reason),
        }
    })
}

/// Anyone can set, for nothing, a switch that makes other functions revert.
fn halting(
    model: &Model,
    trace: &Trace,
    event: &Event,
    write: &Write,
    required: &Required,
) -> Option<Hit> {
    let stored = [(write.place.clone(), write.value.clone())];
    let is_free = write.place.is_single()
        && trace.holding(event).next().is_none()
        && model.access(trace, event) == Access::Anyone;
    let shuts = |check: &&Value| write.value.is_input() || check.fails_given(&stored);
    (is_free && required.get(&write.place)?.iter().any(shuts))
        .then(|| Hit::possible(event, "anyone can set a variable so that other functions revert"))
}

fn refusal(model: &Model, trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    if !(call.pays() || call.yields_control) {
        return None;
    }
    let is_stored = |account: &Value| account.slot().is_some() && !account.is_callers_entry();
    let is_strangers = |account: &Value| is_stored(account) && model.is_chosen(account);
    let target = &call.target;
    if let Some(round) = event.within.map(|index| &trace.events[index]) {
        let is_one_of_many = target.varies() || is_stored(target) && !target.is_single();
        let is_demanded = |(_, test): (_, &Value)| *test == call.outcome;
        let pays_tokens = call.recipient().is_some_and(|to| !to.is_caller() && to.varies())
            && trace.tests().any(is_demanded);
        // A batch of calls, each with its own data, is meant to stand or fall as one.
        let is_batch = (call.kind == CallKind::Raw || !is_stored(target))
            && call.arguments.iter().any(Value::varies);
        let can_refuse = is_one_of_many && !is_batch && (call.pays() || is_strangers(target));
        let hit = if pays_tokens || (can_refuse && trace.needs(call)) {
            let reason = "one recipient who refuses a call reverts the whole loop";
            Hit::supported(event, Severity::Medium, reason)
        } else {
            Hit::possible(event, "a loop makes external calls")
        };
        return Some(hit.with(round));
    }
    let is_open = model.access(trace, event).is_open();
    let reason = if !trace.needs(call) {
        (is_strangers(target) && call.yields_control && call.kind != CallKind::Delegate)
            .then_some("an account that another caller chose can use up all the gas")?
    } else if is_strangers(target) || call.recipient().is_some_and(is_strangers) {
        let replaces = |(_, write): &(_, &Write)| write.place == *target && write.value.is_caller();
        if let Some((write, _)) = trace.writes().find(replaces).filter(|_| call.pays() && is_open) {
            let reason = "an earlier caller who refuses a refund can never be replaced";
            return Some(Hit::supported(event, Severity::High, reason).with(write));
        }
        "the function reverts if an account that another caller chose refuses a call"
    } else {
        let is_shared =
            || trace.calls().take(64).any(|(_, other)| other.pays() && other.target != *target);
        (call.pays() && is_stored(target) && (is_open || is_shared())).then_some(
            "the function reverts for everyone if one stored account refuses a payment",
        )?
    };
    Some(Hit::possible(event, reason))
}
