//! Works out what a call calls.

use super::{LOOKS_IN_A_STEP, Walk, external::Options, inline::values, path::Typed};
use crate::evidence::{
    facts::{
        CallKind, Gap,
        program::{Callee, Member},
        value::{Head, Value},
    },
    syntax::{Argument, DefinitionKind, Expr, ExprKind, Name, Record, Type},
};

impl<'p, 'a> Walk<'p, 'a> {
    pub(super) fn call(&mut self, line: u32, callee: &'a Expr, arguments: &'a [Argument]) -> Typed {
        let (callee, options) = self.options(callee);
        match (&callee.kind, self.namespace(callee)) {
            (_, Some("require" | "assert")) => self.demand(arguments),
            (_, Some(name)) => self.call_name(line, name, arguments),
            (ExprKind::Member(base, name), _) => {
                self.call_member(line, base, name, arguments, options)
            }
            (ExprKind::Type(ty), _) => {
                let arguments = self.arguments(arguments);
                self.convert(line, ty.clone(), arguments)
            }
            (ExprKind::New(ty), _) => self.create(line, ty, arguments, options),
            _ => {
                self.arguments(arguments);
                self.gap(line, Gap::Unresolved)
            }
        }
    }

    pub(super) fn arguments(&mut self, arguments: &'a [Argument]) -> Vec<Typed> {
        arguments.iter().map(|argument| self.value(&argument.value)).collect()
    }

