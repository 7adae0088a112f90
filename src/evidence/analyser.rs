//! Examines contracts, and remembers the results.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{Examination, Outline, context, facts::Program};
use crate::domain::{ContentHash, Contract, ContractPath, Imports, Language};

/// Imports past these many files count as not found.
const MAX_FILES: usize = 500;

pub struct Analyser {
    imports: Arc<dyn Imports>,
    outlines: Mutex<HashMap<(ContentHash, bool), Arc<Outline>>>,
    examined: Mutex<HashMap<(ContractPath, ContentHash), Arc<Examination>>>,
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
        Self { imports, outlines: Mutex::default(), examined: Mutex::default() }
    }

    pub fn examine(&self, contract: &Contract) -> Arc<Examination> {
        let key = (contract.path.clone(), contract.content.clone());
        if let Some(known) = self.examined.lock().get(&key) {
            return known.clone();
        }
        let files = self.files(contract);
        let examination = Arc::new(Examination::new(files[0].1.clone(), &program(&files)));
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
        context::needed(&files[0].1, &program).into_iter().filter_map(excerpt).collect()
    }

    fn outline(&self, contract: &Contract) -> Arc<Outline> {
        let key = (contract.content.clone(), contract.language() == Language::Vyper);
        if let Some(known) = self.outlines.lock().get(&key) {
            return known.clone();
        }
        let outline = Arc::new(Outline::of(contract));
        self.outlines.lock().entry(key).or_insert(outline).clone()
    }

    /// The contract, then all that it imports, nearest first.
    fn files(&self, contract: &Contract) -> Vec<(Contract, Arc<Outline>)> {
        let mut files = vec![(contract.clone(), self.outline(contract))];
        let mut seen = HashSet::from([contract.path.clone()]);
        let mut next = 0;
        while let Some((file, outline)) = files.get(next).cloned() {
            let imports = outline.unit.imports.iter();
            for imported in
                imports.filter_map(|import| self.imports.resolve(&file.path, &import.path))
            {
                if files.len() < MAX_FILES && seen.insert(imported.path.clone()) {
                    let outline = self.outline(&imported);
                    files.push((imported, outline));
                }
            }
            next += 1;
        }
        files
    }
}

fn program(files: &[(Contract, Arc<Outline>)]) -> Program<'_> {
    Program::new(&Vec::from_iter(files.iter().map(|(_, outline)| &outline.unit)))
}
