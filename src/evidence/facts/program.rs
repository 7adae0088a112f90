//! A file with all that it imports, and what each name in them means.

use std::{cell::OnceCell, collections::HashMap};

use super::value::Slot;
use crate::evidence::syntax::{
    Definition, DefinitionKind, Function, FunctionKind, Name, Record, StateVariable, Unit,
};

/// A contract with more ancestors counts as having one that was not found.
const MAX_ANCESTORS: usize = 100;

pub struct Program<'a> {
    scopes: Vec<Scope<'a>>,
    by_name: HashMap<&'a str, usize>,
    /// The scopes that stand outside every contract.
    files: Vec<usize>,
    records: HashMap<&'a str, &'a Record>,
    /// The oldest compiler that can build all of it.
    pub compiler: Option<u32>,
}

/// A contract, library or interface, or the top of a file.
pub struct Scope<'a> {
    pub definition: &'a Definition,
    /// Which unit it stands in. The file under examination is 0.
    pub unit: usize,
    lineage: OnceCell<Lineage>,
    members: OnceCell<HashMap<&'a str, Vec<Member<'a>>>>,
}

pub struct Lineage {
    /// Itself, then its ancestors, the most derived first.
    pub scopes: Vec<usize>,
    pub complete: bool,
}

#[derive(Clone, Copy)]
pub enum Member<'a> {
    Variable(usize),
    Function(&'a Function),
    Record(&'a Record),
    Scalar,
    Signal,
}

/// A function, and the scope that declares it.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub scope: usize,
    pub function: &'a Function,
}

impl<'a> Program<'a> {
    /// The nearest unit comes first, and its names win.
    pub fn new(units: &[&'a Unit]) -> Self {
        let compiler = units.iter().filter_map(|unit| unit.oldest_compiler).max();
        let mut program = Self {
            scopes: Vec::new(),
            by_name: HashMap::new(),
            files: Vec::new(),
            records: HashMap::new(),
            compiler,
        };
        for (index, unit) in units.iter().enumerate() {
            unit.definitions.iter().for_each(|definition| program.add(index, definition));
        }
        let aliases =
            units.iter().flat_map(|unit| &unit.imports).flat_map(|import| &import.aliases);
        for (alias, name) in aliases {
            if let Some(scope) = program.named(name) {
                program.by_name.entry(alias).or_insert(scope);
            }
        }
        program
    }

    fn add(&mut self, unit: usize, definition: &'a Definition) {
        let index = self.scopes.len();
        for record in &definition.records {
            self.records.entry(&record.name).or_insert(record);
        }
        if definition.kind == DefinitionKind::File {
            self.files.push(index);
        } else {
            self.by_name.entry(&definition.name).or_insert(index);
        }
        self.scopes.push(Scope {
            definition,
            unit,
            lineage: OnceCell::new(),
            members: OnceCell::new(),
        });
    }

    /// The scopes of the file under examination.
    pub fn own(&self) -> std::ops::Range<usize> {
        0..self.scopes.partition_point(|scope| scope.unit == 0)
    }

    pub fn scope(&self, index: usize) -> &Scope<'a> {
        &self.scopes[index]
    }

    pub fn definition(&self, scope: usize) -> &'a Definition {
        self.scopes[scope].definition
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn lineage(&self, scope: usize) -> &Lineage {
        self.scopes[scope].lineage.get_or_init(|| {
            let mut lineage = Lineage { scopes: Vec::new(), complete: true };
            self.ascend(scope, &mut Vec::new(), &mut lineage);
            lineage.scopes.reverse();
            lineage
        })
    }

    /// Parents are listed most basic first, so each contract lands after all that it inherits.
    fn ascend(&self, scope: usize, seen: &mut Vec<usize>, lineage: &mut Lineage) {
        seen.push(scope);
        for parent in &self.definition(scope).parents {
            match self.named(&parent.name) {
                Some(parent) if parent != scope && lineage.scopes.contains(&parent) => {}
                Some(parent) if !seen.contains(&parent) && seen.len() <= MAX_ANCESTORS => {
                    self.ascend(parent, seen, lineage);
                }
                _ => lineage.complete = false,
            }
        }
        lineage.scopes.push(scope);
    }

    /// What `name` can mean in these scopes, in their order.
    pub fn members<'s>(
        &'s self,
        scopes: &'s [usize],
        name: &'s str,
    ) -> impl Iterator<Item = (usize, Member<'a>)> + 's {
        scopes.iter().flat_map(move |&scope| {
            let found = self.scopes[scope].members().get(name);
            found.into_iter().flatten().map(move |&member| (scope, member))
        })
    }

    /// What `name` means to code in `scope`.
    pub fn lookup(&self, scope: usize, name: &str) -> Option<(usize, Member<'a>)> {
        let inherited = self.members(&self.lineage(scope).scopes, name).next();
        inherited.or_else(|| self.members(&self.files, name).next())
    }

    /// The functions or modifiers of that name in these scopes.
    pub fn functions(&self, scopes: &[usize], name: &str) -> Vec<Callee<'a>> {
        let functions = self.members(scopes, name).filter_map(|(scope, member)| match member {
            Member::Function(function) => Some(Callee { scope, function }),
            _ => None,
        });
        functions.collect()
    }

    pub fn free_functions(&self, name: &str) -> Vec<Callee<'a>> {
        self.functions(&self.files, name)
    }

    /// The libraries and functions that `using` names for `scope`.
    pub fn attachments(&self, scope: usize) -> impl Iterator<Item = &'a Name> {
        let scopes = self.lineage(scope).scopes.iter().chain(&self.files);
        scopes.flat_map(|&scope| &self.definition(scope).attached)
    }

    /// The functions of that name that `using` makes callable on values in `scope`.
    pub fn attached(&self, scope: usize, name: &str) -> Vec<Callee<'a>> {
        let found = self.attachments(scope).flat_map(|attached| match self.named(attached) {
            Some(library) => self.functions(&[library], name),
            None if **attached == *name => self.free_functions(name),
            None => Vec::new(),
        });
        found.collect()
    }

    /// A type keeps only the last part of its name, so a struct may stand in any scope.
    pub fn record(&self, scope: usize, name: &str) -> Option<&'a Record> {
        match self.lookup(scope, name) {
            Some((_, Member::Record(record))) => Some(record),
            Some(_) => None,
            None if self.named(name).is_some() => None,
            None => self.records.get(name).copied(),
        }
    }

    pub fn variable(&self, scope: usize, index: usize) -> (Slot, &'a StateVariable) {
        (Slot::Declared { definition: scope, index }, &self.definition(scope).variables[index])
    }
}

impl<'a> Scope<'a> {
    fn members(&self) -> &HashMap<&'a str, Vec<Member<'a>>> {
        self.members.get_or_init(|| {
            let mut members = HashMap::<_, Vec<_>>::new();
            let mut add = |name: &'a str, member| members.entry(name).or_default().push(member);
            let Definition { variables, functions, records, scalars, signals, .. } =
                self.definition;
            for (index, state) in variables.iter().enumerate() {
                add(&state.variable.name, Member::Variable(index));
            }
            let callable = functions.iter().filter(|f| f.kind != FunctionKind::Constructor);
            callable.for_each(|function| add(&function.name, Member::Function(function)));
            records.iter().for_each(|record| add(&record.name, Member::Record(record)));
            scalars.iter().for_each(|name| add(name, Member::Scalar));
            signals.iter().for_each(|name| add(name, Member::Signal));
            members
        })
    }
}
