//! Matches a path as another file writes it to a contract's own.

use std::collections::{BTreeMap, HashMap};

use super::source::tidy;
use crate::domain::ContractPath;

#[derive(Default)]
pub struct Names {
    /// Keyed by file name in lower case.
    files: HashMap<String, Vec<Named>>,
    copies: BTreeMap<ContractPath, ContractPath>,
}

struct Named {
    path: ContractPath,
    in_scope: bool,
}

impl Names {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a ContractPath>) -> Self {
        let mut names = Self::default();
        paths.into_iter().for_each(|path| names.add(path.clone(), true));
        names
    }

    /// A file that is out of scope is known too, so that it is never taken for its namesake.
    pub fn add(&mut self, path: ContractPath, in_scope: bool) {
        let key = path.file_name().to_lowercase();
        self.files.entry(key).or_default().push(Named { path, in_scope });
    }

    /// From now on, `copy` is another name for `of`.
    pub fn unite(&mut self, copy: ContractPath, of: ContractPath) {
        self.copies.insert(copy, of);
    }

    pub fn copies(&self) -> impl Iterator<Item = (&ContractPath, &ContractPath)> {
        self.copies.iter()
    }

    /// `None` where no contract in scope fits, or several fit equally well.
    pub fn find(&self, name: &str) -> Option<&ContractPath> {
        let fitting = self.fitting(name);
        let mut paths = (fitting.iter().filter(|named| named.in_scope))
            .map(|named| self.copies.get(&named.path).unwrap_or(&named.path));
        paths.next().filter(|first| paths.all(|other| other == *first))
    }

    /// The copy that `name` means, if it means one and not the contract that stands for it.
    pub fn copy(&self, name: &str) -> Option<&ContractPath> {
        match self.fitting(name)[..] {
            [named] if self.copies.contains_key(&named.path) => Some(&named.path),
            _ => None,
        }
    }

    pub fn is_left_out(&self, name: &str) -> bool {
        let fitting = self.fitting(name);
        !fitting.is_empty() && fitting.iter().all(|named| !named.in_scope)
    }

    /// The files that fit `name` best.
    fn fitting(&self, name: &str) -> Vec<&Named> {
        let name = tidy(name);
        let key = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        let (name, files) = match self.files.get(&key) {
            Some(files) => (name, Some(files)),
            None => (name + ".sol", self.files.get(&(key + ".sol"))),
        };
        let fits = || files.into_iter().flatten().map(|named| (fit(&name, &named.path), named));
        let best = fits().filter_map(|(fit, _)| fit).max();
        fits().filter(|(fit, _)| fit.is_some() && *fit == best).map(|(_, named)| named).collect()
    }
}

/// One must end in the whole of the other. More shared parts fit better; then the same letter
/// case; then the whole of the contract's path.
fn fit(name: &str, path: &str) -> Option<(usize, bool, bool)> {
    let (mut shared, mut same_case) = (0, true);
    for (ours, theirs) in path.rsplit('/').zip(name.rsplit('/')) {
        if !ours.eq_ignore_ascii_case(theirs) {
            return None;
        }
        shared += 1;
        same_case &= ours == theirs;
    }
    Some((shared, same_case, shared == path.split('/').count()))
}
