//! Front-running, or transaction order dependence (SWC-114): whoever sees a pending transaction
//! gains by getting another in before it.
//!
//! - Supported: a prize is won by a secret or a move made in the clear, or by calling last; a payment's
//!   amount is a variable that another function sets; a swap has no floor; or ERC-20's `approve`
//!   overwrites an allowance.
//! - Possible: a transaction depends on state or a balance that another can change.
//! - Refuted: no transaction's outcome depends on another's.

use std::collections::HashSet;

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{Access, Call, Event, Head, Model, Source, Trace, Value, What},
        syntax::{Operator, Type},
    },
};

pub const RULE: Rule = Rule {
    name: "front_running",
    find,
    absent: "no transaction's outcome depends on what another account does first",
};

const BLIND: &str = "a swap accepts any return, so whoever trades around it takes the difference";
const REVEALED: &str = "the secret that wins is visible in the pending transaction";

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in model.functions().filter(|trace| trace.has_effects()) {
        hits.extend(allowance_race(trace));
        let effects = trace.events.iter().filter(|event| event.is_effect()).take(256);
        for event in effects {
            hits.extend(event.call().and_then(|call| {
                blind_swap(event, call).or_else(|| copied_claim(trace, event, call))
            }));
            if !model.access(trace, event).is_open() {
                continue;
            }
            let payment = event.call().filter(|call| call.pays());
            hits.extend(
                secret(trace, event)
                    .or_else(|| payment.and_then(|_| open_move(model, event)))
                    .or_else(|| moving_price(model, trace, event, payment?))
                    .or_else(|| last_comer(model, trace, event, payment?))
                    .or_else(|| slippage(model, trace, event, event.call()?))
                    .or_else(|| first_heir(event)),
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

/// A swap through the router interface that Uniswap's forks share, which accepts any return.
fn blind_swap(event: &Event, call: &Call) -> Option<Hit> {
    let least = match &*call.name {
        name if name.starts_with("swapExactETHFor") => call.arguments.first()?.clone(),
        name if name.starts_with("swapExactTokensFor") => call.arguments.get(1)?.clone(),
        "exactInput" | "exactInputSingle" => {
            call.arguments.first()?.field(&"amountOutMinimum".into())
        }
        _ => return None,
    };
    Some(match least.as_number() {
        Some(..=1.0) => Hit::supported(event, Severity::Medium, BLIND),
        _ => Hit::plausible(event, "a swap's price depends on the trades before it"),
    })
}

fn secret(trace: &Trace, event: &Event) -> Option<Hit> {
    let winner = match &event.what {
        What::Call(call) => call.payment()?.0,
        What::Destroy(heir) => heir,
        What::Write(write) if write.value.is_caller() && write.place.is_single() => &write.value,
        _ => return None,
    };
    let is_answer = |node: &Value| {
        *node.head() == Head::Hash
            && node.sources().has(Source::Input)
            && !node.mentions_caller()
            && !node.mentions(winner)
    };
    let reveals = |condition: &Value| {
        condition.operands(Operator::Equal).is_some_and(|(a, b)| is_answer(a) != is_answer(b))
    };
    // A thief cannot copy a commitment that was made earlier, under the caller's own address.
    let is_committed = |condition: &Value| {
        condition.places().any(|place| place.is_callers_entry())
            && condition.nodes().any(|node| *node.head() == Head::Hash && node.mentions_caller())
    };
    let mut owed =
        event.call().and_then(Call::payment).into_iter().flat_map(|(_, amount)| amount.keys());
    if winner.is_caller() && owed.any(is_answer) && !event.known.iter().any(Value::mentions_caller)
    {
        return Some(Hit::supported(event, Severity::High, REVEALED));
    }
    if !(winner.is_caller() || winner.is_input())
        || !event.known.iter().any(reveals)
        || event.known.iter().any(is_committed)
    {
        return None;
    }
    let (test, _) = trace.tests().find(|(_, condition)| condition.nodes().any(is_answer))?;
    Some(Hit::supported(test, Severity::High, REVEALED).with(event))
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
        write.value.is_input() && model.access(trace, event).is_open()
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
        !std::ptr::eq(*other, trace) && (write.value.is(Source::Payment) || write.value.is_input())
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

/// A pot goes to whoever last put their name down, which no higher bid has to earn.
fn last_comer(model: &Model, trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    let payee = Some(&call.target).filter(|payee| matches!(payee.head(), Head::Slot(_)))?;
    let (_, entry, _) = model.writes_to(payee).find(|(other, entry, write)| {
        let outbids = |holds: &Value| {
            holds
                .ordered()
                .is_some_and(|(best, _)| other.leaves.iter().any(|(place, _)| best.reads(place)))
                && holds.sources().has(Source::Payment)
        };
        !std::ptr::eq(*other, trace)
            && write.value.is_caller()
            && other.uses_payment()
            && model.access(other, entry) == Access::Anyone
            && !other.holding(entry).any(outbids)
    })?;
    let reason = "a payment goes to whoever called last, and anyone can get in just before it";
    Some(Hit::supported(event, Severity::Medium, reason).with(entry))
}

/// The caller trades at a price that others move, and sets no limit on it.
fn slippage(model: &Model, trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    let (to, amount) = call.payment()?;
    let is_limit = |holds: &Value| {
        holds.compared().any(|(limit, other)| {
            limit.is_input()
                && (other.mentions(amount) || amount.places().any(|price| price == other))
        })
    };
    // On a curve, the size of the trade stands in the divisor.
    let is_curve = |node: &Value| {
        node.operands(Operator::Divide).is_some_and(|(_, divisor)| {
            divisor.operands(Operator::Add).is_some()
                && divisor.sources().any(&[Source::Input, Source::Payment])
                && divisor.sources().any(&[Source::State, Source::External, Source::Balance])
        })
    };
    let is_charged = call.takes_from_caller();
    let is_set = |price: &Value| {
        price.is_single() && model.writes_to(price).any(|(_, _, write)| write.value.is_input())
    };
    if trace.holding(event).any(is_limit) {
        None
    } else if to.is_caller() && amount.nodes().any(is_curve) {
        Some(Hit::supported(event, Severity::Medium, BLIND))
    } else {
        (is_charged && amount.places().any(is_set)).then(|| {
            Hit::plausible(
                event,
                "the caller is charged a price that another transaction can raise first",
            )
        })
    }
}

/// What earns the caller a payment is in the call's data, and does not name them.
fn copied_claim(trace: &Trace, event: &Event, call: &Call) -> Option<Hit> {
    let is_proof = |holds: &Value| {
        holds.operands(Operator::Equal).is_some()
            && holds.sources().any(&[Source::Input, Source::Signer])
    };
    let names_caller =
        |event: &Event| matches!(&event.what, What::Hash(hash) if hash.mentions_caller());
    (call.payment()?.0.is_caller()
        && event.known.iter().any(is_proof)
        && !event.known.iter().any(Value::mentions_caller)
        && !trace.uses_payment()
        && !trace.events.iter().any(names_caller))
    .then(|| Hit::plausible(event, "whoever copies the call's data can claim the payment first"))
}

fn first_heir(event: &Event) -> Option<Hit> {
    let heir = event.heir()?;
    (heir.is_caller() || heir.is_input())
        .then(|| Hit::possible(event, "whoever destroys the contract first takes its balance"))
}

fn shared_state(model: &Model, trace: &Trace) -> Vec<Hit> {
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    for event in &trace.events {
        let terms = event
            .call()
            .into_iter()
            .flat_map(|call| call.amount.iter().chain([&call.target]).chain(&call.arguments));
        let written = event.write().map(|write| &write.value);
        for value in terms.chain(event.condition()).chain(written).chain(event.heir()) {
            if value.sources().any(&[Source::Balance, Source::External]) && seen.insert(None) {
                let reason =
                    "the outcome depends on a balance or a contract that others can change first";
                hits.push(Hit::possible(event, reason));
            }
            // Sums come out the same in any order.
            let is_summed =
                |place: &Value| event.write().is_some_and(|write| write.place == *place);
            for place in
                value.places().filter(|place| !is_summed(place) && seen.insert(place.cell()))
            {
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
