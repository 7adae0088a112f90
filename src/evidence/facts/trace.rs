//! What happens when a function runs, with its modifiers and internal calls inlined.

use std::collections::HashSet;

use super::{Call, CallKind, Event, Gap, Known, Source, Value, What, Write};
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
                    && (call.arguments.iter().any(is_named) || call.takes_from_caller())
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
