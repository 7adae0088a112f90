//! Projects, datasets and explorers: which contracts there are, and what a model may see of them.
//!
//! Files are only ever read. Nothing in a project is executed, its build configuration included.

mod dataset;
pub mod explorer;
pub mod fetch;
mod foundry;
mod imports;
mod labels;
mod listing;
mod location;
mod names;
mod scope;
mod source;
mod unpack;
mod view;
mod walk;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use self::{imports::Resolver, names::Names};
pub use self::{
    labels::read_labels,
    listing::Listing,
    location::{Layout, Location, locate},
    scope::Scope,
    source::{LARGEST_CONTRACT, is_contract},
    view::View,
};
use crate::domain::{Contract, ContractPath, Imports, Labels, Taxonomy, digest};

/// The contracts in scope, read into memory.
pub struct Corpus {
    /// The project's or the dataset's folder, or a file that stands alone.
    pub root: PathBuf,
    /// `None` for a project.
    pub labels: Option<Labels>,
    /// How many dependencies, tests, scripts and excluded files were left out.
    pub out_of_scope: usize,
    /// What could not be read or matched, a sentence each.
    pub problems: Vec<String>,
    location: Location,
    contracts: Vec<Contract>,
    names: Names,
    resolver: Option<Resolver>,
}

impl Corpus {
    /// `labels` stand in for a dataset's own, and make a dataset of a project.
    pub fn open(
        location: &Location,
        taxonomy: &Taxonomy,
        labels: Option<Labels>,
        scope: &Scope,
    ) -> Result<Self> {
        let mut listing = Listing::of(location, taxonomy, labels, scope)?;
        listing.paths.retain(|path| scope.only.as_ref().is_none_or(|only| only.contains(path)));
        let allowance = source::Allowance::default();
        let read = |path| allowance.spend(&location.root, || listing.read(path));
        let read: Vec<_> = listing.paths.par_iter().map(read).collect::<Result<_>>()?;
        let mut contracts = Vec::with_capacity(read.len());
        for contract in read {
            match contract {
                Ok(contract) => contracts.push(contract),
                Err(error) if location.layout == Layout::File => return Err(error),
                Err(error) => listing.problems.push(format!("{error:#}")),
            }
        }
        Ok(Self {
            root: location.root.clone(),
            labels: listing.labels,
            out_of_scope: listing.out_of_scope,
            problems: listing.problems,
            location: location.clone(),
            contracts,
            names: listing.names,
            resolver: Some(Resolver::new(&location.base)),
        })
    }

    /// A corpus that reads nothing from disk.
    pub fn of(
        root: impl Into<PathBuf>,
        mut contracts: Vec<Contract>,
        labels: Option<Labels>,
    ) -> Self {
        let root = root.into();
        contracts.sort_by(|a, b| a.path.cmp(&b.path));
        Self {
            location: Location::plain(&root),
            root,
            labels,
            out_of_scope: 0,
            problems: Vec::new(),
            names: Names::new(contracts.iter().map(|contract| &contract.path)),
            contracts,
            resolver: None,
        }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// Sorted by path.
    pub fn contracts(&self) -> &[Contract] {
        &self.contracts
    }

    pub fn get(&self, path: &str) -> Option<&Contract> {
        let at = self.contracts.binary_search_by(|contract| contract.path.as_str().cmp(path));
        at.ok().map(|at| &self.contracts[at])
    }

    /// The contract that a transcript or a tool means, though it may write more or less of the path.
    pub fn find(&self, name: &str) -> Option<&Contract> {
        self.get(name).or_else(|| self.get(self.names.find(name)?))
    }

    /// For a contract that stands in two folders: its other copy, if that is the one that `name`
    /// means. The code is the same, but other comments put it on other lines.
    pub fn copy(&self, name: &str) -> Option<Contract> {
        let path = self.names.copy(name)?;
        source::read(&self.file(path), path.clone()).ok()
    }

    /// Whether `name` is a file of the project that is out of scope.
    pub fn is_left_out(&self, name: &str) -> bool {
        self.names.is_left_out(name)
    }

    pub fn is_dataset(&self) -> bool {
        self.labels.is_some()
    }

    /// Where a contract is on disk.
    pub fn file(&self, path: &ContractPath) -> PathBuf {
        self.location.base.join(path.as_str())
    }

    /// The contracts under the path that was given, each once.
    pub fn asked(&self) -> Vec<&Contract> {
        let files = self.asked_files().into_iter();
        let mut asked: Vec<_> = files.map(|(_, contract)| contract).collect();
        asked.sort_by_key(|contract| &contract.path);
        asked.dedup_by_key(|contract| &contract.path);
        asked
    }

    /// The same, with their paths relative to the one that was given. A contract that stands in
    /// two folders comes under both paths.
    pub fn asked_files(&self) -> Vec<(String, &Contract)> {
        let given = &self.location.given;
        let from_given = |path: &ContractPath| {
            let file = self.file(path);
            let rest = file.strip_prefix(given).ok()?;
            source::slashed(if rest == Path::new("") { Path::new(path.file_name()) } else { rest })
        };
        let copies = self.names.copies().filter_map(|(copy, of)| Some((copy, self.get(of)?)));
        let mut files: Vec<_> = (self.contracts.iter().map(|contract| (&contract.path, contract)))
            .chain(copies)
            .filter_map(|(path, contract)| Some((from_given(path)?, contract)))
            .collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files
    }

    /// A seeded sample of [`Self::asked`], sorted by path. A larger limit only adds to it.
    pub fn sample(&self, limit: Option<usize>, seed: u64) -> Vec<&Contract> {
        let mut sample = self.asked();
        if let Some(limit) = limit {
            let seed = seed.to_string();
            sample.sort_by_cached_key(|contract| digest([seed.as_str(), &contract.path]));
            sample.truncate(limit);
            sample.sort_by_key(|contract| &contract.path);
        }
        sample
    }

    /// What a model may see. A dataset's comments state the answer; a project's state intent.
    pub fn view(&self, contract: &Contract) -> View {
        if self.is_dataset() { View::bare(contract) } else { View::whole(contract) }
    }
}

impl Imports for Corpus {
    fn resolve(&self, from: &ContractPath, import: &str) -> Option<Contract> {
        let known = |path: &str| self.get(path).cloned();
        match &self.resolver {
            Some(resolver) => resolver.resolve(from, import, known),
            None => known(&imports::direct(from, import)),
        }
    }
}
