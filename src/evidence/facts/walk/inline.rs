//! Internal calls and modifiers, run in place.

use std::mem;

use super::{
    Walk,
    path::{Locals, Path, Typed},
    pointer, zero,
};
use crate::evidence::{
    facts::{
        Gap, What,
        program::Callee,
        value::{Head, Value},
    },
    syntax::{Location, Name, Statement, Type, Variable},
};

/// The function or modifier whose statements are being run.
pub struct Frame<'a> {
    pub scope: usize,
    /// Where it starts.
    pub line: u32,
    pub unchecked: bool,
    /// The locals that hold its results.
    pub results: Vec<Name>,
    pub returned: Vec<Path>,
    /// The paths that have left the current loop's body.
    pub jumped: Vec<Path>,
    /// For a modifier, what its `_` runs.
    inner: Option<Inner<'a>>,
}

struct Inner<'a> {
    callee: Callee<'a>,
    next_modifier: usize,
    locals: Locals,
    /// How many `callers` the function itself has.
    callers: usize,
}

impl Frame<'_> {
    pub fn new(scope: usize) -> Self {
        let (results, returned, jumped) = Default::default();
        Self { scope, line: 1, unchecked: false, results, returned, jumped, inner: None }
    }
}

impl<'a> Walk<'_, 'a> {
    /// Runs a function. `line` is that of the call, which an entry does not have.
    pub(super) fn inline(
        &mut self,
        callee: Callee<'a>,
        arguments: Vec<Typed>,
        line: Option<u32>,
    ) -> Typed {
        let function = callee.function;
        if self.running.iter().any(|running| std::ptr::eq(*running, function)) {
            // Its events are already in the trace, though not in this order.
            self.emit(line.unwrap_or(function.span.first), What::Recur);
            return Typed::new(Value::mix(values(&arguments)), Type::Unknown);
        }
        if function.body.is_none() {
            return self.gap(line.unwrap_or(function.span.first), Gap::Unresolved);
        }
        let callers = self.callers.len();
        self.callers.extend(line.and_then(|line| self.here(line)));
        self.running.push(function);
        let mut locals = self.bind(&function.parameters, arguments);
        let results = result_names(&function.results);
        for (name, result) in results.iter().zip(&function.results) {
            locals.insert(
                name.clone(),
                match result.location {
                    Location::Storage => pointer(&result.ty),
                    _ => Typed::new(zero(&result.ty), result.ty.clone()),
                },
            );
        }
        let locals = self.layer(callee, 0, locals);
        self.running.pop();
        self.callers.truncate(callers);
        let mut results: Vec<_> =
            results.iter().filter_map(|name| locals.get(name).cloned()).collect();
        match results.len() {
            1 => results.remove(0),
            _ => Typed::new(Value::new(Head::Record([].into()), values(&results)), Type::Unknown),
        }
    }

    fn bind(&mut self, parameters: &[Variable], arguments: Vec<Typed>) -> Locals {
        let bound = parameters.iter().zip(arguments).map(|(parameter, argument)| {
            let in_storage = argument.in_storage
                && (parameter.location == Location::Storage
                    || matches!(parameter.ty, Type::Mapping(_)));
            (
                parameter.name.clone(),
                Typed { value: argument.value, ty: parameter.ty.clone(), in_storage },
            )
        });
        bound.collect()
    }

    /// Runs a function from one of its modifiers inwards, and gives its locals as they end.
    fn layer(&mut self, callee: Callee<'a>, modifier: usize, locals: Locals) -> Locals {
        let Callee { scope, function } = callee;
        let frame = Frame { line: function.span.first, ..Frame::new(scope) };
        let outer_frame = mem::replace(&mut self.frame, frame);
        let outer_locals = mem::replace(&mut self.path.locals, locals);
        self.step(|walk| walk.modifiers_then_body(callee, modifier));
        self.frame = outer_frame;
        mem::replace(&mut self.path.locals, outer_locals)
    }

    fn modifiers_then_body(&mut self, callee: Callee<'a>, first: usize) {
        let program = self.program;
        for (index, invocation) in callee.function.modifiers.iter().enumerate().skip(first) {
            let arguments =
                invocation.arguments.iter().map(|argument| self.value(argument)).collect();
            let found = program.functions(self.virtual_scopes(), &invocation.name);
            match found.into_iter().find(|modifier| modifier.function.body.is_some()) {
                Some(modifier) => return self.modify(modifier, arguments, callee, index),
                // A parent's constructor, which deployment runs anyway.
                None if program.named(&invocation.name).is_some() => {}
                None => drop(self.gap(invocation.line, Gap::Unresolved)),
            }
        }
        self.frame.results = result_names(&callee.function.results);
        self.body(callee);
    }

    fn modify(
        &mut self,
        modifier: Callee<'a>,
        arguments: Vec<Typed>,
        callee: Callee<'a>,
        index: usize,
    ) {
        let callers = self.callers.len();
        self.callers.extend(self.here(callee.function.modifiers[index].line));
        let own = self.bind(&modifier.function.parameters, arguments);
        let locals = mem::replace(&mut self.path.locals, own);
        let inner = Some(Inner { callee, next_modifier: index + 1, locals, callers });
        self.frame =
            Frame { inner, line: modifier.function.span.first, ..Frame::new(modifier.scope) };
        self.body(modifier);
        self.callers.truncate(callers);
        self.path.locals = self.frame.inner.take().map(|inner| inner.locals).unwrap_or_default();
    }

    pub(super) fn placeholder(&mut self) {
        let Some(mut inner) = self.frame.inner.take() else { return };
        let through_modifier = self.callers.split_off(inner.callers);
        inner.locals = self.layer(inner.callee, inner.next_modifier, inner.locals);
        self.callers.extend(through_modifier);
        self.frame.inner = Some(inner);
    }

    fn body(&mut self, Callee { scope, function }: Callee<'a>) {
        if self.program.scope(scope).unit == 0 {
            self.covers.push(function.tokens.start);
        }
        if let Some(line) = function.damage {
            self.gap(line, Gap::Unparsed);
        }
        let statements: &[Statement] = function.body.as_deref().unwrap_or_default();
        statements.iter().for_each(|statement| self.statement(statement));
        for path in mem::take(&mut self.frame.returned) {
            self.path.join(path);
        }
    }
}

/// A result with no name gets one that no identifier can have.
fn result_names(results: &[Variable]) -> Vec<Name> {
    let name = |(index, result): (usize, &Variable)| match &*result.name {
        "" => index.to_string().into(),
        _ => result.name.clone(),
    };
    results.iter().enumerate().map(name).collect()
}

pub fn values(typed: &[Typed]) -> Vec<Value> {
    typed.iter().map(|typed| typed.value.clone()).collect()
}
