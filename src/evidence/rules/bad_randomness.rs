//! Bad randomness (SWC-120): chance is drawn from values of the chain, which miners choose and any
//! contract can read.
//!
//! - Supported: a block's hash, difficulty or coinbase decides or is stored; or its time or number is
//!   reduced to a range, or hashed and then compared.
//! - Possible: such a value is only returned or hashed; or a hash of stored values is reduced to a
//!   range; or a function that pays reads the block's number.
//! - Refuted: none of these happens.

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::facts::{Arithmetic, Entry, Event, Head, Model, Source, Trace, Value, What},
};

pub const RULE: Rule = Rule {
    name: "bad_randomness",
    find,
    absent: "no value of the block is hashed, reduced to a range or used as chance",
};

const CLOCK: [Source; 2] = [Source::Timestamp, Source::BlockNumber];
const DRAWN: &str =
    "a number is drawn from values of the block, which miners choose and contracts can read";

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in &model.traces {
        let observed = |source| trace.observations(source);
        let reads = || observed(Source::Entropy).chain(CLOCK.into_iter().flat_map(observed));
        let found = trace.events.iter().filter_map(|event| judge(model, trace, event));
        hits.extend(found.take(64).map(|hit| hit.with_all(reads())));
    }
    hits
}

fn judge(model: &Model, trace: &Trace, event: &Event) -> Option<Hit> {
    let supported = |reason| Some(Hit::supported(event, Severity::High, reason));
    let is_entropy = |value: &Value| value.sources().has(Source::Entropy);
    match &event.what {
        What::Arithmetic(draw) if draw.is_reduction() => draw_in_range(model, event, draw),
        What::Narrow { value, bits: ..=16 }
            if *value.head() == Head::Hash && value.sources().any(&CLOCK) =>
        {
            supported(DRAWN)
        }
        What::Test { condition, .. }
            if trace.entry != Entry::Dormant && decides_by_chance(model, condition) =>
        {
            supported("a value that miners choose and contracts can read decides a branch")
        }
        What::Write(write) if is_entropy(&write.value) => supported(
            "a value that miners choose and anyone can read is stored as a seed or a result",
        ),
        What::Observe(Source::Entropy) => {
            Some(Hit::plausible(event, "a block's hash, difficulty or coinbase is read"))
        }
        What::Hash(hash) if hash.sources().any(&CLOCK) => {
            Some(Hit::plausible(event, "the block's time or number is hashed"))
        }
        What::Observe(Source::BlockNumber) if trace.events.iter().any(Event::pays) => {
            Some(Hit::possible(event, "a function that pays reads the block's number"))
        }
        _ => None,
    }
}

fn draw_in_range(model: &Model, event: &Event, draw: &Arithmetic) -> Option<Hit> {
    let sources = model.sources(&draw.left);
    let is_hashed = draw.left.nodes().any(|node| *node.head() == Head::Hash);
    if sources.has(Source::Entropy)
        || (sources.any(&CLOCK)
            && (is_hashed || (!draw.is_calendar() && draw.left.sources().any(&CLOCK))))
    {
        Some(Hit::supported(event, Severity::High, DRAWN))
    } else if draw.left.is(Source::Unknown)
        || draw.left.is_caller()
        || *draw.left.head() == Head::Balance
    {
        Some(Hit::plausible(event, "gas, a balance or an address is reduced to a range"))
    } else {
        (is_hashed || sources.any(&CLOCK))
            .then(|| Hit::plausible(event, "a hash or a time is reduced to a range"))
    }
}

fn decides_by_chance(model: &Model, condition: &Value) -> bool {
    let is_chance = |node: &Value| match node.head() {
        Head::BlockHash => true,
        Head::Hash => node.sources().any(&CLOCK) || model.sources(node).has(Source::Entropy),
        _ => false,
    };
    // Against zero, it only asks whether the hash is still available.
    let sides = condition.nodes().flat_map(Value::compared).filter(|(_, other)| !other.is_zero());
    let is_threshold = |(side, other): (&Value, &Value)| {
        side.is(Source::Entropy) && other.as_number() > Some(2f64.powi(160))
    };
    condition.compared().any(is_threshold)
        || sides
            .flat_map(|(side, _)| side.nodes_through(|node| node.slot().is_none()))
            .any(is_chance)
}
