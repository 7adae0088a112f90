//! Denial of service (SWC-113, 128): a function can be made to fail for good, by running out of gas
//! or by one account refusing a call.
//!
//! - Supported: a loop or a deletion runs over storage that others can grow; or the function reverts
//!   when one of many recipients, or an earlier caller, refuses a payment.
//! - Possible: a loop has no fixed bound, or the function depends on paying someone else.
//! - Refuted: every loop is bounded by a constant or by the caller's own input, and no one but the
//!   caller can make a call fail.

use super::{Hit, Possible, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{Access, Call, Entry, Event, Head, Model, Source, Trace, Value, What, Write},
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "denial_of_service",
    find,
    absent: "no loop runs over state that can grow, and no other account can make a call fail",
    possible: Possible::Dropped,
};

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in model.functions() {
        for (index, event) in trace.events.iter().enumerate() {
            hits.extend(match &event.what {
                What::Loop { condition } => unbounded(model, trace, index, condition.as_ref()),
                What::Call(call) => refusal(model, trace, event, call),
                What::Write(write) => clearing(model, event, write),
                What::Destroy if model.access(trace, event) != Access::Privileged => {
                    Some(Hit::possible(event, "the contract can be destroyed without privilege"))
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
    let is_inside = |inner: &&Event| trace.loops(inner).any(|outer| outer == index);
    let body = || trace.events[index + 1..].iter().take_while(is_inside);
    if let Some(limit) = limits.iter().find(|limit| is_fixed(model, limit)) {
        let is_counted = limit.sources().is_empty();
        let (inner, reason) = body().find_map(|inner| Some((inner, strain(inner, is_counted)?)))?;
        return Some(Hit::possible(event, reason).with(inner));
    }
    let looks_up = |inner: &Event| inner.condition().is_some_and(|test| test.places().any(varies));
    let is_costly = body().any(|inner| inner.is_effect() || looks_up(inner));
    // A loop that watches its gas can stop in time.
    let watches_gas = limits.iter().any(|limit| limit.sources().has(Source::Unknown));
    let matters = trace.entry == Entry::Transaction && trace.has_effects();
    let mut places = limits.iter().flat_map(|limit| limit.places());
    Some(
        match places.find_map(|place| growth(model, place).filter(|_| others_grow(model, place))) {
            Some(growth) if matters && is_costly && !watches_gas && !body().any(halves) => {
                let reason = "a loop runs over storage that others can grow until no block has the gas for it";
                Hit::supported(event, Severity::Medium, reason).with(growth)
            }
            _ => Hit::possible(event, "a loop has no fixed bound"),
        },
    )
}

/// Whether a loop's limit is a constant, or the caller's own input.
fn is_fixed(model: &Model, limit: &Value) -> bool {
    use Source::{Balance, External, Payment, Timestamp, Unknown};
    limit.ordered().is_some()
        && !limit.sources().any(&[External, Unknown, Payment, Balance, Timestamp])
        && limit.places().all(|place| !model.contents(place).changes)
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

/// Whether it differs from one round of a loop to the next.
fn varies(value: &Value) -> bool {
    value.nodes().any(|node| matches!(node.head(), Head::Varying(_)))
}

/// A binary search takes few rounds, however long the list.
fn halves(event: &Event) -> bool {
    let is_middle = |node: &Value| {
        node.operands(Operator::Divide)
            .is_some_and(|(span, two)| two.as_number() == Some(2.0) && varies(span))
    };
    event.condition().is_some_and(|condition| condition.nodes().any(is_middle))
}

/// An administrator's list, or the caller's own, is as long as they themselves make it.
fn others_grow(model: &Model, count: &Value) -> bool {
    let is_own = |(_, _, write): (_, _, &Write)| write.place.keys().any(Value::is_caller);
    model.contents(count).grows.is_some_and(Access::is_open)
        && !count.keys().any(Value::is_caller)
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

fn refusal(model: &Model, trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    if !(call.pays() || call.yields_control) {
        return None;
    }

    let is_stored = call.target.slot().is_some() && !call.target.is_callers_entry();
    let is_strangers = is_stored && model.is_chosen(&call.target);
    if let Some(round) = event.within.map(|index| &trace.events[index]) {
        let is_one_of_many =
            varies(&call.target) || is_stored && call.target.keys().next().is_some();
        let is_demanded = |(_, test): (_, &Value)| *test == call.outcome;
        let pays_tokens = call.recipient().is_some_and(|to| !to.is_caller() && varies(to))
            && trace.tests().any(is_demanded);
        let hit = if pays_tokens || (call.pays() && is_one_of_many && trace.needs(call)) {
            Hit::supported(
                event,
                Severity::Medium,
                "one recipient who refuses a payment reverts the whole loop",
            )
        } else {
            Hit::possible(event, "a loop makes external calls")
        };
        return Some(hit.with(round));
    }
    if !is_strangers || !trace.needs(call) {
        return None;
    }
    let replaces =
        trace.writes().find(|(_, write)| write.place == call.target && write.value.is_caller());
    Some(match replaces.filter(|_| call.pays() && model.access(trace, event).is_open()) {
        Some((write, _)) => Hit::supported(
            event,
            Severity::High,
            "an earlier caller who refuses a refund can never be replaced",
        )
        .with(write),
        None => Hit::possible(
            event,
            "the function reverts if an account that another caller chose refuses a call",
        ),
    })
}
