//! Front-running, or transaction order dependence (SWC-114): whoever sees a pending transaction
//! gains by getting another in before it.
//!
//! - Supported: a payment is won by revealing a secret or by a move made in the clear; or its amount
//!   is a variable that another function sets; or ERC-20's `approve` overwrites an allowance.
//! - Possible: a transaction depends on state or a balance that another can change.
//! - Refuted: no transaction's outcome depends on another's.

use std::collections::HashSet;

use super::{Hit, Possible, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{Call, Event, Head, Model, Source, Trace, Value},
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "front_running",
    find,
    absent: "no transaction's outcome depends on what another account does first",
    possible: Possible::Dropped,
};

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in model.functions().filter(|trace| trace.has_effects()) {
        hits.extend(allowance_race(trace));
        for (event, call) in trace
            .calls()
            .filter(|(event, call)| call.pays() && model.access(trace, event).is_open())
            .take(64)
        {
            hits.extend(
                secret(trace, event, call)
                    .or_else(|| open_move(model, event))
                    .or_else(|| moving_price(model, trace, event, call)),
            );
        }
        hits.extend(shared_state(model, trace));
    }
    hits
}

fn allowance_race(trace: &Trace) -> Option<Hit> {
    let [(spender, Type::Address), (amount, Type::Integer { .. })] = trace.parameters.as_slice()
    else {
        return None;
    };
    let (event, write) =
        trace.writes().filter(|_| &*trace.name == "approve").find(|(_, write)| {
            write.value == *amount
                && write.place.is_callers_entry()
                && write.place.keys().any(|key| key == spender)
        })?;
    let resets_first = trace.tests().any(|(_, condition)| condition.mentions(&write.place));
    let reason = "approve overwrites an allowance, so a spender who gets in first can use both the old and the new";
    (!resets_first).then(|| Hit::supported(event, Severity::Low, reason).at(trace.line))
}

fn secret(trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    let is_answer = |node: &Value| {
        *node.head() == Head::Hash && node.sources().has(Source::Input) && !node.mentions_caller()
    };
    let reveals = |condition: &Value| {
        condition.operands(Operator::Equal).is_some_and(|(a, b)| is_answer(a) != is_answer(b))
    };
    // A thief cannot copy a commitment that was made earlier, under the caller's own address.
    let is_committed = |condition: &Value| {
        condition.places().any(|place| place.is_callers_entry())
            && condition.nodes().any(|node| *node.head() == Head::Hash && node.mentions_caller())
    };
    if !call.target.is_caller()
        || !event.known.iter().any(reveals)
        || event.known.iter().any(is_committed)
    {
        return None;
    }
    let (test, _) = trace.tests().find(|(_, condition)| condition.nodes().any(is_answer))?;
    Some(
        Hit::supported(
            test,
            Severity::High,
            "the secret that wins a payment is visible in the pending transaction",
        )
        .with(event),
    )
}

/// A caller's input settles a payment together with inputs that earlier callers have stored.
fn open_move(model: &Model, event: &Event) -> Option<Hit> {
    let draws = event
        .known
        .iter()
        .flat_map(Value::nodes)
        .filter(|node| node.operands(Operator::Remainder).is_some());
    let mut moves = draws.flat_map(Value::places).flat_map(|place| model.writes_to(place));
    let (trace, write, _) = moves.find(|(trace, event, write)| {
        matches!(write.value.head(), Head::Input { .. }) && model.access(trace, event).is_open()
    })?;
    Some(
        Hit::supported(
            write,
            Severity::High,
            "a move is stored in the clear, so the next player can pick one that wins",
        )
        .at(trace.line)
        .with(event),
    )
}

fn moving_price(model: &Model, trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    let amount = call.amount.as_ref().filter(|_| call.target.is_caller())?;
    let mut writes = amount
        .places()
        .filter(|place| matches!(place.head(), Head::Slot(_)))
        .flat_map(|place| model.writes_to(place));
    let (_, setter, _) = writes.find(|(other, _, write)| {
        !std::ptr::eq(*other, trace)
            && (write.value.is(Source::Payment) || matches!(write.value.head(), Head::Input { .. }))
    })?;
    Some(
        Hit::supported(
            event,
            Severity::Medium,
            "the amount paid is a variable that another transaction can set first",
        )
        .with(setter),
    )
}

fn shared_state(model: &Model, trace: &Trace) -> Vec<Hit> {
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    for event in &trace.events {
        let terms = event
            .call()
            .into_iter()
            .flat_map(|call| call.amount.iter().chain([&call.target]).chain(&call.arguments));
        let stored = event
            .write()
            .map(|write| &write.value)
            .filter(|_| event.write().is_some_and(|write| !write.accumulates()));
        for value in terms.chain(event.condition()).chain(stored) {
            if value.sources().any(&[Source::Balance, Source::External]) && seen.insert(None) {
                hits.push(Hit::possible(event, "the outcome depends on a balance or another contract, which others can change first"));
            }
            for place in value.places().filter(|place| seen.insert(place.cell())) {
                let mut rivals = model.writes_to(place).filter(|(_, _, write)| {
                    !(place.is_callers_entry() && write.place.keys().eq(place.keys()))
                });
                let reason =
                    "the outcome depends on state that another transaction can change first";
                hits.extend(
                    rivals.next().map(|(_, rival, _)| Hit::possible(event, reason).with(rival)),
                );
            }
        }
    }
    hits
}
