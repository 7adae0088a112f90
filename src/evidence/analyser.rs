//! Examines contracts, and remembers the results.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use super::{Examination, Outline};
use crate::domain::{ContentHash, Contract, ContractPath, Imports};

pub struct Analyser {
    _imports: Arc<dyn Imports>,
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
    pub fn new(imports: Arc<dyn Imports>) -> Self {
        Self { _imports: imports, examined: Mutex::default() }
    }

    pub fn examine(&self, contract: &Contract) -> Arc<Examination> {
        let key = (contract.path.clone(), contract.content.clone());
        let examine = || Arc::new(Examination::new(Arc::new(Outline::of(contract))));
        self.examined.lock().entry(key).or_insert_with(examine).clone()
    }

    /// The parents and interfaces that a contract needs from other files, nearest first.
    pub fn context(&self, _: &Contract) -> Vec<Excerpt> {
        Vec::new()
    }
}
