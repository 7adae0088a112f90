//! Operators on values, which fold constants and keep conditions in one form.

use super::value::{Head, Value};
use crate::evidence::syntax::Operator::{self, *};

impl Value {
    pub fn binary(operator: Operator, left: Value, right: Value) -> Self {
        if let (Some(a), Some(b)) = (left.as_number(), right.as_number())
            && let Some(folded) = fold(operator, a, b)
        {
            return folded;
        }
        match (operator, left.head(), right.head()) {
            (Add | Subtract, ..) if right.as_number() == Some(0.0) => left,
            (Greater, ..) => Self::binary(Less, right, left),
            (AtLeast, ..) => Self::binary(AtMost, right, left),
            (Equal | Unequal, Head::Symbol(a), Head::Symbol(b)) => {
                Head::Bool((a == b) == (operator == Equal)).into()
            }
            (Equal | Unequal, _, &Head::Bool(truth)) => {
                if truth == (operator == Equal) {
                    left
                } else {
                    left.negated()
                }
            }
            (And | Or, _, &Head::Bool(truth)) => {
                if truth == (operator == And) {
                    left
                } else {
                    right
                }
            }
            (Equal | Unequal | And | Or, Head::Bool(_), _) => Self::binary(operator, right, left),
            _ => Self::new(Head::Binary(operator), vec![left, right]),
        }
    }

    pub fn negated(&self) -> Self {
        let joined = |operator, a: &Value, b: &Value| Self::binary(operator, a.clone(), b.clone());
        match self.term() {
            (Head::Bool(truth), _) => Head::Bool(!truth).into(),
            (Head::Not, [inner]) => inner.clone(),
            (Head::Binary(Equal), [a, b]) => joined(Unequal, a, b),
            (Head::Binary(Unequal), [a, b]) => joined(Equal, a, b),
            (Head::Binary(Less), [a, b]) => joined(AtMost, b, a),
            (Head::Binary(AtMost), [a, b]) => joined(Less, b, a),
            (Head::Binary(And), [a, b]) => Self::binary(Or, a.negated(), b.negated()),
            (Head::Binary(Or), [a, b]) => Self::binary(And, a.negated(), b.negated()),
            _ => Self::new(Head::Not, vec![self.clone()]),
        }
    }

    pub fn either(a: Value, b: Value) -> Self {
        if a == b { a } else { Self::new(Head::Either, vec![a, b]) }
    }

    /// The parts of `a + b + c` or `a && b && c`; for anything else, itself.
    pub fn chain(&self, operator: Operator) -> Vec<&Value> {
        match self.operands(operator) {
            Some((a, b)) => [a.chain(operator), b.chain(operator)].concat(),
            None => vec![self],
        }
    }

    /// Its two sides, the lesser first, if it is `<` or `<=`.
    pub fn ordered(&self) -> Option<(&Value, &Value)> {
        self.operands(Less).or_else(|| self.operands(AtMost))
    }

    /// Its two sides in both orders, if it is any comparison.
    pub fn compared(&self) -> impl Iterator<Item = (&Value, &Value)> {
        let sides =
            self.ordered().or_else(|| self.operands(Equal)).or_else(|| self.operands(Unequal));
        sides.into_iter().flat_map(|(a, b)| [(a, b), (b, a)])
    }

    /// Whether it is false once each place holds the value beside it.
    pub fn fails_given(&self, stored: &[(Value, Value)]) -> bool {
        *self.given(stored).head() == Head::Bool(false)
    }

    fn given(&self, stored: &[(Value, Value)]) -> Value {
        if let Some((_, value)) = stored.iter().find(|(place, _)| place == self) {
            return value.clone();
        }
        match self.term() {
            (Head::Not, [inner]) => inner.given(stored).negated(),
            (Head::Binary(operator), [a, b]) => {
                Self::binary(*operator, a.given(stored), b.given(stored))
            }
            _ => self.clone(),
        }
    }
}

fn fold(operator: Operator, a: f64, b: f64) -> Option<Value> {
    // Larger numbers, such as addresses, are rounded here, so they may only seem equal.
    let exact = a.abs().max(b.abs()) < 2f64.powi(53);
    let truth = |truth: bool| (exact || a != b).then(|| Head::Bool(truth).into());
    Some(Value::number(match operator {
        Equal => return truth(a == b),
        Unequal => return truth(a != b),
        Less => return truth(a < b),
        AtMost => return truth(a <= b),
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide if b != 0.0 => (a / b).trunc(),
        Power => a.powf(b),
        ShiftLeft => a * b.exp2(),
        _ => return None,
    }))
}
