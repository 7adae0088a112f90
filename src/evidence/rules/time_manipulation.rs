//! Time manipulation (SWC-116): an outcome depends on the block's timestamp, which its producer
//! can shift.
//!
//! - Supported: the timestamp decides whether ether is paid, or how much; or it is used as chance.
//! - Possible: it only says when an account gets what is theirs anyway, decides another branch, is
//!   returned or is stored; or the block's number decides a branch.
//! - Refuted: it is never read, or only logged.

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::facts::{Access, Event, Model, Source, Trace, Value, What},
};

pub const RULE: Rule =
    Rule { name: "time_manipulation", find, absent: "nothing depends on the block's timestamp" };

const CLOCKS: [Source; 2] = [Source::Timestamp, Source::BlockNumber];

fn find(model: &Model) -> Vec<Hit> {
    let reads =
        |trace: &&Trace| CLOCKS.iter().any(|&clock| trace.observations(clock).next().is_some());
    let traces = model.traces.iter().filter(reads);
    traces
        .flat_map(|trace| trace.events.iter().filter_map(move |event| judge(model, trace, event)))
        .collect()
}

fn judge(model: &Model, trace: &Trace, event: &Event) -> Option<Hit> {
    let possible = |reason| Some(Hit::possible(event, reason));
    // As a key, too, it decides what is read or written.
    let involves = |value: &Value| value.globals().has(Source::Timestamp);
    match &event.what {
        _ if event.pays() && decides(trace, event) => Some(payment(model, trace, event)),
        What::Arithmetic(draw)
            if draw.is_reduction()
                && !draw.is_calendar()
                && is_timed(&draw.left)
                && !draw.left.sources().has(Source::Entropy) =>
        {
            let reason =
                "the timestamp is reduced to a range, so a shift of seconds changes the result";
            Some(
                Hit::supported(event, Severity::Medium, reason)
                    .with_all(trace.observations(Source::Timestamp)),
            )
        }
        What::Test { condition, .. } if involves(condition) => {
            possible("the timestamp decides a branch")
        }
        What::Test { condition, .. } if condition.sources().has(Source::BlockNumber) => {
            possible("the block's number stands in for the time")
        }
        What::Return(value) if involves(value) => possible("a result depends on the timestamp"),
        What::Write(write) if involves(&write.value) || involves(&write.place) => {
            possible("stored state depends on the timestamp")
        }
        What::Call(call) if call.arguments.iter().any(involves) => {
            possible("the timestamp is passed to another contract")
        }
        _ => None,
    }
}

fn is_timed(value: &Value) -> bool {
    value.sources().has(Source::Timestamp)
}

fn decides(trace: &Trace, payment: &Event) -> bool {
    let terms =
        payment.call().into_iter().flat_map(|call| call.amount.iter().chain(call.target.keys()));
    trace.holding(payment).chain(terms).any(is_timed)
}

/// Why nobody gains from a shift of seconds, if that is so.
fn harmless(model: &Model, trace: &Trace, event: &Event) -> Option<&'static str> {
    let call = event.call()?;
    let timed = || trace.tests().map(|(_, test)| test).filter(|test| is_timed(test));
    let all = |test: fn(&Value) -> bool| timed().next().is_some() && timed().all(test);
    let is_own_deadline = |test: &Value| {
        test.compared().any(|(now, deadline)| now.is(Source::Timestamp) && deadline.is_input())
    };
    let is_raced = call.target.keys().any(is_timed)
        || call.target.places().any(|place| model.is_chosen(place))
        || (call.target.is_caller() && model.access(trace, event) != Access::Privileged);
    // A date that moves, or that also ends a sale or an auction, concerns others too.
    let dates = timed()
        .flat_map(Value::nodes)
        .flat_map(Value::compared)
        .filter(|(now, _)| now.is(Source::Timestamp));
    let is_mere_wait = !trace.uses_payment()
        && dates.flat_map(|(_, date)| date.places()).all(|date| !model.contents(date).changes)
        && trace.writes().all(|(_, write)| write.accumulates());
    let is_relayed = call.target.sources().has(Source::Input)
        || call.amount.as_ref().is_some_and(|amount| amount.sources() == Source::Input.into());
    if all(is_own_deadline) {
        Some("the timestamp is only held against a deadline that the caller gives")
    } else if !is_raced && (is_mere_wait || is_relayed) {
        Some("the timestamp only decides when a named account is paid")
    } else {
        let is_own_lock = all(|test| test.places().any(Value::is_callers_entry));
        (is_own_lock && call.target.is_caller() && !call.amount.iter().any(is_timed))
            .then_some("the timestamp only decides when callers can take out their own funds")
    }
}

fn payment(model: &Model, trace: &Trace, event: &Event) -> Hit {
    let tests = || trace.tests().filter(|(_, condition)| is_timed(condition));
    if let Some(reason) = harmless(model, trace, event) {
        return Hit::possible(event, reason).with_all(tests().map(|(test, _)| test));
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
