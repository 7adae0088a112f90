//! What else must be read to understand a file, or one function of it.

use std::{collections::BTreeSet, sync::Arc};

use indexmap::IndexSet;

use super::{
    Outline,
    facts::{Member, Program},
    syntax::{self, DefinitionKind, Function, FunctionKind, Unit},
};
use crate::domain::{Language, Span};

/// A function, with what is needed to read it alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// `Contract.function`.
    pub function: Arc<str>,
    pub span: Span,
    /// The state, structs and modifiers that it touches, ascending.
    pub needs: Vec<Span>,
}

/// The scopes in other files that the file inherits from, then the interfaces that it names.
pub fn needed(outline: &Outline, program: &Program) -> IndexSet<usize> {
    let parents = program.own().flat_map(|scope| program.lineage(scope).scopes.iter().copied());
    let named =
        outline.tokens.texts(0..outline.tokens.count()).filter_map(|word| program.named(word));
    let interfaces =
        named.filter(|&scope| program.definition(scope).kind == DefinitionKind::Interface);
    parents.chain(interfaces).filter(|&scope| program.scope(scope).unit != 0).collect()
}

pub fn slices(outline: &Outline) -> Vec<Slice> {
    let unit = match outline.language {
        Language::Solidity => syntax::parse(&outline.tokens),
        Language::Vyper => Unit::default(),
    };
    let program = Program::new(&[&unit]);
    let owners = program
        .own()
        .flat_map(|scope| program.definition(scope).functions.iter().map(move |f| (scope, f)));
    let mut bodies: Vec<_> = owners.filter(|(_, function)| function.body.is_some()).collect();
    bodies.sort_by_key(|(_, function)| function.tokens.start);
    let slice = |(index, function): (usize, &super::Function)| {
        let mut needs = BTreeSet::new();
        if let Some(&(scope, body)) = bodies.get(index) {
            touch(outline, &program, scope, body, &mut needs);
        }
        needs.remove(&function.span);
        Slice {
            function: function.qualified.clone(),
            span: function.span,
            needs: Vec::from_iter(needs),
        }
    };
    outline.functions().iter().enumerate().map(slice).collect()
}

fn touch(
    outline: &Outline,
    program: &Program,
    scope: usize,
    function: &Function,
    needs: &mut BTreeSet<Span>,
) {
    let words = outline.tokens.texts(function.tokens.clone());
    for (owner, member) in words.filter_map(|word| program.lookup(scope, word)) {
        match member {
            Member::Variable(index) => {
                let (_, state) = program.variable(owner, index);
                needs.insert(state.span);
                let record =
                    state.variable.ty.element().and_then(|name| program.record(owner, name));
                needs.extend(record.map(|record| record.span));
            }
            Member::Record(record) => drop(needs.insert(record.span)),
            Member::Function(modifier)
                if modifier.kind == FunctionKind::Modifier
                    && function.kind != FunctionKind::Modifier
                    && needs.insert(modifier.span) =>
            {
                touch(outline, program, owner, modifier, needs);
            }
            _ => {}
        }
    }
}
