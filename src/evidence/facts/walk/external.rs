//! Calls that leave the contract.

use std::rc::Rc;

use super::{Walk, inline::values, path::Typed};
use crate::evidence::{
    facts::{
        Call, CallKind, Gap, What,
        program::{Callee, Member},
        value::{Head, Value},
    },
    syntax::{Argument, Expr, ExprKind, Name, Type},
};

/// The gas that `send` and `transfer` forward, which is too little to write state.
const STIPEND: f64 = 2300.0;
/// The external calls on one path whose order is kept.
const MAX_CALLS: usize = 200;

#[derive(Default)]
pub struct Options {
    amount: Option<Value>,
    gas: Option<Value>,
}

impl Options {
    pub fn paying(amount: Option<Value>) -> Self {
        Self { amount, gas: None }
    }
}

impl<'a> Walk<'_, 'a> {
    /// Takes `{value: v}` or `.value(v)`, and the same for gas, off a callee.
    pub(super) fn options(&mut self, mut callee: &'a Expr) -> (&'a Expr, Options) {
        let mut options = Options::default();
        let mut set = |walk: &mut Self, name: &str, argument: &'a Argument| {
            let value = Some(walk.value(&argument.value).value);
            match name {
                "value" => options.amount = value,
                "gas" => options.gas = value,
                _ => {}
            }
        };
        loop {
            callee = match (&callee.kind, old_option(callee)) {
                (ExprKind::Options(inner, named), _) => {
                    named
                        .iter()
                        .for_each(|option| set(self, option.name.as_deref().unwrap_or(""), option));
                    inner
                }
                (_, Some((inner, name, argument))) => {
                    set(self, name, argument);
                    inner
                }
                _ => return (callee, options),
            };
        }
    }

    /// Evaluates an expression that stands as a statement.
    pub(super) fn discard(&mut self, expr: &'a Expr) {
        let is_configured =
            matches!(expr.kind, ExprKind::Options(..)) || old_option(expr).is_some();
        if is_configured
            && let (Expr { kind: ExprKind::Member(target, name), .. }, options) = self.options(expr)
            && &**name == "call"
        {
            let target = self.value(target).value;
            self.call_address(expr.line, CallKind::Unmade, name, target, &[], options);
        } else {
            self.value(expr);
        }
    }

    pub(super) fn call_address(
        &mut self,
        line: u32,
        kind: CallKind,
        name: &Name,
        target: Value,
        arguments: &[Typed],
        mut options: Options,
    ) -> Typed {
        let mut arguments = values(arguments);
        if matches!(kind, CallKind::Transfer | CallKind::Send) {
            options = Options { amount: arguments.pop(), gas: Some(Value::number(STIPEND)) };
        }
        let writes = &**name != "staticcall" && kind != CallKind::Unmade;
        let call = self.describe(kind, name, target, arguments, options);
        self.send(line, Call { yields_control: call.yields_control && writes, ..call }, Type::Bool)
    }

    /// `arguments` starts with the receiver.
    pub(super) fn call_contract(
        &mut self,
        line: u32,
        name: &Name,
        declared: &[(usize, Member<'a>)],
        mut arguments: Vec<Typed>,
        options: Options,
    ) -> Typed {
        let receiver = arguments.remove(0);
        if !matches!(receiver.ty, Type::Named(_) | Type::Unknown) || self.is_reference(&receiver.ty)
        {
            return self.gap(line, Gap::Unresolved);
        }
        let functions = declared.iter().filter_map(|&(scope, member)| match member {
            Member::Function(function) => Some(Callee { scope, function }),
            _ => None,
        });
        let callee = self.overload(&functions.collect::<Vec<_>>(), &arguments);
        let (read_only, ty) = match (callee.map(|callee| callee.function), declared.first()) {
            (Some(function), _) => (
                function.read_only,
                match function.results.as_slice() {
                    [only] => only.ty.clone(),
                    _ => Type::Unknown,
                },
            ),
            (None, Some(&(scope, Member::Variable(index)))) => {
                (true, got(&self.state_place(scope, index).ty))
            }
            _ => {
                self.gap(line, Gap::Interface);
                (false, Type::Unknown)
            }
        };
        // Before 0.5 a `view` function is called like any other, but only a chosen callee would abuse that.
        let is_static = read_only
            && (self.since(5)
                || receiver.value.slot().is_some()
                || receiver.value.sources().is_empty());
        let kind = CallKind::Function { returns_bool: ty == Type::Bool };
        let call = self.describe(kind, name, receiver.value, values(&arguments), options);
        self.send(
            line,
            Call { yields_control: call.yields_control && !is_static, is_view: read_only, ..call },
            ty,
        )
    }

    pub(super) fn create(
        &mut self,
        line: u32,
        ty: &Type,
        arguments: &'a [Argument],
        options: Options,
    ) -> Typed {
        let arguments = values(&self.arguments(arguments));
        let Type::Named(name) = ty else { return Typed::new(Value::number(0.0), ty.clone()) };
        let call = self.describe(
            CallKind::Create,
            name,
            Head::Symbol(name.clone()).into(),
            arguments,
            options,
        );
        // Its constructor may call an account that it is given.
        let yields_control = call.arguments.iter().any(|argument| {
            argument.is_caller() || matches!(argument.head(), Head::Input { bits: 160, .. })
        });
        self.send(line, Call { yields_control, ..call }, ty.clone())
    }

    fn describe(
        &self,
        kind: CallKind,
        name: &Name,
        target: Value,
        arguments: Vec<Value>,
        options: Options,
    ) -> Call {
        let parts = [&target].into_iter().chain(&arguments).cloned().collect();
        Call {
            kind,
            name: name.clone(),
            target,
            amount: options.amount,
            arguments,
            outcome: Value::new(Head::Outcome(self.events.len()), parts),
            yields_control: options
                .gas
                .and_then(|gas| gas.as_number())
                .is_none_or(|gas| gas > STIPEND),
            is_view: false,
            stored: self.path.stored.clone(),
        }
    }

    fn send(&mut self, line: u32, call: Call, ty: Type) -> Typed {
        let (outcome, yields_control) = (call.outcome.clone(), call.yields_control);
        let event = self.emit(line, What::Call(call));
        if self.path.calls.len() >= MAX_CALLS {
            self.gap(line, Gap::Budget);
        } else if yields_control {
            Rc::make_mut(&mut self.path.calls).push(event);
        }
        Typed::new(outcome, ty)
    }
}

/// `f.value(v)` or `f.gas(g)`, as `f`, the option and its argument.
fn old_option(expr: &Expr) -> Option<(&Expr, &str, &Argument)> {
    let ExprKind::Call(callee, arguments) = &expr.kind else { return None };
    match (&callee.kind, arguments.as_slice()) {
        (ExprKind::Member(inner, name), [argument]) if matches!(&**name, "value" | "gas") => {
            Some((inner, name, argument))
        }
        _ => None,
    }
}

/// What a public variable's getter gives.
fn got(ty: &Type) -> Type {
    match ty {
        Type::Mapping(of) | Type::Array { of, .. } => got(of),
        _ => ty.clone(),
    }
}
