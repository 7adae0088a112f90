//! What is known at one point of a function, and how branches meet again.

use std::{collections::BTreeMap, rc::Rc};

use crate::evidence::{
    facts::{
        Known,
        value::{Head, Value},
    },
    syntax::{Name, Operator, Type},
};

/// Conditions and stored values past these many are forgotten, which only loses precision.
const MAX_REMEMBERED: usize = 96;

#[derive(Clone, Debug)]
pub struct Typed {
    pub value: Value,
    pub ty: Type,
    /// Whether it names a place in storage, so that assigning through it writes state.
    pub in_storage: bool,
}

impl Typed {
    pub fn new(value: impl Into<Value>, ty: Type) -> Self {
        Self { value: value.into(), ty, in_storage: false }
    }
}

pub type Locals = BTreeMap<Name, Typed>;

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// Whether it has reverted, returned or jumped.
    pub ended: bool,
    /// Whether it seems unable to run. Values are too rough to be sure, so it is still followed.
    pub is_unlikely: bool,
    pub locals: Locals,
    pub known: Known,
    /// Places in storage, with what this transaction has put there.
    pub stored: Vec<(Value, Value)>,
    pub calls: Rc<Vec<usize>>,
}

impl Path {
    pub fn assume(&mut self, condition: &Value) {
        for part in condition.chain(Operator::And) {
            let is_new = !matches!(part.head(), Head::Bool(_)) && !self.known.contains(part);
            if is_new && self.known.len() < MAX_REMEMBERED {
                Rc::make_mut(&mut self.known).push(part.clone());
            }
        }
    }

    pub fn contradicts(&self, condition: &Value) -> bool {
        let is_false = |part: &Value| part.is_zero() || self.known.contains(&part.negated());
        condition.chain(Operator::And).into_iter().any(is_false)
    }

    pub fn store(&mut self, place: &Value, value: &Value) {
        self.stored.retain(|(known, _)| !known.mentions(place));
        if self.stored.len() < MAX_REMEMBERED {
            // `require(!busy); busy = !busy;` stores true.
            let value =
                if self.known.contains(value) { Head::Bool(true).into() } else { value.clone() };
            self.stored.push((place.clone(), value));
        }
    }

    pub fn load(&self, place: &Value) -> Value {
        let stored = self.stored.iter().find(|(known, _)| known == place);
        stored.map_or(place, |(_, value)| value).clone()
    }

    /// Leaves this path ended, and gives what it was.
    pub fn end(&mut self) -> Path {
        let was = self.clone();
        self.ended = true;
        was
    }

    pub fn join(&mut self, other: Path) {
        if other.ended {
            return;
        }
        if self.ended {
            *self = other;
            return;
        }
        self.is_unlikely &= other.is_unlikely;
        let (mine, theirs) =
            (only_in(&self.known, &other.known), only_in(&other.known, &self.known));
        self.join_stored(&other);
        for (name, their) in other.locals {
            let my = self.locals.entry(name).or_insert_with(|| their.clone());
            if !my.in_storage && their.in_storage {
                *my = their;
            } else if my.value != their.value && !my.in_storage {
                my.value = merge(&my.ty, (&mine, &my.value), (&theirs, &their.value));
            }
        }
        if self.known != other.known {
            Rc::make_mut(&mut self.known).retain(|condition| other.known.contains(condition));
            // Each branch may check the caller in its own way.
            if mine.mentions_caller() && theirs.mentions_caller() && mine != theirs.negated() {
                self.assume(&Value::binary(Operator::Or, mine, theirs));
            }
        }
        if self.calls != other.calls {
            let calls = Rc::make_mut(&mut self.calls);
            calls.extend(other.calls.iter());
            calls.sort_unstable();
            calls.dedup();
        }
    }

    fn join_stored(&mut self, other: &Path) {
        for (place, _) in &other.stored {
            if !self.stored.iter().any(|(known, _)| known == place) {
                self.stored.push((place.clone(), place.clone()));
            }
        }
        self.stored.truncate(MAX_REMEMBERED);
        for (place, value) in &mut self.stored {
            *value = Value::either(value.clone(), other.load(place));
        }
    }
}

/// All of `these` that are not among `those`, as one condition.
fn only_in(these: &[Value], those: &[Value]) -> Value {
    let shared = these.iter().zip(those).take_while(|(a, b)| a == b).count();
    let own = these[shared..].iter().filter(|condition| !those[shared..].contains(condition));
    own.fold(Head::Bool(true).into(), |all, next| Value::binary(Operator::And, all, next.clone()))
}

/// Each side is a branch's own condition and its value.
fn merge(ty: &Type, a: (&Value, &Value), b: (&Value, &Value)) -> Value {
    let taken = |(condition, value): (&Value, &Value)| {
        Value::binary(Operator::And, condition.clone(), value.clone())
    };
    let is_amount = |(condition, value): (&Value, &Value)| {
        matches!((ty, value.head()), (Type::Integer { .. }, Head::Input { .. }))
            && !condition.mentions(value)
    };
    match ty {
        // A flag stands for the condition under which it was set.
        Type::Bool => Value::binary(Operator::Or, taken(a), taken(b)),
        // So does a member of an enum.
        Type::Named(_)
            if [a.1, b.1].iter().any(|value| matches!(value.head(), Head::Symbol(_))) =>
        {
            Value::mix(vec![a.0.clone(), a.1.clone(), b.1.clone()])
        }
        // A zero stands for no result, unless the other is an input that its branch says nothing of.
        _ if a.1.is_zero() && !is_amount(b) => b.1.clone(),
        _ if b.1.is_zero() && !is_amount(a) => a.1.clone(),
        _ => Value::either(a.1.clone(), b.1.clone()),
    }
}
