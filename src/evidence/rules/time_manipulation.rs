//! Time manipulation (SWC-116): an outcome depends on the block's timestamp, which its producer
//! can shift.
//!
//! - Supported: the timestamp decides whether ether is paid, or how much; or it is used as chance.
//! - Possible: it decides another branch, is returned, or is stored and later relied on.
//! - Refuted: it is never read, or only logged or recorded.

use std::collections::HashSet;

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
    possible: Possible::Kept,
};

fn find(model: &Model) -> Vec<Hit> {
    let conditions = model.traces.iter().flat_map(Trace::tests).map(|(_, condition)| condition);
    let tested: HashSet<_> = conditions.flat_map(Value::places).filter_map(Value::cell).collect();
    let mut hits = Vec::new();
    for trace in
        model.traces.iter().filter(|trace| trace.observations(Source::Timestamp).next().is_some())
    {
        for event in &trace.events {
            let possible = |reason| Some(Hit::possible(event, reason));
            hits.extend(match &event.what {
                _ if event.pays() && decides(trace, event) => Some(payment(model, trace, event)),
                What::Arithmetic(draw) if draw.operator == Operator::Remainder && is_timed(&draw.left) => {
                    let hit = Hit::supported(event, Severity::Medium, "the timestamp is reduced to a range, so a shift of seconds changes the result");
                    Some(hit.with_all(trace.observations(Source::Timestamp)))
                }
                What::Test { condition, .. } if is_timed(condition) => possible("the timestamp decides a branch, though no payment"),
                What::Return(value) if is_timed(value) => possible("a result depends on the timestamp"),
                What::Write(write) if is_timed(&write.value) => {
                    let is_record = write.value.is(Source::Timestamp) && write.place.cell().is_some_and(|cell| !tested.contains(&cell));
                    if is_record { Some(Hit::refuted(event, "the timestamp is only recorded")) } else { possible("stored state depends on the timestamp") }
                }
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
