//! The short address attack: a client sends an address that is a byte short, the call's data is
//! padded with zeros, and the amount after the address grows 256 times.
//!
//! - Supported: before 0.5, a function whose last parameters are an address and an amount credits
//!   that amount from the caller's balance, and does not check the length of `msg.data`.
//! - Possible: it takes an address and then a number, and has other effects.
//! - Refuted: from 0.5 the compiler rejects short data; or no function has that shape.

use super::{Hit, Rule};
use crate::{
    domain::{Grade, Severity},
    evidence::{
        facts::{Entry, Model, Source, Trace, Value},
        syntax::Type,
    },
};

pub const RULE: Rule = Rule {
    name: "short_addresses",
    find,
    absent: "no function with effects takes an address and then a number",
};

fn find(model: &Model) -> Vec<Hit> {
    let entries = model
        .traces
        .iter()
        .filter(|trace| trace.entry == Entry::Transaction && trace.has_effects());
    entries.filter_map(|trace| Some(judge(model, trace)?.at(trace.line))).collect()
}

fn judge(model: &Model, trace: &Trace) -> Option<Hit> {
    let address = trace.parameters.iter().position(|(_, ty)| *ty == Type::Address)?;
    trace.parameters[address..].iter().find(|(_, ty)| matches!(ty, Type::Integer { .. }))?;
    let hit = |grade, reason| Some(Hit::new(grade, Severity::Low, reason));
    if model.compiler.is_some_and(|oldest| oldest >= 5) {
        return hit(Grade::Refuted, "from 0.5 the compiler rejects call data that is too short");
    }
    let measures_data =
        |node: &Value| node.is_length() && node.term().1.iter().any(|data| data.is(Source::Input));
    if trace.tests().any(|(_, condition)| condition.nodes().any(measures_data)) {
        return hit(Grade::Refuted, "the length of the call's data is checked");
    }
    if let [.., (to, Type::Address), (amount, Type::Integer { .. })] = trace.parameters.as_slice() {
        let moves = || {
            trace.writes().filter(|(_, write)| write.accumulates() && write.value.mentions(amount))
        };
        let credit = moves().find(|(_, write)| write.place.keys().eq([to]));
        if let Some((credit, _)) =
            credit.filter(|_| moves().any(|(_, write)| write.place.is_callers_entry()))
        {
            let reason = "a transfer's amount follows an address, and the length of the call's data is not checked";
            return Some(
                Hit::new(Grade::Supported, Severity::Low, reason).at(trace.line).with(credit),
            );
        }
    }
    hit(
        Grade::Possible,
        "a number follows an address, and the length of the call's data is not checked",
    )
}
