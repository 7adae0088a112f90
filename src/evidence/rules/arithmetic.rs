//! Integer overflow and underflow (SWC-101): an operation wraps round and the contract goes on.
//!
//! - Supported: in a function with effects, an operation that the compiler does not check takes an
//!   input that nothing bounds, and its result is not checked either.
//! - Possible: an operation could wrap, but only on values that callers do not freely choose.
//! - Refuted: every operation is checked by the compiler, by a test, or by the size of its operands.

use std::collections::HashSet;

use super::{Hit, Rule};
use crate::{
    domain::Severity,
    evidence::{
        facts::{Arithmetic, Entry, Event, Head, Model, Source, Trace, Value, What},
        syntax::Operator::{self, *},
    },
};

pub const RULE: Rule = Rule {
    name: "arithmetic",
    find,
    absent: "there is no addition, subtraction or multiplication that could wrap round",
};

fn find(model: &Model) -> Vec<Hit> {
    let mut hits = Vec::new();
    for trace in &model.traces {
        let checks = Checks::of(trace);
        let matters = trace.entry == Entry::Transaction && !trace.read_only;
        for event in &trace.events {
            hits.extend(match &event.what {
                What::Arithmetic(sum) if !matches!(sum.operator, Remainder | Mask) => {
                    Some(judge(model, trace, &checks, event, sum, matters))
                }
                What::Narrow { value, bits } => {
                    narrowing(model, trace, &checks, event, value, *bits)
                }
                What::Unsign(value)
                    if !event.known.iter().any(|holds| holds.mentions(value))
                        && value.as_number().is_none() =>
                {
                    Some(Hit::possible(
                        event,
                        "a signed number is made unsigned with no test of its sign",
                    ))
                }
                _ => None,
            });
        }
    }
    hits
}

fn judge(
    model: &Model,
    trace: &Trace,
    checks: &Checks,
    event: &Event,
    sum: &Arithmetic,
    matters: bool,
) -> Hit {
    if sum.checked {
        return Hit::refuted(event, "from 0.8 the compiler reverts on overflow");
    }
    if let Some(test) = tested_once(trace, event, sum).filter(|_| matters && !checks.covers(sum)) {
        let reason = "a loop subtracts in every round what was checked only once";
        return Hit::supported(event, Severity::High, reason).with(test);
    }
    if fits(model, event, sum) || checks.covers(sum) {
        return Hit::refuted(event, "every operation is bounded or checked for overflow");
    }
    if !matters || !is_driven(model, checks, event, sum) {
        return Hit::possible(
            event,
            "an operation is unchecked, but no transaction's unbounded input drives it",
        );
    }
    let reason = match sum.operator {
        Subtract => "an amount is subtracted with no check that it is small enough",
        Add => "an unbounded input is added with no check for overflow",
        _ => "an unbounded value is multiplied with no check for overflow",
    };
    Hit::supported(event, Severity::High, reason)
}

/// The loop, where the only proof that a debit fits was made before it.
fn tested_once<'t>(trace: &'t Trace, event: &Event, sum: &Arithmetic) -> Option<&'t Event> {
    let Arithmetic { operator, left, right, result, .. } = sum;
    let (index, round) = event.within.map(|index| (index, &trace.events[index]))?;
    let is_proof = |holds: &&Value| holds.ordered() == Some((right, left));
    let is_debit = |later: &Event| {
        later.write().is_some_and(|write| write.place == *left && write.value == *result)
    };
    let is_repeated = |inner: &Event| match &inner.what {
        What::Test { condition, .. } | What::Loop { condition: Some(condition) } => {
            condition.mentions(left)
        }
        _ => false,
    };
    (*operator == Subtract
        && !left.varies()
        && round.known.iter().any(|holds| is_proof(&holds))
        && trace.body(index).any(is_debit)
        && !trace.body(index).chain([round]).any(is_repeated))
    .then_some(round)
}

fn fits(model: &Model, event: &Event, sum: &Arithmetic) -> bool {
    // An upper bound says nothing of how negative a number is.
    let known = if sum.signed { &[][..] } else { &event.known };
    let bits = |value| model.size(value, known).bits;
    let Arithmetic { left, right, result, .. } = sum;
    let meets_state = || result.places().any(|place| model.contents(place).changes);
    match sum.operator {
        Subtract if sum.signed => bits(left).max(bits(right)) < f64::from(sum.bits - 1),
        Subtract => {
            left.as_number() >= Some(f64::from(sum.bits).exp2() - 1.0)
                || is_at_most(right, left, &event.known)
        }
        // What the state can hold is only an estimate, too weak to clear an input that meets it.
        _ if result.sources().has(Source::Input) && meets_state() => false,
        _ => bits(result) <= f64::from(sum.bits) - 0.5 || counts_up_to_a_limit(sum, event),
    }
}

