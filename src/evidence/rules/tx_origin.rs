//! Authorisation through `tx.origin` (SWC-115): any contract that the owner calls can act as the owner.
//!
//! - Supported: `tx.origin` is compared with a stored or fixed account, or looked up as a role.
//! - Possible: it is used in another way, such as against `msg.sender` to keep contracts out.
//! - Refuted: it is never read.

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::facts::{Model, Source, Value},
};

pub const RULE: Rule = Rule { name: "tx_origin", find, absent: "tx.origin is never read" };

pub(super) fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in &model.traces {
        let before = hits.len();
        hits.extend(trace.observations(Source::Origin).map(|event| {
            Hit::plausible(event, "tx.origin is read, but does not grant a privilege")
        }));
        if hits.len() == before {
            continue;
        }
        for (test, _) in trace.tests().filter(|(_, condition)| authorises(model, condition)) {
            let hit = Hit::supported(
                test,
                Severity::High,
                "tx.origin authorises the call, so any contract that its account calls can act for it",
            );
            hits.push(hit.with_all(trace.observations(Source::Origin)));
        }
    }
    hits
}

fn authorises(model: &Model, condition: &Value) -> bool {
    let admits = |part: &Value| {
        model.authorities(part).is_some() || model.authorities(&part.negated()).is_some()
    };
    let direct = |part: &Value| {
        // What was not followed may be `msg.sender` under another name.
        let sides = part.compared().filter(|(_, other)| !other.sources().has(Source::Unknown));
        let sides = sides.flat_map(|(side, _)| side.keys().chain([side]));
        sides.chain(part.keys()).any(|side| side.is(Source::Origin))
    };
    condition.nodes().any(|part| direct(part) && admits(part))
}