    /// Where a name without `super` or a contract before it is looked for.
    pub(super) fn virtual_scopes(&self) -> &'p [usize] {
        let derived = &self.program.lineage(self.contract).scopes;
        if derived.contains(&self.frame.scope) {
            derived
        } else {
            &self.program.lineage(self.frame.scope).scopes
        }
    }

    fn call_name(&mut self, line: u32, name: &str, written: &'a [Argument]) -> Typed {
        let (program, arguments) = (self.program, self.arguments(written));
        let mut functions = program.functions(self.virtual_scopes(), name);
        if functions.is_empty() {
            functions = program.free_functions(name);
        }
        if let Some(callee) = self.overload(&functions, &arguments) {
            return self.enter(line, callee, written, arguments);
        }
        if let Some(result) = self.builtin(line, name, &arguments) {
            return result;
        }
        match program.lookup(self.frame.scope, name) {
            Some((_, Member::Record(record))) => construct(record, written, &arguments),
            Some((_, Member::Signal)) => self.unknown(),
            None if program.named(name).is_none() => {
                // It may be an interface that was not found, and so a conversion.
                let unknown = self.gap(line, Gap::Unresolved);
                match arguments.as_slice() {
                    [only] if only.ty == Type::Address => {
                        Typed::new(only.value.clone(), Type::Named(name.into()))
                    }
                    _ => unknown,
                }
            }
            Some((_, Member::Function(_))) => self.gap(line, Gap::Unresolved),
            _ => self.convert(line, Type::Named(name.into()), arguments),
        }
    }

    fn enter(
        &mut self,
        line: u32,
        callee: Callee<'a>,
        written: &[Argument],
        mut arguments: Vec<Typed>,
    ) -> Typed {
        let parameters = &callee.function.parameters;
        if written.iter().any(|argument| argument.name.is_some())
            && written.len() == arguments.len()
        {
            let position = |name: &Option<Name>| {
                parameters.iter().position(|p| Some(&p.name) == name.as_ref())
            };
            let mut named: Vec<_> = written.iter().zip(arguments).collect();
            named.sort_by_key(|(argument, _)| position(&argument.name));
            arguments = named.into_iter().map(|(_, argument)| argument).collect();
        }
        self.inline(callee, arguments, Some(line))
    }

    /// The first of those whose parameters fit best, one with a body if there is one.
    pub(super) fn overload(
        &mut self,
        functions: &[Callee<'a>],
        arguments: &[Typed],
    ) -> Option<Callee<'a>> {
        self.steps += functions.len() / LOOKS_IN_A_STEP;
        let misfit = |callee: &&Callee| {
            let pairs = callee.function.parameters.iter().zip(arguments);
            let distance: usize =
                pairs.map(|(parameter, argument)| distance(&parameter.ty, &argument.ty)).sum();
            (distance, callee.function.body.is_none())
        };
        let fitting =
            functions.iter().filter(|callee| callee.function.parameters.len() == arguments.len());
        fitting.min_by_key(misfit).copied()
    }

    fn call_member(
        &mut self,
        line: u32,
        base: &'a Expr,
        name: &Name,
        written: &'a [Argument],
        options: Options,
    ) -> Typed {
        if let Some(space) = self.namespace(base) {
            return self.call_static(line, space, name, written);
        }
        if matches!(base.kind, ExprKind::Type(_)) {
            return Typed::new(Value::mix(values(&self.arguments(written))), Type::Bytes);
        }
        let receiver = self.value(base);
        let mut arguments = self.arguments(written);
        if matches!(&**name, "push" | "pop")
            && matches!(receiver.ty, Type::Array { .. } | Type::Bytes)
            && receiver.value.slot().is_some()
        {
            return self.resize(line, &receiver, name, &arguments);
        }
        if let Some(kind) = self.low_level(&receiver, name, &arguments) {
            return self.call_address(line, kind, name, receiver.value, &arguments, options);
        }
        let declared = self.declared(&receiver.ty, name);
        arguments.insert(0, receiver);
        self.steps += self.program.attachments(self.frame.scope).count() / LOOKS_IN_A_STEP;
        let mut attached = self.program.attached(self.frame.scope, name);
        attached.retain(|callee| {
            callee
                .function
                .parameters
                .first()
                .is_some_and(|first| distance(&first.ty, &arguments[0].ty) < MISFIT)
        });
        match self.overload(&attached, &arguments).filter(|_| declared.is_empty()) {
            Some(callee) => self.enter(line, callee, written, arguments),
            None => self.call_contract(line, name, &declared, arguments, options),
        }
    }

    /// `super.f()`, `Library.f()`, `Parent.f()`, `abi.encode()` and their like.
    fn call_static(
        &mut self,
        line: u32,
        space: &str,
        name: &Name,
        written: &'a [Argument],
    ) -> Typed {
        let (program, arguments) = (self.program, self.arguments(written));
        let scopes = match (space, program.named(space)) {
            ("abi", _) => return Typed::new(Value::mix(values(&arguments)), Type::Unknown),
            ("block", _) => {
                return self.builtin(line, name, &arguments).unwrap_or_else(|| self.unknown());
            }
            ("super", _) => {
                let scopes = self.virtual_scopes();
                &scopes[scopes
                    .iter()
                    .position(|&scope| scope == self.frame.scope)
                    .map_or(0, |at| at + 1)..]
            }
            (_, Some(scope)) => &program.lineage(scope).scopes[..],
            _ if matches!(&**name, "wrap" | "unwrap") => {
                let ty = if &**name == "wrap" { Type::Named(space.into()) } else { Type::Unknown };
                return self.convert(line, ty, arguments);
            }
            _ => &[],
        };
        if let Some(callee) = self.overload(&program.functions(scopes, name), &arguments) {
            return self.enter(line, callee, written, arguments);
        }
        match program.members(scopes, name).next() {
            Some((_, Member::Record(record))) => construct(record, written, &arguments),
            Some((_, Member::Scalar | Member::Signal)) => {
                self.convert(line, Type::Unknown, arguments)
            }
            _ => self.gap(line, Gap::Unresolved),
        }
    }

    /// What the receiver's own contract declares under that name.
    pub(super) fn declared(&self, receiver: &Type, name: &str) -> Vec<(usize, Member<'a>)> {
        let Type::Named(contract) = receiver else { return Vec::new() };
        let program = self.program;
        let scope = program
            .named(contract)
            .filter(|&scope| program.definition(scope).kind != DefinitionKind::Library);
        scope
            .map(|scope| program.members(&program.lineage(scope).scopes, name).collect())
            .unwrap_or_default()
    }

    fn low_level(&self, receiver: &Typed, name: &str, arguments: &[Typed]) -> Option<CallKind> {
        let kind = match (name, arguments) {
            ("transfer", [_]) => CallKind::Transfer,
            ("send", [_]) => CallKind::Send,
            ("call" | "staticcall", _) => CallKind::Raw,
            ("delegatecall" | "callcode", _) => CallKind::Delegate,
            _ => return None,
        };
        // Before 0.5 a contract has an address's members too, unless it declares its own.
        let own = self.declared(&receiver.ty, name).into_iter().any(|(_, member)| {
            matches!(member, Member::Function(function) if function.parameters.len() == arguments.len())
        });
        let is_contract = matches!(receiver.ty, Type::Named(_)) && self.since(5);
        (!own && !is_contract && !self.is_reference(&receiver.ty)).then_some(kind)
    }
}

fn construct(record: &Record, written: &[Argument], arguments: &[Typed]) -> Typed {
    let fields = record.fields.iter().filter(|field| !matches!(field.ty, Type::Mapping(_)));
    let names = written
        .iter()
        .zip(fields)
        .map(|(argument, field)| argument.name.as_ref().unwrap_or(&field.name).clone());
    Typed::new(
        Value::new(Head::Record(names.collect()), values(arguments)),
        Type::Named(record.name.clone()),
    )
}

/// The distance between types of which neither converts to the other.
const MISFIT: usize = 100;

fn distance(parameter: &Type, argument: &Type) -> usize {
    match (parameter, argument) {
        _ if parameter == argument => 0,
        (Type::Integer { signed: false, .. }, Type::Unknown) => 1,
        (Type::Integer { signed: a, .. }, Type::Integer { signed: b, .. }) => {
            1 + usize::from(a != b)
        }
        (Type::Unknown, _) | (_, Type::Unknown) | (Type::Word, Type::Bytes) => 2,
        (Type::Named(_) | Type::Address, Type::Named(_)) => 3,
        _ => MISFIT,
    }
}