/// Whether a caller can make it wrap.
fn is_driven(model: &Model, checks: &Checks, event: &Event, sum: &Arithmetic) -> bool {
    let size = |value| model.size(value, &event.known);
    let is_input = |value: &Value| value.sources().has(Source::Input);
    let is_free = |value| is_input(value) && size(value).free && !checks.totalled.contains(value);
    let Arithmetic { left, right, result, .. } = sum;
    let mut sides = [(left, right), (right, left)].into_iter();
    match sum.operator {
        _ if result.sources().has(Source::Unknown) => false,
        Subtract => !sum.signed && is_free(right) || is_blind_debit(sum, event),
        _ if !checks.used.contains(result) => false,
        Add => sides.any(|(one, other)| {
            is_free(one) && size(one).bits >= f64::from(sum.bits) && other.as_number().is_none()
        }),
        Power => sides.any(|(one, _)| is_free(one)),
        // Bits are packed with shifts on purpose, so only a whole word that is stored as it is counts.
        ShiftLeft => is_free(left) && size(left).bits >= 256.0 && checks.stored.contains(result),
        // A price that an administrator sets is as unbounded as an input.
        _ => sides.any(|(one, other)| {
            is_free(one) || (one.slot().is_some() && size(one).free && is_input(other))
        }),
    }
}

/// An amount is taken from an account whose balance nothing has looked at.
fn is_blind_debit(sum: &Arithmetic, event: &Event) -> bool {
    let Arithmetic { left, right, .. } = sum;
    let is_amount = match right.as_number() {
        Some(amount) => amount > 1.0,
        None => right.sources().has(Source::Input) && !right.sources().has(Source::State),
    };
    let is_balance = *left.head() == Head::Index && left.slot().is_some() && !sum.signed;
    is_amount && is_balance && !event.known.iter().any(|condition| condition.mentions(left))
}

fn narrowing(
    model: &Model,
    trace: &Trace,
    checks: &Checks,
    event: &Event,
    value: &Value,
    bits: u16,
) -> Option<Hit> {
    let size = model.size(value, &event.known);
    let is_digest = value.nodes().any(|node| matches!(node.head(), Head::Hash | Head::BlockHash));
    let is_clock = value.sources().any(&[Source::Timestamp, Source::BlockNumber]) && bits >= 32;
    if size.bits <= f64::from(bits)
        || is_digest
        || is_clock
        || checks.pairs.contains(&(value, value))
    {
        return None;
    }
    let is_driven = trace.entry == Entry::Transaction
        && size.free
        && value.sources().has(Source::Input)
        && model.access(trace, event).is_open()
        && !trace.runs_once(event);
    Some(
        match trace
            .writes()
            .take(256)
            .find(|(_, write)| is_driven && write.value.chain(Add).contains(&value))
        {
            Some((write, _)) => Hit::supported(
                event,
                Severity::Medium,
                "an unbounded input is cut to a narrower type and stored",
            )
            .with(write),
            None => Hit::possible(event, "a conversion to a narrower type may drop high bits"),
        },
    )
}

/// `i + 1` where `i` is below something of its own type, or a step that a constant limit leaves room for.
fn counts_up_to_a_limit(sum: &Arithmetic, event: &Event) -> bool {
    let Some(step) = sum.right.as_number().filter(|_| sum.operator == Add) else { return false };
    event.known.iter().any(|condition| {
        let Some((_, limit)) = condition.ordered().filter(|(lesser, _)| **lesser == sum.left)
        else {
            return false;
        };
        let spare = f64::from(condition.operands(Less).is_some());
        match limit.as_number() {
            Some(limit) => limit - spare + step < f64::from(sum.bits).exp2(),
            None => sum.bits == 256 && step <= spare,
        }
    })
}

/// Whether `small <= large` follows from the form of the two, or from what is known.
fn is_at_most(small: &Value, large: &Value, known: &[Value]) -> bool {
    let proves = |condition: &Value| match (condition.ordered(), small.as_number()) {
        (Some((lesser, greater)), _) if is_part(small, lesser) && is_part(greater, large) => true,
        (Some((lesser, greater)), Some(1.0)) => {
            greater == large && condition.operands(Less).is_some() && lesser != large
        }
        (None, number) => {
            condition.compared().any(|(one, other)| match condition.operands(Equal) {
                Some(_) => one == small && other == large,
                None => number == Some(1.0) && one == large && other.is_zero(),
            })
        }
        _ => false,
    };
    let is_recent = small.as_number().is_some()
        && (large.is(Source::Timestamp) || large.is(Source::BlockNumber));
    is_recent || is_part(small, large) || known.iter().any(proves)
}

