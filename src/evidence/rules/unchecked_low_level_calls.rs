//! Unchecked return values (SWC-104): `send`, `call`, `delegatecall` and their like report failure
//! by returning false, and the contract goes on as if they had succeeded.
//!
//! - Supported: the result of one is never tested, stored or returned.
//! - Possible: it is only stored or returned, or is tested without undoing what was written; or
//!   the result of a token's transfer is dropped.
//! - Refuted: there is no such call, or every result is tested.

use std::collections::HashSet;

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::facts::{Call, CallKind, Event, Head, Model, Source, Trace, Value, What},
};

pub const RULE: Rule = Rule {
    name: "unchecked_low_level_calls",
    find,
    absent: "there is no low-level call whose failure could go unnoticed",
};

fn find(model: &Model) -> Vec<Hit> {
    model.traces.iter().flat_map(in_trace).collect()
}

fn in_trace(trace: &Trace) -> Vec<Hit> {
    if trace.calls().next().is_none() {
        return Vec::new();
    }
    let tested = outcomes(trace.tests().map(|(_, condition)| condition));
    let passed_on = outcomes(trace.events.iter().flat_map(|event| match &event.what {
        What::Return(value) => std::slice::from_ref(value),
        What::Write(write) => std::slice::from_ref(&write.value),
        What::Call(call) => &call.arguments,
        _ => &[],
    }));
    let hits = trace.events.iter().enumerate().filter_map(|(index, event)| {
        let call = event.call()?;
        let is_token =
            call.kind == CallKind::Function { returns_bool: true } && call.moves_tokens();
        Some(match (tested.contains(&index), passed_on.contains(&index)) {
            (false, false) if is_token => {
                Hit::plausible(event, "the result of a token transfer is dropped")
            }
            _ if !call.kind.is_low_level() => return None,
            _ if call.kind == CallKind::Unmade => Hit::supported(
                event,
                Severity::High,
                "the call is prepared but never made, so it fails silently",
            ),
            (true, _) if is_overwritten(trace, event, call) => Hit::supported(
                event,
                Severity::Medium,
                "a loop overwrites the result of a low-level call, and only the last is tested",
            ),
            (true, _) if is_optional(trace, event, call) => {
                Hit::plausible(event, "the result of a low-level call is tested on some paths only")
            }
            (true, _) if outlives_failure(trace, call) => Hit::plausible(
                event,
                "a failed call is noticed, but state that was changed regardless stays changed",
            ),
            (true, _) => Hit::refuted(event, "the result of every low-level call is tested"),
            (false, true) => Hit::plausible(
                event,
                "the result of a low-level call is passed on, but not tested here",
            ),
            (false, false) if trace.is_unparsed() => Hit::plausible(
                event,
                "no test of a low-level call's result was found in the code that was followed",
            ),
            (false, false) => Hit::supported(
                event,
                Severity::Medium,
                "the result of a low-level call is never tested",
            ),
        })
    });
    hits.collect()
}

/// The calls whose results these values hold.
fn outcomes<'v>(values: impl Iterator<Item = &'v Value>) -> HashSet<usize> {
    let outcome =
        |node: &Value| if let Head::Outcome(call) = node.head() { Some(*call) } else { None };
    values.flat_map(Value::nodes).filter_map(outcome).collect()
}

fn tests_of<'t>(trace: &'t Trace, call: &Call) -> impl Iterator<Item = (&'t Event, &'t Value)> {
    trace.tests().filter(|(_, condition)| condition.mentions(&call.outcome))
}

/// Whether each round of a loop puts its result in a variable that is only tested afterwards.
fn is_overwritten(trace: &Trace, event: &Event, call: &Call) -> bool {
    event.within.is_some_and(|round| {
        trace.overwritten.contains(&call.outcome)
            && tests_of(trace, call).all(|(test, _)| trace.loops(test).all(|outer| outer != round))
    })
}

/// Whether there is one test, on a branch that has nothing to do with the call.
fn is_optional(trace: &Trace, event: &Event, call: &Call) -> bool {
    let is_unrelated = |holds: &Value| {
        !event.known.contains(holds)
            && !holds.mentions(&call.outcome)
            && !trace.holding(event).any(|always| always == holds)
            && !holds.sources().any(&[Source::Unknown, Source::External])
    };
    let mut tests = tests_of(trace, call);
    let (Some((test, _)), None) = (tests.next(), tests.next()) else { return false };
    test.within == event.within && test.known.iter().any(is_unrelated)
}

fn outlives_failure(trace: &Trace, call: &Call) -> bool {
    let is_conditional =
        |event: &Event| event.known.iter().any(|condition| condition.mentions(&call.outcome));
    !trace.needs(call) && trace.writes().take(64).any(|(event, _)| !is_conditional(event))
}
