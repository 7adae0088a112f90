//! Time manipulation (SWC-116): an outcome depends on the block's timestamp, which its producer
//! can shift.
//!
//! - Supported: the timestamp decides whether ether is paid, or how much; or it is used as chance.
//! - Possible: it decides another branch, is returned, or is stored and later relied on.
//! - Refuted: it is never read, or only logged or recorded.

use super::{Hit, Possible, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{Event, Model, Source, Trace, Value, What},
        syntax::Operator,
    },
};

pub const RULE: Rule = Rule {
    name: "time_manipulation",
    find,
    absent: "nothing depends on the block's timestamp",
    possible: Possible::Dropped,
};

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in
        model.traces.iter().filter(|trace| trace.observations(Source::Timestamp).next().is_some())
    {
        for event in &trace.events {
            let possible = |reason| Some(Hit::possible(event, reason));
            hits.extend(match &event.what {
                _ if event.pays() && decides(trace, event) => Some(payment(model, trace, event)),
                What::Arithmetic(draw) if draw.operator == Operator::Remainder && is_timed(&draw.left) && !draw.left.sources().has(Source::Entropy) => {
                    let hit = Hit::supported(event, Severity::Medium, "the timestamp is reduced to a range, so a shift of seconds changes the result");
                    Some(hit.with_all(trace.observations(Source::Timestamp)))
                }
                What::Test { condition, .. } if is_timed(condition) => possible("the timestamp decides a branch"),
                What::Return(value) if is_timed(value) => possible("a result depends on the timestamp"),
                What::Write(write) if is_timed(&write.value) => possible("stored state depends on the timestamp"),
What::Call(call) if call.arguments.iter().any(is_timed) => possible("the timestamp is passed to another contract"),
                _ => None,
            });
        }
    }
    hits
}

fn is_timed(value: &Value) -> bool {
    value.sources().has(Source::Timestamp)
}

fn decides(trace: &Trace, payment: &Event) -> bool {
    let terms =
        payment.call().into_iter().flat_map(|call| call.amount.iter().chain(call.target.keys()));
    trace.holding(payment).chain(terms).any(is_timed)
}

fn payment(model: &Model, trace: &Trace, event: &Event) -> Hit {
    let tests = || trace.tests().filter(|(_, condition)| is_timed(condition));
    // Nobody gains from a few seconds on a lock that holds only their own funds.
    let is_own_lock = |(_, test): (_, &Value)| test.places().any(Value::is_callers_entry);
    if tests().next().is_some()
        && tests().all(is_own_lock)
        && event
            .call()
            .is_some_and(|call| call.target.is_caller() && !call.amount.iter().any(is_timed))
    {
        return Hit::possible(
            event,
            "the timestamp only decides when callers can take out their own funds",
        )
        .with_all(tests().map(|(test, _)| test));
    }
    let compared = tests().flat_map(|(_, condition)| condition.places()).take(12);
    let stamps = compared
        .flat_map(|place| model.writes_to(place))
        .filter(|(_, _, write)| is_timed(&write.value));
    let reason = "the timestamp, which a block's producer can shift, decides a payment";
    let hit = Hit::supported(tests().next().map_or(event, |(test, _)| test), Severity::Low, reason);
    hit.with(event)
        .with_all(trace.observations(Source::Timestamp))
        .with_all(stamps.map(|(_, stamp, _)| stamp))
}
