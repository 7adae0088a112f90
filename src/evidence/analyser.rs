//! Examines contracts, and remembers the results.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{Examination, Outline, context, facts::Program, syntax::Unit};
use crate::domain::{ContentHash, Contract, ContractPath, Imports, Language};

/// Imports past these many files count as not found.
const MAX_FILES: usize = 500;

pub struct Analyser {
    imports: Arc<dyn Imports>,
    imported: Mutex<HashMap<(ContentHash, bool), Arc<Parsed>>>,
    examined: Mutex<HashMap<(ContractPath, ContentHash), Arc<Examination>>>,
}

struct Parsed {
    outline: Arc<Outline>,
    unit: Unit,
}

/// A parent or an interface that stands in another file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub path: ContractPath,
    pub name: Arc<str>,
    pub text: String,
}

impl Analyser {
    /// `imports` must keep giving the same files: after an edit, make a new analyser.
    pub fn new(imports: Arc<dyn Imports>) -> Self {
        Self { imports, imported: Mutex::default(), examined: Mutex::default() }
    }

    pub fn examine(&self, contract: &Contract) -> Arc<Examination> {
        let key = (contract.path.clone(), contract.content.clone());
        if let Some(known) = self.examined.lock().get(&key) {
            return known.clone();
        }
        let files = self.files(contract);
        let examination = Arc::new(Examination::new(files[0].1.outline.clone(), &program(&files)));
        self.examined.lock().entry(key).or_insert(examination).clone()
    }

    /// The parents and interfaces that a contract needs from other files, nearest first.
    pub fn context(&self, contract: &Contract) -> Vec<Excerpt> {
        let files = self.files(contract);
        let program = program(&files);
        let excerpt = |scope: usize| {
            let (file, definition) =
                (&files[program.scope(scope).unit].0, program.definition(scope));
            let text = file.lines(definition.span?).flat_map(|(_, line)| [line, "\n"]).collect();
            Some(Excerpt { path: file.path.clone(), name: definition.name.clone(), text })
        };
        context::needed(&files[0].1.outline, &program).into_iter().filter_map(excerpt).collect()
    }

    /// Only a file that others import is worth keeping.
    fn parse(&self, contract: &Contract, keep: bool) -> Arc<Parsed> {
        let key = (contract.content.clone(), contract.language() == Language::Vyper);
        if let Some(known) = self.imported.lock().get(&key) {
            return known.clone();
        }
        let (outline, unit) = Outline::with_tree(contract);
        let parsed = Arc::new(Parsed { outline: Arc::new(outline), unit });
        if keep { self.imported.lock().entry(key).or_insert(parsed).clone() } else { parsed }
    }

    /// The contract, then all that it imports, nearest first.
    fn files(&self, contract: &Contract) -> Vec<(Contract, Arc<Parsed>)> {
        let mut files = vec![(contract.clone(), self.parse(contract, false))];
        let mut seen = HashSet::from([contract.path.clone()]);
        let mut next = 0;
        while let Some((file, parsed)) = files.get(next).cloned() {
            let imports = parsed.unit.imports.iter();
            for imported in
                imports.filter_map(|import| self.imports.resolve(&file.path, &import.path))
            {
                if files.len() == MAX_FILES {
                    return files;
                }
                if seen.insert(imported.path.clone()) {
                    let parsed = self.parse(&imported, true);
                    files.push((imported, parsed));
                }
            }
            next += 1;
        }
        files
    }
}

fn program(files: &[(Contract, Arc<Parsed>)]) -> Program<'_> {
    Program::new(&Vec::from_iter(files.iter().map(|(_, parsed)| &parsed.unit)))
}
