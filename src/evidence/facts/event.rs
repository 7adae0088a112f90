//! What happens when a function runs, with its modifiers and internal calls inlined.

use std::{collections::HashSet, rc::Rc};

use super::value::{Head, Source, Value};
use crate::evidence::syntax::{Name, Operator, Type};

/// One way into a contract, and all that it can do.
#[derive(Debug)]
pub struct Trace {
    pub entry: Entry,
    pub name: Name,
    /// The line of its header, if that is in this file.
    pub line: Option<u32>,
    pub payable: bool,
    pub read_only: bool,
    /// Whether code that was not followed, or a caller that is not at hand, could restrict it.
    pub is_obscure: bool,
    pub parameters: Vec<(Value, Type)>,
    /// In the order of the code.
    pub events: Vec<Event>,
    /// What holds whenever it ends without reverting; `None` if it always reverts.
    pub ends: Option<Known>,
    /// The places that it may have written by then, with their values.
    pub leaves: Vec<(Value, Value)>,
    /// The inputs that say whose entry it writes, or whom a call concerns.
    pub subjects: HashSet<Value>,
    /// The results of calls that a loop assigns, as they are, to a variable.
    pub overwritten: Vec<Value>,
    /// The first tokens of the functions of this file that it runs.
    pub covers: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// The initial values and the constructors.
    Deployment,
    Transaction,
    /// A function that nothing here calls, so its callers and arguments are not known.
    Dormant,
}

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
    /// An array is copied from storage to memory.
    Copy(Value),
    Destroy,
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
pub struct Call {
    pub kind: CallKind,
    pub name: Name,
    pub target: Value,
    /// The ether that it sends.
    pub amount: Option<Value>,
    pub arguments: Vec<Value>,
    pub outcome: Value,
    /// Whether the callee has the gas and the right to change state.
    pub yields_control: bool,
    /// Whether it is declared to change nothing. Before 0.5 it may still yield control.
    pub is_view: bool,
    /// What this transaction has certainly stored by then, as places and values.
    pub stored: Vec<(Value, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    /// `address.transfer`
    Transfer,
    Send,
    /// `call` and `staticcall`.
    Raw,
    /// `delegatecall` and `callcode`.
    Delegate,
    /// `a.call.value(v)` without the parentheses that would make the call.
    Unmade,
    /// A function of another contract.
    Function {
        returns_bool: bool,
    },
    /// The same under `try`, or a call in assembly.
    Tried,
    Create,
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

impl CallKind {
    /// Whether it reports failure by returning false.
    pub fn is_low_level(self) -> bool {
        matches!(self, Self::Send | Self::Raw | Self::Delegate | Self::Unmade)
    }
}

impl Call {
    pub fn pays(&self) -> bool {
        self.kind != CallKind::Unmade
            && self.amount.as_ref().is_some_and(|amount| !amount.is_zero())
    }

    /// Who gets the tokens, if it is a transfer of ERC-20, ERC-721, ERC-777 or ERC-1155.
    pub fn recipient(&self) -> Option<&Value> {
        self.transfer().map(|(_, to, _)| to)
    }

    /// For such a transfer: whose tokens, if it says, who gets them, and how many or which.
    pub fn transfer(&self) -> Option<(Option<&Value>, &Value, &Value)> {
        let (name, arguments) = match self.kind {
            CallKind::Function { .. } | CallKind::Tried => (&*self.name, self.arguments.as_slice()),
            CallKind::Raw => self.encoded()?,
            _ => return None,
        };
        match (name, arguments) {
            ("transfer" | "safeTransfer" | "send", [to, amount, ..]) => Some((None, to, amount)),
            (
                "transferFrom" | "safeTransferFrom" | "safeBatchTransferFrom",
                [from, to, amount, ..],
            ) => Some((Some(from), to, amount)),
            _ => None,
        }
    }

    /// The function and arguments in a low-level call's data, as `abi.encodeCall` and its like make it.
    fn encoded(&self) -> Option<(&str, &[Value])> {
        let (Head::Mix, [selector, rest @ ..]) = self.arguments.first()?.term() else {
            return None;
        };
        let name = selector.selected()?;
        match rest {
            [tuple] if matches!(tuple.head(), Head::Record(_)) => Some((name, tuple.term().1)),
            _ => Some((name, rest)),
        }
    }

    /// Who is paid, and how much, in ether or in tokens.
    pub fn payment(&self) -> Option<(&Value, &Value)> {
        let ether = self.amount.as_ref().filter(|_| self.pays());
        (ether.map(|amount| (&self.target, amount)))
            .or_else(|| self.transfer().map(|(_, to, amount)| (to, amount)))
            .filter(|(to, _)| *to.head() != Head::This)
    }

    pub fn moves_tokens(&self) -> bool {
        self.recipient().is_some()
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
            .filter(|node| matches!(node.head(), Head::Input { .. }))
    }

    /// Whether ether leaves the contract.
    pub fn pays(&self) -> bool {
        matches!(self.what, What::Destroy) || self.call().is_some_and(Call::pays)
    }

    /// Whether it changes anything, here or in another contract.
    pub fn is_effect(&self) -> bool {
        self.pays()
            || self.write().is_some()
            || self.call().is_some_and(|call| call.yields_control && !call.is_view)
    }
}

impl Trace {
    pub fn writes(&self) -> impl Iterator<Item = (&Event, &Write)> {
        self.events.iter().filter_map(|event| Some((event, event.write()?)))
    }

    pub fn calls(&self) -> impl Iterator<Item = (&Event, &Call)> {
        self.events.iter().filter_map(|event| Some((event, event.call()?)))
    }

    pub fn tests(&self) -> impl Iterator<Item = (&Event, &Value)> {
        self.events.iter().filter_map(|event| Some((event, event.condition()?)))
    }

    pub fn observations(&self, source: Source) -> impl Iterator<Item = &Event> {
        self.events
            .iter()
            .filter(move |event| matches!(event.what, What::Observe(seen) if seen == source))
    }

    /// Whether it does anything with the ether that it is sent.
    pub fn uses_payment(&self) -> bool {
        self.events
            .iter()
            .filter_map(Event::decisive)
            .any(|value| value.sources().has(Source::Payment))
    }

    /// Whether the caller neither pays, nor hands over tokens, nor has anything taken from them.
    pub fn is_one_sided(&self) -> bool {
        let takes = |event: &Event| match &event.what {
            What::Write(write) => {
                write.place.is_callers_entry() && write.value.operands(Operator::Subtract).is_some()
            }
            What::Call(call) => {
                let is_named =
                    |argument: &Value| argument.is_caller() && Some(argument) != call.recipient();
                event.is_effect()
                    && (call.arguments.iter().any(is_named)
                        || call
                            .transfer()
                            .is_some_and(|(from, ..)| from.is_some_and(Value::is_caller)))
            }
            _ => false,
        };
        !self.uses_payment() && !self.events.iter().any(takes)
    }

    /// Whether some of its own statements were not followed.
    pub fn is_unparsed(&self) -> bool {
        self.events.iter().any(|event| matches!(event.gap(), Some(Gap::Unparsed | Gap::Budget)))
    }

    pub fn has_effects(&self) -> bool {
        self.ends.is_some() && self.events.iter().any(Event::is_effect)
    }

    /// What holds if an event happens and stands: a later `require` guards it too.
    pub fn holding<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a Value> {
        event.known.iter().chain(self.ends.iter().flat_map(|known| known.iter()))
    }

    /// The loops around an event, innermost first.
    pub fn loops(&self, event: &Event) -> impl Iterator<Item = usize> {
        std::iter::successors(event.within, |&index| self.events[index].within)
    }

    /// The events inside the loop at `index`.
    pub fn body(&self, index: usize) -> impl Iterator<Item = &Event> {
        self.events[index + 1..].iter().take_while(move |inner| inner.within >= Some(index))
    }

    /// Whether the transaction reverts if this call fails.
    pub fn needs(&self, call: &Call) -> bool {
        let demands = |event: &Event| match &event.what {
            What::Test { required: Some(required), .. } => required.mentions(&call.outcome),
            _ => false,
        };
        match call.kind {
            CallKind::Tried | CallKind::Unmade => false,
            kind => !kind.is_low_level() || self.events.iter().any(demands),
        }
    }
}
