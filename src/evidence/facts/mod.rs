//! What a file's code does, worked out with no compiler. Nothing here knows of any class.

mod access;
mod bounds;
mod call;
mod event;
mod locks;
mod logic;
mod model;
mod program;
mod trace;
mod trust;
mod value;
mod walk;

use std::collections::HashSet;

use super::syntax::{DefinitionKind, Function, FunctionKind, Type};
pub use access::Access;
pub use call::{Call, CallKind};
pub use event::*;
pub use locks::Locks;
pub use model::Model;
use program::Callee;
pub use program::{Member, Program};
pub use trace::{Entry, Trace};
pub use trust::{Role, Trust};
pub use value::{Head, Slot, Source, Value};
use walk::Walk;

/// The statements and expressions that all the traces of one file may visit.
const MAX_FILE_STEPS: usize = 1_000_000;

pub struct Facts {
    /// One for each contract that nothing else in the file inherits, and for each library.
    pub models: Vec<Model>,
    /// What was not understood, outside any one function.
    pub gaps: Vec<(u32, Gap)>,
}

struct Survey<'p, 'a> {
    program: &'p Program<'a>,
    steps_left: usize,
    covered: HashSet<usize>,
    gaps: Vec<(u32, Gap)>,
}

impl Facts {
    pub fn of(program: &Program) -> Self {
        let steps_left = MAX_FILE_STEPS;
        let mut survey = Survey { program, steps_left, covered: HashSet::new(), gaps: Vec::new() };
        let parents = program.own().flat_map(|scope| &program.definition(scope).parents);
        let inherited: HashSet<_> =
            parents.filter_map(|parent| program.named(&parent.name)).collect();
        let mut leaves: Vec<_> = program.own().filter(|scope| !inherited.contains(scope)).collect();
        // Contracts go first, so that a library's functions are seen with their callers.
        leaves.sort_by_key(|&scope| !is_contract(program, scope));
        let is_whole = leaves.iter().any(|&scope| is_deployable(program, scope));
        let models = leaves.into_iter().map(|scope| survey.model(scope, is_whole)).collect();
        for scope in program.own() {
            let definition = program.definition(scope);
            survey.gaps.extend(definition.damage.map(|line| (line, Gap::Unparsed)));
            if definition.kind != DefinitionKind::Interface && !program.lineage(scope).complete {
                survey.gaps.push((definition.span.map_or(1, |span| span.first), Gap::Parent));
            }
        }
        Self { models, gaps: survey.gaps }
    }
}

impl<'a> Survey<'_, 'a> {
    /// In a file that `is_whole`, what its contracts leave uncalled in their parents and libraries is dead.
    fn model(&mut self, contract: usize, is_whole: bool) -> Model {
        let program = self.program;
        let line = program.definition(contract).span.map_or(1, |span| span.first);
        let lineage = &program.lineage(contract).scopes;
        if lineage[1..].iter().any(|&scope| program.definition(scope).damage.is_some()) {
            self.gaps.push((line, Gap::Unparsed));
        }
        let mut traces = Vec::from_iter(self.trace(line, contract, Walk::deployment));
        if is_contract(program, contract) {
            for callee in self.entries(contract) {
                traces.extend(
                    self.trace(line, contract, |walk| walk.function(callee, Entry::Transaction)),
                );
            }
        }
        let is_alive = |&&scope: &&usize| {
            program.scope(scope).unit == 0
                && (!is_whole || (scope == contract && is_contract(program, scope)))
        };
        for &scope in lineage.iter().filter(is_alive) {
            // Private functions go last, since the others may call them.
            let mut functions: Vec<_> = program.definition(scope).functions.iter().collect();
            functions.sort_by_key(|function| function.private);
            for function in functions.into_iter().filter(|function| function.body.is_some()) {
                if !self.covered.contains(&function.tokens.start) {
                    let callee = Callee { scope, function };
                    traces.extend(
                        self.trace(line, contract, |walk| walk.function(callee, Entry::Dormant)),
                    );
                }
            }
        }
        let is_whole = is_deployable(program, contract) && program.lineage(contract).complete;
        Model::new(traces, line, is_whole, program.compiler)
    }

    fn trace<'p>(
        &'p mut self,
        line: u32,
        contract: usize,
        run: impl FnOnce(Walk<'p, 'a>) -> (Trace, usize),
    ) -> Option<Trace> {
        if self.steps_left == 0 {
            self.gaps.push((line, Gap::Budget));
            return None;
        }
        let (trace, steps) = run(Walk::new(self.program, contract));
        self.steps_left = self.steps_left.saturating_sub(steps + 1);
        self.covered.extend(&trace.covers);
        Some(trace)
    }

    /// The functions that a transaction can call: of each signature, the most derived with a body.
    fn entries(&self, contract: usize) -> Vec<Callee<'a>> {
        let (mut seen, mut entries) = (HashSet::new(), Vec::new());
        for &scope in self.program.lineage(contract).scopes.iter().filter(|_| self.steps_left > 0) {
            for function in &self.program.definition(scope).functions {
                let is_callable =
                    matches!(function.kind, FunctionKind::Function | FunctionKind::Fallback);
                if is_callable
                    && function.body.is_some()
                    && seen.insert(signature(function))
                    && function.exposed
                {
                    entries.push(Callee { scope, function });
                }
            }
        }
        entries
    }
}

fn signature(function: &Function) -> (&str, Vec<&Type>) {
    (&function.name, function.parameters.iter().map(|parameter| &parameter.ty).collect())
}

fn is_contract(program: &Program, scope: usize) -> bool {
    matches!(program.definition(scope).kind, DefinitionKind::Contract | DefinitionKind::Abstract)
}

/// Before 0.6 an interface is often written as a contract with no bodies.
fn is_deployable(program: &Program, scope: usize) -> bool {
    let definition = program.definition(scope);
    definition.kind == DefinitionKind::Contract
        && definition.functions.iter().all(|function| function.body.is_some())
}
