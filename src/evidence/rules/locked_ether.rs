//! Locked ether: a contract accepts ether and has no way to send it out.
//!
//! - Supported: a function is payable, and nothing pays, delegates or destroys the contract.
//! - Possible: the same, where a child contract or code that was not followed may add a way out.
//! - Refuted: nothing is payable, or there is a way out.

use super::{Hit, Rule};
use crate::{
    domain::{Grade, Severity},
    evidence::facts::{CallKind, Entry, Event, Model, Trace},
};

pub const RULE: Rule = Rule { name: "locked_ether", find, absent: "no function accepts ether" };

fn find(model: &Model) -> Vec<Hit> {
    let live = || {
        model.traces.iter().filter(|trace| trace.entry != Entry::Dormant && trace.ends.is_some())
    };
    // Before 0.4, which brought both the pragma and the keyword, every function accepts ether.
    let accepts =
        |trace: &&Trace| trace.payable || (model.compiler.is_none() && trace.uses_payment());
    let releases = |event: &&Event| {
        event.pays() || event.call().is_some_and(|call| call.kind == CallKind::Delegate)
    };
    let exit = live()
        .filter(|trace| trace.entry == Entry::Transaction)
        .flat_map(|trace| &trace.events)
        .find(releases);
    let is_whole =
        model.is_whole && live().flat_map(|trace| &trace.events).all(|event| event.gap().is_none());
    let hit = |trace: &Trace| {
        let hit = match exit {
            Some(_) => Hit::new(Grade::Refuted, Severity::Info, "ether can be sent out again"),
            None if is_whole => Hit::new(
                Grade::Supported,
                Severity::Medium,
                "the contract accepts ether, and nothing sends it out",
            ),
            None => Hit::new(
                Grade::Possible,
                Severity::Low,
                "the contract accepts ether, and nothing that was followed sends it out",
            ),
        };
        Hit { stands: exit.is_none(), ..hit }.at(trace.line.or(Some(model.line))).with_all(exit)
    };
    live().filter(accepts).map(hit).collect()
}
