//! Expressions other than calls.

use std::mem;

use super::{MAX_LOCALS, WORD, Walk, inline::values, path::Typed, zero};
use crate::evidence::{
    facts::{
        Arithmetic, Gap, What, Write,
        program::Member,
        value::{Head, Source, Value},
    },
    syntax::{Expr, ExprKind, Name, Operator, Type},
};

impl<'a> Walk<'_, 'a> {
    /// What an expression is worth. A struct, array or mapping in storage stays a place.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Typed {
        let place = self.place(expr);
        self.load(place)
    }

    fn load(&self, place: Typed) -> Typed {
        if place.in_storage && !self.is_reference(&place.ty) {
            Typed::new(self.path.load(&place.value), place.ty)
        } else {
            place
        }
    }

    fn place(&mut self, expr: &'a Expr) -> Typed {
        self.step(|walk| walk.evaluate(expr)).unwrap_or_else(|| self.unknown())
    }

    fn evaluate(&mut self, expr: &'a Expr) -> Typed {
        let line = expr.line;
        match &expr.kind {
            ExprKind::Name(name) => self.name(line, name),
            ExprKind::Number(number) => Typed::new(Value::number(*number), Type::Unknown),
            ExprKind::Bool(truth) => Typed::new(Head::Bool(*truth), Type::Bool),
            ExprKind::Text(text) => Typed::new(Head::Symbol(text.clone()), Type::Bytes),
            ExprKind::Member(base, name) => self.member(line, base, name),
            ExprKind::Index(base, key) => self.index(base, key.as_deref()),
            ExprKind::Call(callee, arguments) => self.call(line, callee, arguments),
            ExprKind::Not(inner) => Typed::new(self.value(inner).value.negated(), Type::Bool),
            ExprKind::Invert(inner) => self.invert(inner),
            ExprKind::Delete(target) => self.assign(line, None, target, None),
            ExprKind::Binary(operator, left, right) => self.binary(line, *operator, left, right),
            ExprKind::Assign(operator, target, value) => {
                self.assign(line, *operator, target, Some(value))
            }
            ExprKind::Choice(condition, a, b) => self.choice(condition, a, b),
            ExprKind::Tuple(items) => self.tuple(items),
            ExprKind::Type(_) | ExprKind::New(_) | ExprKind::Options(..) => self.unknown(),
            ExprKind::Unparsed => self.gap(line, Gap::Unparsed),
        }
    }

    fn name(&mut self, line: u32, name: &Name) -> Typed {
        if let Some(local) = self.path.locals.get(name) {
            return local.clone();
        }
        match (self.program.lookup(self.frame.scope, name), &**name) {
            (Some((scope, Member::Variable(index))), _) => self.state(line, scope, index),
            (None, "now") => self.observe(line, Source::Timestamp, WORD),
            (None, "this") => Typed::new(
                Head::This,
                Type::Named(self.program.definition(self.contract).name.clone()),
            ),
            _ => self.unknown(),
        }
    }

    /// A state variable, or a constant's value.
    pub(super) fn state(&mut self, line: u32, scope: usize, index: usize) -> Typed {
        let (_, state) = self.program.variable(scope, index);
        let Some(value) = state.value.as_ref().filter(|_| state.constant) else {
            return self.state_place(scope, index);
        };
        let callers = self.callers.len();
        self.callers.extend(self.here(line));
        let outer = (mem::replace(&mut self.frame.scope, scope), mem::take(&mut self.path.locals));
        let value = self.value(value).value;
        (self.frame.scope, self.path.locals) = outer;
        self.callers.truncate(callers);
        Typed::new(value, state.variable.ty.clone())
    }

    pub(super) fn state_place(&self, scope: usize, index: usize) -> Typed {
        let (slot, state) = self.program.variable(scope, index);
        Typed { value: Head::Slot(slot).into(), ty: state.variable.ty.clone(), in_storage: true }
    }

    fn member(&mut self, line: u32, base: &'a Expr, name: &Name) -> Typed {
        if let Some(found) = self.static_member(line, base, name) {
            return found;
        }
        let base = self.value(base);
        let record = match &base.ty {
            Type::Named(record) => self.program.record(self.frame.scope, record),
            _ => None,
        };
        let field =
            record.and_then(|record| record.fields.iter().find(|field| field.name == *name));
        let ty = match (field, &**name) {
            (Some(field), _) => field.ty.clone(),
            (None, "balance") => {
                return Typed::new(Value::new(Head::Balance, vec![base.value]), WORD);
            }
            (None, "length") => WORD,
            (None, _) => Type::Unknown,
        };
        Typed { value: base.value.field(name), ty, in_storage: base.in_storage }
    }

    fn index(&mut self, base: &'a Expr, key: Option<&'a Expr>) -> Typed {
        let base = self.place(base);
        let Some(key) = key.map(|key| self.value(key).value) else { return base };
        let ty = match &base.ty {
            Type::Mapping(of) | Type::Array { of, .. } => (**of).clone(),
            Type::Bytes | Type::Word => Type::Word,
            _ => Type::Unknown,
        };
        Typed {
            value: Value::new(Head::Index, vec![base.value, key]),
            ty,
            in_storage: base.in_storage,
        }
    }

    fn invert(&mut self, inner: &'a Expr) -> Typed {
        let Typed { value, ty, .. } = self.value(inner);
        let constant = value.as_number().map(|number| Value::number(-number.max(1.0)));
        Typed::new(constant.unwrap_or_else(|| Value::mix(vec![value])), ty)
    }

    fn binary(&mut self, line: u32, operator: Operator, left: &'a Expr, right: &'a Expr) -> Typed {
        let left = self.value(left);
        let right = match operator {
            Operator::And => self.value_given(&left.value, right),
            Operator::Or => self.value_given(&left.value.negated(), right),
            _ => self.value(right),
        };
        self.operate(line, operator, left, right)
    }

    /// An operand that is only evaluated if `condition` holds.
    fn value_given(&mut self, condition: &Value, expr: &'a Expr) -> Typed {
        let known = self.path.known.clone();
        self.path.assume(condition);
        let value = self.value(expr);
        (self.path.known, self.path.ended) = (known, false);
        value
    }

    fn operate(&mut self, line: u32, operator: Operator, left: Typed, right: Typed) -> Typed {
        use Operator::*;
        let result = Value::binary(operator, left.value.clone(), right.value.clone());
        let width = |ty: &Type| if let Type::Integer { bits, .. } = ty { *bits } else { 0 };
        let ty = match operator {
            Or | And | Equal | Unequal | Less | AtMost | Greater | AtLeast => Type::Bool,
            Power | ShiftLeft | ShiftRight if width(&left.ty) > 0 => left.ty,
            _ if width(&right.ty) > width(&left.ty)
                && (width(&left.ty) > 0 || left.value.as_number().is_some()) =>
            {
                right.ty
            }
            _ => left.ty,
        };
        if matches!(operator, Add | Subtract | Multiply | Power | Remainder | ShiftLeft | Mask)
            && result.as_number().is_none()
            && result != left.value
        {
            let (bits, signed) =
                if let Type::Integer { bits, signed } = ty { (bits, signed) } else { (256, false) };
            let checked = self.since(8) && !self.frame.unchecked && operator != ShiftLeft;
            let (left, right, result) = (left.value, right.value, result.clone());
            if checked && operator == Subtract && !signed {
                self.path.assume(&Value::binary(AtMost, right.clone(), left.clone()));
            }
            self.emit(
                line,
                What::Arithmetic(Arithmetic {
                    operator,
                    left,
                    right,
                    result,
                    bits,
                    signed,
                    checked,
                }),
            );
        }
        Typed::new(result, ty)
    }

    fn choice(&mut self, condition: &'a Expr, a: &'a Expr, b: &'a Expr) -> Typed {
        let (_, holds) = self.test(condition);
        let (a, b) = (self.value_given(&holds, a), self.value_given(&holds.negated(), b));
        let ty = if a.ty == Type::Unknown { b.ty } else { a.ty.clone() };
        if a.in_storage { a } else { Typed::new(Value::either(a.value, b.value), ty) }
    }

    fn tuple(&mut self, items: &'a [Option<Expr>]) -> Typed {
        let items: Vec<_> = items.iter().flatten().map(|item| self.value(item)).collect();
        Typed::new(Value::new(Head::Record([].into()), values(&items)), Type::Unknown)
    }

    /// With no `value`, it is a `delete`.
    fn assign(
        &mut self,
        line: u32,
        operator: Option<Operator>,
        target: &'a Expr,
        value: Option<&'a Expr>,
    ) -> Typed {
        let given = value.map(|value| self.value(value));
        if let (Some(Expr { kind: ExprKind::Call(..), .. }), Some(given), Some(_)) =
            (value, &given, self.within)
        {
            self.overwritten.push(given.value.clone());
        }
        if let (ExprKind::Tuple(targets), Some(given)) = (&target.kind, &given) {
            for (index, target) in targets.iter().enumerate() {
                let Some(target) = target else { continue };
                let (place, part) =
                    (self.place(target), self.component(given, index, targets.len()));
                self.put(line, target, &place, part);
            }
            return given.clone();
        }
        let place = self.place(target);
        let given = match (operator, given) {
            (Some(operator), Some(given)) => {
                self.operate(line, operator, self.load(place.clone()), given)
            }
            (_, given) => given.unwrap_or_else(|| Typed::new(zero(&place.ty), place.ty.clone())),
        };
        self.put(line, target, &place, given.clone());
        given
    }

    fn put(&mut self, line: u32, target: &'a Expr, place: &Typed, given: Typed) {
        match &target.kind {
            ExprKind::Name(name) if self.path.locals.contains_key(name) => {
                self.set_local(name, given)
            }
            _ if place.in_storage => self.write(line, place, &given.value),
            // Before 0.5 a local can be used above its declaration.
            ExprKind::Name(name)
                if !self.since(5)
                    && self.program.lineage(self.contract).complete
                    && self.path.locals.len() < MAX_LOCALS =>
            {
                self.path.locals.insert(name.clone(), given);
            }
            _ => match root(target).and_then(|name| self.path.locals.get_mut(name)) {
                Some(whole) => whole.value = Value::mix(vec![whole.value.clone(), given.value]),
                None => drop(self.gap(line, Gap::Unresolved)),
            },
        }
    }

    pub(super) fn set_local(&mut self, name: &Name, given: Typed) {
        if let Some(local) = self.path.locals.get_mut(name) {
            // A pointer that is given something unknown still points somewhere in storage.
            if !local.in_storage || given.value.slot().is_some() {
                local.value = given.value;
            }
        }
    }

    /// A struct is written field by field.
    pub(super) fn write(&mut self, line: u32, place: &Typed, value: &Value) {
        let record = match (&place.ty, value.head()) {
            (Type::Named(name), Head::Record(_)) => self.program.record(self.frame.scope, name),
            _ => None,
        };
        let parts = match record {
            Some(record) => (record.fields.iter())
                .filter(|field| !matches!(field.ty, Type::Mapping(_)))
                .map(|field| {
                    (place.value.field(&field.name), value.field(&field.name), field.ty.clone())
                })
                .collect(),
            None => vec![(place.value.clone(), value.clone(), place.ty.clone())],
        };
        for (place, value, ty) in parts {
            self.path.store(&place, &value);
            self.emit(line, What::Write(Write { place, value, ty }));
        }
    }
}

/// The variable that `a.b[c]` is a part of.
fn root(expr: &Expr) -> Option<&Name> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => root(base),
        _ => None,
    }
}
