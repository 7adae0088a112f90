//! One contract as deployed: its traces, and what they can leave in each part of its state.

use std::collections::{HashMap, HashSet};

use super::{
    Access, Entry, Event, Head, Slot, Source, Trace, Value, Write, bounds::Size, value::Sources,
};
use crate::evidence::syntax::{Name, Operator, Type};

/// How many transactions a value is followed through.
const ROUNDS: usize = 4;
/// A total is taken to be added to at most two to this power times.
const ADDITIONS: f64 = 24.0;

pub struct Model {
    pub traces: Vec<Trace>,
    /// Of the contract's header.
    pub line: u32,
    /// Whether it can be deployed as it stands: it is not abstract, and all its parents were found.
    pub is_whole: bool,
    /// The oldest compiler that can build it, as `8` for 0.8.
    pub compiler: Option<u32>,
    contents: HashMap<Cell, Contents>,
    /// The cells in which anyone can put an account.
    pub(super) unguarded: HashSet<Cell>,
    /// The cells that hold amounts, as opposed to roles.
    pub(super) amounts: HashSet<Cell>,
    /// Each cell's writes after deployment, as a trace and an event.
    writes: HashMap<Cell, Vec<(usize, usize)>>,
}

/// A state variable, or one field of the structs in it, whatever the keys.
pub type Cell = (Slot, Option<Name>);

/// What a cell can come to hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub sources: Sources,
    /// What flows into it in calls that need no privilege.
    pub open_sources: Sources,
    pub size: Size,
    /// Whether anything writes it after deployment.
    pub changes: bool,
    /// The least access with which it can be added to.
    pub grows: Option<Access>,
}

impl Value {
    pub fn cell(&self) -> Option<Cell> {
        match self.term() {
            (Head::Slot(slot), _) => Some((slot.clone(), None)),
            (Head::Field(name), _) => Some((self.slot()?.clone(), Some(name.clone()))),
            (Head::Index, [base, _]) => base.cell(),
            _ => None,
        }
    }

    /// Whether two places can share storage.
    pub fn overlaps(&self, other: &Value) -> bool {
        match (self.cell(), other.cell()) {
            (Some((a, a_field)), Some((b, b_field))) => {
                a == b && (a_field == b_field || a_field.is_none() || b_field.is_none())
            }
            _ => false,
        }
    }

    pub fn reads(&self, place: &Value) -> bool {
        self.sources().has(Source::State) && self.places().any(|read| read.overlaps(place))
    }

    pub fn is_callers_entry(&self) -> bool {
        self.keys().any(Value::mentions_caller)
    }
}

impl Model {
    pub fn new(traces: Vec<Trace>, line: u32, is_whole: bool, compiler: Option<u32>) -> Self {
        let (contents, unguarded, amounts, writes) = Default::default();
        let mut model =
            Self { traces, line, is_whole, compiler, contents, unguarded, amounts, writes };
        for (trace, events) in
            model.traces.iter().enumerate().filter(|(_, trace)| trace.entry != Entry::Deployment)
        {
            for (event, write) in events
                .events
                .iter()
                .enumerate()
                .filter_map(|(at, event)| Some((at, event.write()?)))
            {
                let Some(cell) = write.place.cell() else { continue };
                let is_sum = matches!(write.ty, Type::Integer { bits: 64.., .. })
                    && write.value.sources().any(&[Source::Input, Source::Payment]);
                let is_spent = matches!(write.ty, Type::Integer { bits: 64.., .. })
                    && write.value.is_zero()
                    && write.place.is_callers_entry();
                if is_sum || is_spent || write.accumulates() {
                    model.amounts.insert(cell.clone());
                }
                model.writes.entry(cell).or_default().push((trace, event));
            }
        }
        model.unguarded = model.find_unguarded();
        model.settle();
        model
    }

    /// The traces of functions, called or not.
    pub fn functions(&self) -> impl Iterator<Item = &Trace> {
        self.traces.iter().filter(|trace| trace.entry != Entry::Deployment)
    }

    /// The writes to a place's cell after deployment.
    pub fn writes_to(&self, place: &Value) -> impl Iterator<Item = (&Trace, &Event, &Write)> {
        let writes = place.cell().and_then(|cell| self.writes.get(&cell)).into_iter().flatten();
        // Enough to find one of each kind, and keeps the rules linear.
        writes.take(64).filter_map(|&(trace, event)| {
            let (trace, event) = (&self.traces[trace], &self.traces[trace].events[event]);
            Some((trace, event, event.write()?))
        })
    }

    pub fn contents(&self, place: &Value) -> Contents {
        let Some(cell) = place.cell() else { return Contents::default() };
        if matches!(cell.0, Slot::Pointed(_)) {
            let known = self.contents.get(&cell).copied().unwrap_or_default();
            return Contents { size: Size::UNKNOWN, changes: true, ..known };
        }
        let own = self.contents.get(&cell).copied().unwrap_or_default();
        match self.contents.get(&(cell.0, None)) {
            Some(whole) if cell.1.is_some() && !place.is_length() => own.with(*whole),
            _ => own,
        }
    }

    /// What flows into a value, in this transaction or through the state.
    pub fn sources(&self, value: &Value) -> Sources {
        value.places().fold(value.sources(), |all, place| all | self.contents(place).sources)
    }

    /// Whether an account without privilege can choose it.
    pub fn is_chosen(&self, value: &Value) -> bool {
        let stored = value.places().map(|place| self.contents(place).open_sources);
        stored
            .chain([value.sources()])
            .any(|sources| sources.any(&[Source::Sender, Source::Origin, Source::Input]))
    }

    fn settle(&mut self) {
        let traces = std::mem::take(&mut self.traces);
        let writes = traces
            .iter()
            .flat_map(|trace| trace.writes().map(move |(event, write)| (trace, event, write)));
        let writes: Vec<_> = writes
            .map(|(trace, event, write)| (trace, event, write, self.access(trace, event)))
            .collect();
        for _ in 0..ROUNDS {
            for &(trace, event, write, access) in &writes {
                let Some(cell) = write.place.cell() else { continue };
                let written = self.written(trace, event, write, access);
                let contents = self.contents.entry(cell).or_default();
                *contents = contents.with(written);
            }
        }
        self.traces = traces;
    }

    fn written(&self, trace: &Trace, event: &Event, write: &Write, access: Access) -> Contents {
        let changes = trace.entry != Entry::Deployment;
        let inherited = write.value.places().map(|place| self.contents(place).open_sources);
        let direct = if access.is_open() { write.value.sources() } else { Sources::default() };
        let addends = write.value.chain(Operator::Add);
        let adds = addends.len() > 1 && write.accumulates();
        let mut size = Size::default();
        for addend in addends.into_iter().filter(|addend| **addend != write.place) {
            size = size.max(self.size(addend, &event.known));
        }
        size.bits += if adds { ADDITIONS } else { 1.0 };
        if write.debits() {
            size = Size::default();
        } else if write.accumulates() && !adds {
            size.bits = Size::UNKNOWN.bits;
        }
        size.free &= changes;
        Contents {
            sources: self.sources(&write.value),
            open_sources: inherited.fold(direct, |all, sources| all | sources),
            size,
            changes,
            grows: (changes && adds).then_some(access),
        }
    }
}

impl Contents {
    fn with(self, other: Self) -> Self {
        Self {
            sources: self.sources | other.sources,
            open_sources: self.open_sources | other.open_sources,
            size: self.size.max(other.size),
            changes: self.changes || other.changes,
            grows: self.grows.into_iter().chain(other.grows).min(),
        }
    }
}
