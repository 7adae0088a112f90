//! Runs a function over terms, down every branch and once through every loop, to get its [`Trace`].

mod assembly;
mod builtin;
mod call;
mod expression;
mod external;
mod inline;
mod path;
mod statement;

use std::cell::OnceCell;

use super::{
    Entry, Event, Gap, Trace, What,
    program::{Callee, Program},
    value::{Head, Slot, Source, Value},
};
use crate::evidence::syntax::{
    DefinitionKind, Function, FunctionKind, Location, Name, Type, Variable,
};
use inline::Frame;
use path::{Path, Typed};

/// The statements and expressions that one trace may visit.
const MAX_STEPS: usize = 20_000;
/// How deep the walk may nest, counting through inlined calls. It bounds the stack.
const MAX_NESTING: usize = 128;

/// So many conditions, or candidates for a call, cost as much to look through as one step.
const LOOKS_IN_A_STEP: usize = 8;
/// Each branch copies the locals. The EVM's stack reaches only 16.
const MAX_LOCALS: usize = 64;

const WORD: Type = Type::Integer { bits: 256, signed: false };

pub struct Walk<'p, 'a> {
    program: &'p Program<'a>,
    /// The most derived contract, which decides what a virtual name means.
    contract: usize,
    path: Path,
    frame: Frame<'a>,
    /// The functions being run.
    running: Vec<&'a Function>,
    /// The lines of this file that called the current frame, and whether each is in a library.
    callers: Vec<(u32, bool)>,
    events: Vec<Event>,
    covers: Vec<usize>,
    overwritten: Vec<Value>,
    /// The innermost loop's event.
    within: Option<usize>,
    steps: usize,
    nesting: usize,
    exhausted: bool,
    /// Numbers the values that equal no other.
    fresh: usize,
}

impl<'p, 'a> Walk<'p, 'a> {
    pub fn new(program: &'p Program<'a>, contract: usize) -> Self {
        Self {
            program,
            contract,
            path: Path::default(),
            frame: Frame::new(contract),
            running: Vec::new(),
            callers: Vec::new(),
            events: Vec::new(),
            covers: Vec::new(),
            overwritten: Vec::new(),
            within: None,
            steps: 0,
            nesting: 0,
            exhausted: false,
            fresh: 0,
        }
    }

    /// The trace of a function, and the steps that it took.
    pub fn function(mut self, callee: Callee<'a>, entry: Entry) -> (Trace, usize) {
        let Callee { scope, function } = callee;
        let arguments = self.inputs(function, entry);
        let parameters =
            arguments.iter().map(|input| (input.value.clone(), input.ty.clone())).collect();
        let result = self.inline(callee, arguments, None);
        self.frame = Frame::new(scope);
        let recurs = self.events.iter().any(|event| matches!(event.what, What::Recur));
        if recurs && self.events.iter().filter_map(Event::call).any(|call| call.yields_control) {
            self.gap(function.span.first, Gap::Recursion);
        }
        if !function.results.is_empty() {
            self.emit(function.span.first, What::Return(result.value));
        }
        let line = (self.program.scope(scope).unit == 0).then_some(function.span.first);
        let (steps, trace) = (self.cost(), self.finish(entry, function.name.clone()));
        (
            Trace {
                line,
                payable: function.payable,
                read_only: function.read_only,
                parameters,
                ..trace
            },
            steps,
        )
    }

    pub fn deployment(mut self) -> (Trace, usize) {
        let (program, mut payable) = (self.program, false);
        for &scope in program.lineage(self.contract).scopes.iter().rev() {
            self.frame = Frame::new(scope);
            let definition = program.definition(scope);
            for (index, state) in definition.variables.iter().enumerate() {
                if let Some(value) = &state.value {
                    let value = self.value(value);
                    let place = self.state_place(scope, index);
                    self.write(state.span.first, &place, &value.value);
                }
            }
            let constructors =
                definition.functions.iter().filter(|f| f.kind == FunctionKind::Constructor);
            for function in constructors {
                payable = function.payable;
                let arguments = self.inputs(function, Entry::Deployment);
                self.inline(Callee { scope, function }, arguments, None);
            }
        }
        let (steps, trace) = (self.cost(), self.finish(Entry::Deployment, "constructor".into()));
        (Trace { payable, ..trace }, steps)
    }

