//! The names that the language itself gives a meaning.

use super::{WORD, Walk, bits, inline::values, path::Typed};
use crate::evidence::{
    facts::{
        What,
        program::Member,
        value::{Head, Source, Value},
    },
    syntax::{Argument, Expr, ExprKind, Name, Operator, Type},
};

impl<'a> Walk<'_, 'a> {
    /// The name that `expr` is, unless a variable has it.
    pub(super) fn namespace(&self, expr: &'a Expr) -> Option<&'a str> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        let is_variable = self.path.locals.contains_key(name)
            || matches!(
                self.program.lookup(self.frame.scope, name),
                Some((_, Member::Variable(_)))
            );
        (!is_variable && !matches!(&**name, "this" | "now")).then_some(name)
    }

    /// `msg.sender`, `State.Open`, `Library.CONSTANT`, `type(uint).max` and their like.
    pub(super) fn static_member(
        &mut self,
        line: u32,
        base: &'a Expr,
        name: &Name,
    ) -> Option<Typed> {
        if let ExprKind::Call(callee, arguments) = &base.kind
            && self.namespace(callee) == Some("type")
        {
            return Some(match (arguments.first().map(|argument| &argument.value.kind), &**name) {
                (Some(ExprKind::Type(ty)), "max") => {
                    Typed::new(Value::number(f64::from(bits(ty)).exp2() - 1.0), ty.clone())
                }
                _ => Typed::new(Head::Symbol(name.clone()), Type::Unknown),
            });
        }
        let global = |source, ty| Typed::new(Head::Global(source), ty);
        let space = self.namespace(base)?;
        Some(match (space, &**name) {
            ("msg", "sender") => global(Source::Sender, Type::Address),
            ("msg", "value") => global(Source::Payment, WORD),
            ("msg", "data" | "sig") => global(Source::Input, Type::Bytes),
            ("tx", "origin") => self.observe(line, Source::Origin, Type::Address),
            ("block", "timestamp") => self.observe(line, Source::Timestamp, WORD),
            ("block", "number") => self.observe(line, Source::BlockNumber, WORD),
            ("block", "coinbase") => self.observe(line, Source::Entropy, Type::Address),
            ("block", "difficulty" | "prevrandao" | "gaslimit") => {
                self.observe(line, Source::Entropy, WORD)
            }
            ("msg" | "tx" | "block", _) => Typed::new(Head::Global(Source::Unknown), WORD),
            _ => match self.program.named(space).and_then(|scope| self.program.lookup(scope, name))
            {
                Some((scope, Member::Variable(index))) => self.state(line, scope, index),
                _ => Typed::new(Head::Symbol(name.clone()), Type::Unknown),
            },
        })
    }

    pub(super) fn demand(&mut self, arguments: &'a [Argument]) -> Typed {
        if let Some((first, message)) = arguments.split_first() {
            let (test, holds) = self.test(&first.value);
            self.arguments(message);
            self.path.assume(&holds);
            self.path.ended |= matches!(first.value.kind, ExprKind::Bool(false));
            self.require(test, holds);
        }
        self.unknown()
    }

    pub(super) fn builtin(&mut self, line: u32, name: &str, arguments: &[Typed]) -> Option<Typed> {
        let parts = values(arguments);
        Some(match name {
            "keccak256" | "sha3" | "sha256" | "ripemd160" => {
                let hash = Value::new(Head::Hash, parts);
                self.emit(line, What::Hash(hash.clone()));
                Typed::new(hash, Type::Word)
            }
            "blockhash" => {
                self.observe(line, Source::Entropy, Type::Word);
                Typed::new(Value::new(Head::BlockHash, parts), Type::Word)
            }
            "selfdestruct" | "suicide" => {
                let heir = parts.into_iter().next().unwrap_or_else(|| self.unknown().value);
                self.emit(line, What::Destroy(heir));
                self.frame.returned.push(self.path.end());
                self.unknown()
            }
            "revert" => {
                self.path.ended = true;
                self.unknown()
            }
            "ecrecover" => Typed::new(Head::Global(Source::Signer), Type::Address),
            "gasleft" | "blobhash" => Typed::new(Head::Global(Source::Unknown), WORD),
            "addmod" | "mulmod" => {
                let modulus = parts.last()?.clone();
                Typed::new(Value::binary(Operator::Remainder, Value::mix(parts), modulus), WORD)
            }
            "type" | "log0" | "log1" | "log2" | "log3" | "log4" => self.unknown(),
            _ => return None,
        })
    }

    pub(super) fn convert(&mut self, line: u32, ty: Type, mut arguments: Vec<Typed>) -> Typed {
        let Some(from) = arguments.pop() else { return self.unknown() };
        let mut value = from.value;
        if let &Type::Integer { bits: to, signed } = &ty {
            if let Some(negative @ ..0.0) = value.as_number().filter(|_| !signed) {
                value = Value::number(f64::from(to).exp2() + negative);
            } else if matches!(from.ty, Type::Integer { bits, .. } if bits > to) {
                self.emit(line, What::Narrow { value: value.clone(), bits: to });
            } else if !signed && matches!(from.ty, Type::Integer { signed: true, .. }) {
                self.emit(line, What::Unsign(value.clone()));
            }
        }
        Typed::new(value, ty)
    }

    /// `push` and `pop`.
    pub(super) fn resize(
        &mut self,
        line: u32,
        array: &Typed,
        name: &str,
        arguments: &[Typed],
    ) -> Typed {
        let length =
            Typed { value: array.value.field(&"length".into()), ty: WORD, in_storage: true };
        let operator = if name == "push" { Operator::Add } else { Operator::Subtract };
        let old = self.path.load(&length.value);
        let new = Value::binary(operator, old.clone(), Value::number(1.0));
        self.write(line, &length, &new);
        let ty =
            if let Type::Array { of, .. } = &array.ty { (**of).clone() } else { Type::Unknown };
        let last = Typed {
            value: Value::new(Head::Index, vec![array.value.clone(), old]),
            ty,
            in_storage: true,
        };
        match arguments {
            [element] => {
                self.write(line, &last, &element.value);
                Typed::new(new, WORD)
            }
            _ => last,
        }
    }
}
