//! Statements.

use std::mem;

use super::{MAX_LOCALS, Walk, path::Typed, pointer, zero};
use crate::evidence::{
    facts::{
        CallKind, Gap, What,
        value::{Head, Value},
    },
    syntax::{Expr, ExprKind, Location, Name, Operator, Statement, Type, Variable},
};

impl<'a> Walk<'_, 'a> {
    pub(super) fn statement(&mut self, statement: &'a Statement) {
        if !self.path.ended {
            self.step(|walk| walk.run(statement));
        }
    }

    fn run(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Block { unchecked, body } => self.block(*unchecked, body),
            Statement::Expr(expr) => self.discard(expr),
            Statement::Declare { line, variables, value } => {
                self.declare(*line, variables, value.as_ref())
            }
            Statement::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise.as_deref())
            }
            Statement::Loop { line, condition, tests_last, step, body } => {
                self.repeat(*line, condition.as_ref(), *tests_last, step.as_ref(), body);
            }
            Statement::Try { call, results, then, catches } => {
                self.attempt(call, results, then, catches)
            }
            Statement::Return { value } => self.leave(value.as_ref()),
            Statement::Emit { arguments } => {
                arguments.iter().for_each(|argument| drop(self.value(argument)))
            }
            Statement::Revert => self.path.ended = true,
            Statement::Jump => self.frame.jumped.push(self.path.end()),
            Statement::Placeholder => self.placeholder(),
            Statement::Assembly(block) => self.assembly(block),
            Statement::Unparsed { line } => drop(self.gap(*line, Gap::Unparsed)),
        }
    }

    fn block(&mut self, unchecked: bool, body: &'a [Statement]) {
        // Before 0.5 a local lives until its function ends.
        let scoped = body.iter().filter(|_| self.since(5)).flat_map(|statement| match statement {
            Statement::Declare { variables, .. } => variables.as_slice(),
            _ => &[],
        });
        let shadowed: Vec<_> = scoped
            .flatten()
            .map(|local| (&local.name, self.path.locals.get(&local.name).cloned()))
            .collect();
        let outer = self.frame.unchecked;
        self.frame.unchecked |= unchecked;
        body.iter().for_each(|statement| self.statement(statement));
        self.frame.unchecked = outer;
        for (name, outer) in shadowed {
            match outer {
                Some(outer) => self.path.locals.insert(name.clone(), outer),
                None => self.path.locals.remove(name),
            };
        }
    }

    fn declare(&mut self, line: u32, variables: &'a [Option<Variable>], value: Option<&'a Expr>) {
        let value = value.map(|value| self.value(value));
        for (index, variable) in variables.iter().enumerate() {
            let Some(variable) = variable else { continue };
            if self.path.locals.len() >= MAX_LOCALS {
                return drop(self.gap(line, Gap::Budget));
            }
            let given = value.as_ref().map(|value| self.component(value, index, variables.len()));
            let ty = match (&variable.ty, &given) {
                (Type::Unknown, Some(given)) => self.inferred(given),
                (ty, _) => ty.clone(),
            };
            let points = variable.location == Location::Storage
                || (variable.location == Location::Unstated && self.is_reference(&ty));
            let local = match given {
                Some(given) => {
                    if given.in_storage
                        && !points
                        && matches!(ty, Type::Array { dynamic: true, .. })
                    {
                        self.emit(line, What::Copy(given.value.clone()));
                    }
                    let in_storage = points && (given.in_storage || given.value.slot().is_some());
                    Typed { value: given.value, ty, in_storage }
                }
                None if points => {
                    if !self.since(5) {
                        self.gap(line, Gap::Pointer);
                    }
                    pointer(&ty)
                }
                None => Typed::new(zero(&ty), ty),
            };
            self.path.locals.insert(variable.name.clone(), local);
        }
    }

    /// `var i = 0` is a `uint8`.
    fn inferred(&self, given: &Typed) -> Type {
        match (&given.ty, given.value.as_number()) {
            (Type::Unknown, Some(0.0..256.0)) => Type::Integer { bits: 8, signed: false },
            (ty, _) => ty.clone(),
        }
    }

    /// One of the `count` values that a tuple, or a call with several results, gives.
    pub(super) fn component(&mut self, whole: &Typed, index: usize, count: usize) -> Typed {
        let value = match whole.value.term() {
            _ if count == 1 => return whole.clone(),
            (Head::Record(_), parts) if index < parts.len() => parts[index].clone(),
            // Only the first result of a low-level call says whether it succeeded.
            (&Head::Outcome(call), _) if self.is_low_level(call) => match index {
                0 => whole.value.clone(),
                _ => self.unknown().value,
            },
            _ => whole.value.field(&index.to_string().into()),
        };
        Typed::new(value, Type::Unknown)
    }

    pub(super) fn is_low_level(&self, call: usize) -> bool {
        self.events[call].call().is_some_and(|call| call.kind.is_low_level())
    }

    pub(super) fn test(&mut self, condition: &'a Expr) -> (usize, Value) {
        let value = self.value(condition).value;
        (self.emit(condition.line, What::Test { condition: value.clone(), required: None }), value)
    }

    pub(super) fn require(&mut self, test: usize, condition: Value) {
        if let What::Test { required, .. } = &mut self.events[test].what {
            *required = Some(condition);
        }
    }

    fn branch(
        &mut self,
        condition: &'a Expr,
        then: &'a Statement,
        otherwise: Option<&'a Statement>,
    ) {
        let is_empty =
            |arm: &Statement| matches!(arm, Statement::Block { body, .. } if body.is_empty());
        if is_empty(then) && otherwise.is_none_or(is_empty) {
            return drop(self.value(condition));
        }
        let (test, holds) = self.test(condition);
        let mut other = self.path.clone();
        for (holds, arm) in [(holds.clone(), Some(then)), (holds.negated(), otherwise)] {
            let exits = self.frame.returned.len() + self.frame.jumped.len();
            self.path.is_unlikely |= self.within.is_none() && self.path.contradicts(&holds);
            self.path.assume(&holds);
            arm.into_iter().for_each(|arm| self.statement(arm));
            if self.path.ended && exits == self.frame.returned.len() + self.frame.jumped.len() {
                self.require(test, holds.negated());
            }
            mem::swap(&mut self.path, &mut other);
        }
        self.path.join(other);
    }

    fn repeat(
        &mut self,
        line: u32,
        condition: Option<&'a Expr>,
        tests_last: bool,
        step: Option<&'a Expr>,
        body: &'a Statement,
    ) {
        let mut assigned = Vec::new();
        assigned_in(body, &mut assigned);
        assigned.extend(step.and_then(assigned_by));
        for (name, multiplies) in assigned {
            let fresh = self.fresh();
            let changes = |local: &&mut Typed| !local.in_storage && local.ty != Type::Bool;
            if let Some(local) = self.path.locals.get_mut(name).filter(changes) {
                // A mix has no known size.
                let start = local.value.clone();
                let start = if multiplies { Value::mix(vec![start]) } else { start };
                local.value = Value::new(Head::Varying(fresh), vec![start]);
            }
        }
        let holds = condition.map(|condition| self.test(condition).1);
        let mut skipped = self.path.clone();
        holds.iter().for_each(|holds| skipped.assume(&holds.negated()));
        let event = self.emit(line, What::Loop { condition: holds.clone() });
        let (outer, outer_jumps) = (self.within.replace(event), mem::take(&mut self.frame.jumped));
        holds.iter().filter(|_| !tests_last).for_each(|holds| self.path.assume(holds));
        self.statement(body);
        for path in mem::replace(&mut self.frame.jumped, outer_jumps) {
            self.path.join(path);
        }
        if !self.path.ended {
            step.into_iter().for_each(|step| self.discard(step));
            // The condition may test what the body has just found out.
            condition.into_iter().for_each(|condition| drop(self.test(condition)));
        }
        self.within = outer;
        self.path.join(skipped);
    }

    fn attempt(
        &mut self,
        call: &'a Expr,
        results: &'a [Variable],
        then: &'a Statement,
        catches: &'a [Statement],
    ) {
        let outcome = self.value(call).value;
        if let Some(What::Call(call)) = self.events.last_mut().map(|event| &mut event.what) {
            call.kind = CallKind::Tried;
        }
        for result in results {
            self.path
                .locals
                .insert(result.name.clone(), Typed::new(outcome.clone(), result.ty.clone()));
        }
        let start = self.path.clone();
        self.statement(then);
        for catch in catches {
            let so_far = mem::replace(&mut self.path, start.clone());
            self.statement(catch);
            self.path.join(so_far);
        }
    }

    fn leave(&mut self, value: Option<&'a Expr>) {
        if let Some(value) = value.map(|value| self.value(value)) {
            let names = self.frame.results.clone();
            for (index, name) in names.iter().enumerate() {
                let given = self.component(&value, index, names.len());
                self.set_local(name, given);
            }
        }
        self.frame.returned.push(self.path.end());
    }
}

/// The locals that a statement assigns to, each with whether that multiplies.
fn assigned_in<'a>(statement: &'a Statement, names: &mut Vec<(&'a Name, bool)>) {
    match statement {
        Statement::Expr(expr) => names.extend(assigned_by(expr)),
        Statement::Block { body, .. } => body.iter().for_each(|inner| assigned_in(inner, names)),
        Statement::If { then, otherwise, .. } => {
            [then].into_iter().chain(otherwise).for_each(|arm| assigned_in(arm, names));
        }
        Statement::Loop { body, .. } | Statement::Try { then: body, .. } => {
            assigned_in(body, names)
        }
        _ => {}
    }
}

fn assigned_by(expr: &Expr) -> Option<(&Name, bool)> {
    let ExprKind::Assign(operator, target, value) = &expr.kind else { return None };
    let ExprKind::Name(name) = &target.kind else { return None };
    let operator = match (operator, &value.kind) {
        (None, ExprKind::Binary(operator, ..)) => Some(*operator),
        _ => *operator,
    };
    let grows =
        matches!(operator, Some(Operator::Multiply | Operator::Power | Operator::ShiftLeft));
    Some((name, grows))
}