    /// Its steps, and as many more as the rules will take over its events' conditions and calls.
    fn cost(&self) -> usize {
        let weight = |event: &Event| event.known.len() + self.path.known.len() + event.after.len();
        self.steps + self.events.iter().map(weight).sum::<usize>() / LOOKS_IN_A_STEP
    }

    fn finish(mut self, entry: Entry, name: Name) -> Trace {
        self.covers.sort_unstable();
        self.covers.dedup();
        Trace {
            entry,
            name,
            line: None,
            payable: false,
            read_only: false,
            is_obscure: entry == Entry::Dormant
                || self.events.iter().filter_map(Event::gap).any(Gap::may_guard),
            subjects: self.events.iter().flat_map(Event::subjects).cloned().collect(),
            overwritten: self.overwritten,
            leaves: self.path.stored,
            parameters: Vec::new(),
            events: self.events,
            ends: (!self.path.ended).then_some(self.path.known),
            covers: self.covers,
        }
    }

    fn inputs(&mut self, function: &Function, entry: Entry) -> Vec<Typed> {
        let input = |(index, parameter): (usize, &Variable)| {
            if parameter.location == Location::Storage {
                return pointer(&parameter.ty);
            }
            let index = index + if entry == Entry::Deployment { self.fresh() << 8 } else { 0 };
            Typed::new(Head::Input { index, bits: bits(&parameter.ty) }, parameter.ty.clone())
        };
        function.parameters.iter().enumerate().map(input).collect()
    }

    /// Runs `visit` one level deeper, or notes a gap if a limit has been reached.
    fn step<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.nesting >= MAX_NESTING {
            if !std::mem::replace(&mut self.exhausted, true) {
                self.gap(self.frame.line, Gap::Budget);
            }
            return None;
        }
        self.nesting += 1;
        let result = visit(self);
        self.nesting -= 1;
        Some(result)
    }

    /// `line` as an entry of `callers`, if the current frame is in this file.
    fn here(&self, line: u32) -> Option<(u32, bool)> {
        let scope = self.program.scope(self.frame.scope);
        (scope.unit == 0).then_some((line, scope.definition.kind == DefinitionKind::Library))
    }

    fn emit(&mut self, line: u32, what: What) -> usize {
        let lines = || self.callers.iter().copied().chain(self.here(line));
        let outside_libraries = lines().rfind(|(_, in_library)| !in_library);
        let event = Event {
            what,
            via: lines().map(|(line, _)| line).collect(),
            line: outside_libraries.or(lines().next_back()).map(|(line, _)| line),
            known: self.path.known.clone(),
            after: self.path.calls.clone(),
            within: self.within,
            is_unlikely: self.path.is_unlikely,
            access: OnceCell::new(),
        };
        self.events.push(event);
        self.events.len() - 1
    }

    fn gap(&mut self, line: u32, gap: Gap) -> Typed {
        self.emit(line, What::Gap(gap));
        self.unknown()
    }

    fn fresh(&mut self) -> usize {
        self.fresh += 1;
        self.fresh
    }

    fn unknown(&mut self) -> Typed {
        Typed::new(Head::Unknown(self.fresh()), Type::Unknown)
    }

    fn observe(&mut self, line: u32, source: Source, ty: Type) -> Typed {
        self.emit(line, What::Observe(source));
        Typed::new(Head::Global(source), ty)
    }

    fn is_reference(&self, ty: &Type) -> bool {
        match ty {
            Type::Mapping(_) | Type::Array { .. } => true,
            Type::Named(name) => self.program.record(self.frame.scope, name).is_some(),
            _ => false,
        }
    }

    /// Whether every compiler that the pragmas allow is at least 0.`minor`.
    fn since(&self, minor: u32) -> bool {
        self.program.compiler.is_some_and(|oldest| oldest >= minor)
    }
}

/// A storage pointer whose target is not known.
fn pointer(ty: &Type) -> Typed {
    let name = if let Type::Named(name) = ty { name.clone() } else { Name::default() };
    Typed { value: Head::Slot(Slot::Pointed(name)).into(), ty: ty.clone(), in_storage: true }
}

fn zero(ty: &Type) -> Value {
    if *ty == Type::Bool { Head::Bool(false).into() } else { Value::number(0.0) }
}

/// The width of a type's values, or of its elements.
fn bits(ty: &Type) -> u16 {
    match ty {
        Type::Integer { bits, .. } => *bits,
        Type::Array { of, .. } => bits(of),
        Type::Address => 160,
        Type::Bool => 1,
        Type::Bytes => 8,
        _ => 256,
    }
}
