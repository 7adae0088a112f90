//! The things that happen while a function runs.

use std::{cell::OnceCell, rc::Rc};

use super::{Access, Call, Head, Source, Value};
use crate::evidence::syntax::{Operator, Type};

/// Conditions that all hold.
pub type Known = Rc<Vec<Value>>;

#[derive(Debug)]
pub struct Event {
    pub what: What,
    /// The lines of this file that lead to it, outermost first. Empty in inherited code.
    pub via: Vec<u32>,
    /// The last of those that is not inside a library.
    pub line: Option<u32>,
    pub known: Known,
    /// The external calls that can come before it, not counting a loop's earlier rounds.
    pub after: Rc<Vec<usize>>,
    /// The innermost loop around it.
    pub within: Option<usize>,
    /// Whether it is on a branch that seems unable to run.
    pub is_unlikely: bool,
    /// What [`super::Model::access`] has found.
    pub(super) access: OnceCell<Access>,
}

#[derive(Debug)]
pub enum What {
    Write(Write),
    Call(Call),
    Arithmetic(Arithmetic),
    /// A conversion to a narrower integer.
    Narrow {
        value: Value,
        bits: u16,
    },
    /// A conversion of a signed integer to an unsigned one.
    Unsign(Value),
    /// A branch or a `require`. Unless `required` holds, the transaction reverts.
    Test {
        condition: Value,
        required: Option<Value>,
    },
    Loop {
        condition: Option<Value>,
    },
    /// A function that is running is called again.
    Recur,
    /// An array is copied from storage to memory.
    Copy(Value),
    /// With the account that gets the balance.
    Destroy(Value),
    /// What the entry function gives back.
    Return(Value),
    /// `tx.origin` or a value of the block is read.
    Observe(Source),
    Hash(Value),
    Gap(Gap),
}

#[derive(Debug)]
pub struct Write {
    pub place: Value,
    pub value: Value,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Arithmetic {
    pub operator: Operator,
    pub left: Value,
    pub right: Value,
    pub result: Value,
    pub bits: u16,
    pub signed: bool,
    /// Whether the compiler reverts on overflow.
    pub checked: bool,
}

/// Code that was not understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Vyper,
    Unparsed,
    Parent,
    /// A modifier or function whose body is not at hand.
    Unresolved,
    /// A function of another contract whose declaration is not at hand.
    Interface,
    /// Whether it could hold a check or a lock.
    Assembly {
        guards: bool,
    },
    Pointer,
    Recursion,
    Budget,
}

impl Gap {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Vyper => "Vyper is not analysed",
            Self::Unparsed => "some of the code could not be parsed",
            Self::Parent => "a parent contract was not found",
            Self::Unresolved => "it uses a function or modifier whose code was not found",
            Self::Interface => "it calls a function whose declaration was not found",
            Self::Assembly { .. } => "inline assembly is not analysed",
            Self::Pointer => "an uninitialised storage pointer can write anywhere",
            Self::Recursion => "the order of external calls under recursion is not followed",
            Self::Budget => "the code is too large or too deeply nested to follow in full",
        }
    }

    pub fn may_guard(self) -> bool {
        !matches!(
            self,
            Self::Assembly { guards: false } | Self::Pointer | Self::Recursion | Self::Interface
        )
    }
}

impl Arithmetic {
    /// Whether it reduces its left side to a range: a remainder, or a mask of a few bits.
    pub fn is_reduction(&self) -> bool {
        match (self.operator, self.right.as_number()) {
            // `% 2**32` only makes a time fit its variable.
            (Operator::Remainder, Some(range)) if self.left.is(Source::Timestamp) => {
                range < 2f64.powi(32)
            }
            (Operator::Remainder, _) | (Operator::Mask, Some(..256.0)) => true,
            _ => false,
        }
    }

    /// Whether such a reduction gives the time of day, or the place in a period.
    pub fn is_calendar(&self) -> bool {
        let is_plain = self.left.nodes().all(|node| *node.head() != Head::Hash);
        let has = |operator| self.left.operands(operator).is_some();
        is_plain
            && (has(Operator::Divide)
                || self
                    .right
                    .as_number()
                    .map_or(has(Operator::Subtract), |period| period % 60.0 == 0.0))
    }
}

impl Write {
    /// Whether it takes from what is there.
    pub fn debits(&self) -> bool {
        self.value.operands(Operator::Subtract).is_some_and(|(from, _)| *from == self.place)
    }

    /// Whether it adds to or takes from what is there.
    pub fn accumulates(&self) -> bool {
        self.value != self.place && self.value.places().any(|place| *place == self.place)
    }
}

impl Event {
    pub fn write(&self) -> Option<&Write> {
        if let What::Write(write) = &self.what { Some(write) } else { None }
    }

    pub fn call(&self) -> Option<&Call> {
        if let What::Call(call) = &self.what { Some(call) } else { None }
    }

    pub fn heir(&self) -> Option<&Value> {
        if let What::Destroy(heir) = &self.what { Some(heir) } else { None }
    }

    pub fn condition(&self) -> Option<&Value> {
        if let What::Test { condition, .. } = &self.what { Some(condition) } else { None }
    }

    pub fn gap(&self) -> Option<Gap> {
        if let What::Gap(gap) = self.what { Some(gap) } else { None }
    }

    /// The value that it stores, pays or tests.
    pub fn decisive(&self) -> Option<&Value> {
        match &self.what {
            What::Write(write) => Some(&write.value),
            What::Call(call) => call.amount.as_ref(),
            _ => self.condition(),
        }
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = &Value> {
        let keys = self.write().into_iter().flat_map(|write| write.place.keys());
        let calls = self.call().into_iter().filter(|_| self.is_effect());
        keys.chain(calls.flat_map(|call| call.arguments.iter().chain([&call.target])))
            .flat_map(Value::nodes)
            .filter(|node| node.is_input())
    }

    /// Whether ether leaves the contract.
    pub fn pays(&self) -> bool {
        self.heir().is_some() || self.call().is_some_and(Call::pays)
    }

    /// Whether it changes anything, here or in another contract.
    pub fn is_effect(&self) -> bool {
        self.pays()
            || self.write().is_some()
            || self.call().is_some_and(|call| call.yields_control && !call.is_view)
    }
}