/// Whether `part` is `whole`, one of its addends, or a fraction of it.
fn is_part(part: &Value, whole: &Value) -> bool {
    if let (Some(part), Some(whole)) = (part.as_number(), whole.as_number()) {
        return part <= whole;
    }
    let is_fraction = part.operands(Divide).is_some_and(|(numerator, divisor)| {
        let scaled = numerator.operands(Multiply).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        numerator == whole
            || scaled.into_iter().any(|(base, factor)| {
                base == whole && factor.as_number().is_some() && is_part(factor, divisor)
            })
    });
    let is_rest = [Remainder, Subtract]
        .into_iter()
        .any(|operator| part.operands(operator).is_some_and(|(from, _)| from == whole));
    part.is_zero() || part == whole || is_fraction || is_rest || whole.chain(Add).contains(&part)
}

/// The comparisons that a trace makes, before or after an operation.
struct Checks<'t> {
    /// In both orders.
    pairs: HashSet<(&'t Value, &'t Value)>,
    /// `(a, b)` where it reverts unless `a` is at most `b`.
    required: HashSet<(&'t Value, &'t Value)>,
    /// The products that are divided again and compared.
    divided: HashSet<&'t Value>,
    /// `(a, b)` where `a` is compared with a constant less `b`, or a constant over `b`.
    headroom: HashSet<(Operator, &'t Value, &'t Value)>,
    /// What is added, with a check, to a grand total. That bounds every account's share of it.
    totalled: HashSet<&'t Value>,
    /// All that flows into a write, a payment or a condition.
    used: HashSet<&'t Value>,
    stored: HashSet<&'t Value>,
}

impl<'t> Checks<'t> {
    fn of(trace: &'t Trace) -> Self {
        let results = trace.events.iter().filter_map(|event| {
            if let What::Return(value) = &event.what { Some(value) } else { None }
        });
        let conditions = trace.tests().map(|(_, condition)| condition).chain(results);
        let pairs: HashSet<_> =
            conditions.flat_map(Value::nodes).flat_map(Value::compared).collect();
        let divided = pairs
            .iter()
            .filter_map(|(quotient, _)| quotient.operands(Divide))
            .map(|(product, _)| product)
            .collect();
        let headroom = pairs.iter().flat_map(|&(one, room)| {
            [(Subtract, Add), (Divide, Multiply)].into_iter().filter_map(
                move |(inverse, operator)| {
                    let (most, other) = room.operands(inverse)?;
                    (!most.sources().has(Source::Input)).then_some((operator, one, other))
                },
            )
        });
        let headroom = headroom.collect();
        let used = trace
            .events
            .iter()
            .filter_map(Event::decisive)
            .flat_map(|value| value.nodes_through(|node| node.slot().is_none()))
            .collect();
        let stored = trace.writes().flat_map(|(_, write)| write.value.chain(Add)).collect();
        let required = trace.events.iter().filter_map(|event| match &event.what {
            What::Test { required, .. } => required.as_ref()?.ordered(),
            _ => None,
        });
        let required = required.collect();
        let mut checks =
            Self { pairs, required, divided, headroom, totalled: HashSet::new(), used, stored };
        for event in &trace.events {
            if let What::Arithmetic(sum @ Arithmetic { operator: Add, .. }) = &event.what
                && matches!(sum.left.head(), Head::Slot(_))
                && (sum.checked || checks.covers(sum))
            {
                checks.totalled.insert(&sum.right);
            }
        }
        checks
    }

    fn covers(&self, sum: &Arithmetic) -> bool {
        let Arithmetic { operator, left, right, result, .. } = sum;
        let compares = |operand| self.pairs.contains(&(result, operand));
        let has_headroom = self.headroom.contains(&(*operator, left, right))
            || self.headroom.contains(&(*operator, right, left));
        match operator {
            Add => {
                let checks =
                    |operand| compares(operand) && !self.required.contains(&(result, operand));
                checks(left) || checks(right) || has_headroom
            }
            Subtract => compares(left),
            Multiply => self.divided.contains(result) || has_headroom,
            _ => false,
        }
    }
}
