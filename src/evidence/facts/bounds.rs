//! How large a number can be.

use super::{Head, Model, Source, Value};
use crate::evidence::syntax::Operator::{self, *};

/// All the ether that there is, in wei.
const ETHER: f64 = 90.0;
/// A time, a block's number, a length or a loop's counter.
const COUNT: f64 = 40.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    /// The base-two logarithm of its greatest value.
    pub bits: f64,
    /// Whether a caller can make it that large: no check has bounded the input that it comes from.
    pub free: bool,
}

impl Size {
    pub const UNKNOWN: Self = Self { bits: 256.0, free: false };

    fn of(bits: f64) -> Self {
        Self { bits, free: false }
    }

    pub fn max(self, other: Self) -> Self {
        Self { bits: self.bits.max(other.bits), free: self.free || other.free }
    }

    fn min(self, other: Self) -> Self {
        Self { bits: self.bits.min(other.bits), free: self.free && other.free }
    }
}

impl Model {
    /// The size of a value where the `known` conditions hold.
    pub fn size(&self, value: &Value, known: &[Value]) -> Size {
        let limits = known.iter().filter_map(|condition| match condition.ordered() {
            Some((lesser, limit)) => (lesser == value).then_some(limit),
            None => condition
                .operands(Equal)
                .and(condition.compared().find(|(one, _)| *one == value))
                .map(|(_, limit)| limit),
        });
        // A bound that the state sets is a bound, however the state came to be.
        let bound = |limit: &Value| {
            let size = self.size(limit, &[]);
            Size { free: size.free && limit.sources().has(Source::Input), ..size }
        };
        limits.map(bound).fold(self.own_size(value, known), Size::min)
    }

    fn own_size(&self, value: &Value, known: &[Value]) -> Size {
        let size = |part| self.size(part, known);
        match value.term() {
            _ if value.is_length() => Size::of(COUNT),
            _ if value.slot().is_some() => self.contents(value).size,
            (Head::Number(bits), _) => Size::of(f64::from_bits(*bits).abs().max(1.0).log2()),
            (Head::Bool(_) | Head::Symbol(_), _) => Size::of(8.0),
            (Head::Global(Source::Payment) | Head::Balance, _) => Size::of(ETHER),
            (Head::Global(Source::Timestamp | Source::BlockNumber), _) => Size::of(COUNT),
            (&Head::Input { bits, .. }, _) => Size { bits: bits.into(), free: true },
            (Head::Index | Head::Field(_), [base, ..]) => size(base),
            (Head::Varying(_), [start]) => size(start).max(Size::of(COUNT)),
            (Head::Either, [a, b]) => size(a).max(size(b)),
            (&Head::Binary(operator), [a, b]) => combine(operator, size(a), size(b), b.as_number()),
            _ => Size::UNKNOWN,
        }
    }
}

/// `constant` is the right operand's value, if it has one.
fn combine(operator: Operator, a: Size, b: Size, constant: Option<f64>) -> Size {
    let both = |bits: f64| Size { bits: bits.min(512.0), free: a.free || b.free };
    match operator {
        Add => both(a.bits.max(b.bits) + (1.0 + (-(a.bits - b.bits).abs()).exp2()).log2()),
        Multiply => both(a.bits + b.bits),
        Power => both(a.bits * b.bits.exp2()),
        ShiftLeft => both(a.bits + b.bits.exp2()),
        Divide if constant.is_some() => Size { bits: (a.bits - b.bits).max(0.0), ..a },
        ShiftRight => Size { bits: (a.bits - constant.unwrap_or(0.0)).max(0.0), ..a },
        Subtract | Divide => a,
        Remainder | Mask => a.min(b),
        Merge => a.max(b),
        _ => Size::of(1.0),
    }
}
