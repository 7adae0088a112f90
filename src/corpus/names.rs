//! Matches a path as another file writes it to a contract's own.

use std::collections::{BTreeMap, HashMap};

use icu_normalizer::ComposingNormalizerBorrowed;

use super::source::tidy;
use crate::domain::ContractPath;

#[derive(Default)]
pub struct Names {
    /// By the [`folded`] name of the file.
    files: HashMap<String, BTreeMap<ContractPath, InScope>>,
    copies: BTreeMap<ContractPath, ContractPath>,
}

type InScope = bool;

/// Above this many files of one name, a path that is there in full is taken without a look at the
/// rest, which would take quadratic time over a whole dataset.
const FEW: usize = 32;

impl Names {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a ContractPath>) -> Self {
        let mut names = Self::default();
        paths.into_iter().for_each(|path| names.add(path.clone(), true));
        names
    }

    /// A file that is out of scope is known too, so that it is never taken for its namesake.
    pub fn add(&mut self, path: ContractPath, in_scope: bool) {
        let key = folded(path.file_name());
        self.files.entry(key).or_default().insert(path, in_scope);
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
        let mut paths = (self.fitting(name).into_iter().filter(|(_, in_scope)| **in_scope))
            .map(|(path, _)| self.copies.get(path).unwrap_or(path));
        paths.next().filter(|first| paths.all(|other| other == *first))
    }

    /// The copy that `name` means, if it means one and not the contract that stands for it.
    pub fn copy(&self, name: &str) -> Option<&ContractPath> {
        match self.fitting(name)[..] {
            [(path, _)] if self.copies.contains_key(path) => Some(path),
            _ => None,
        }
    }

    pub fn is_left_out(&self, name: &str) -> bool {
        let fitting = self.fitting(name);
        !fitting.is_empty() && fitting.iter().all(|(_, in_scope)| !**in_scope)
    }

    /// The files that fit `name` best.
    fn fitting(&self, name: &str) -> Vec<(&ContractPath, &InScope)> {
        let namesakes =
            |name: String| Some((self.files.get(&folded(name.rsplit('/').next()?))?, name));
        let Some((files, name)) = namesakes(tidy(name)).or_else(|| namesakes(tidy(name) + ".sol"))
        else {
            return Vec::new();
        };
        let mut starts = std::iter::once(0).chain(name.match_indices('/').map(|(at, _)| at + 1));
        if files.len() > FEW
            && let Some(whole) = starts.find_map(|start| files.get_key_value(&name[start..]))
        {
            return vec![whole];
        }
        let fits = || files.iter().filter_map(|file| Some((fit(&name, file.0)?, file)));
        let best = fits().map(|(fit, _)| fit).max();
        fits().filter(|(fit, _)| Some(*fit) == best).map(|(_, file)| file).collect()
    }
}

/// One must end in the whole of the other. More shared parts fit better; then the same letter
/// case; then the whole of the contract's path.
fn fit(name: &str, path: &str) -> Option<(usize, bool, bool)> {
    let (mut shared, mut same_case) = (0, true);
    for (ours, theirs) in path.rsplit('/').zip(name.rsplit('/')) {
        if ours != theirs && folded(ours) != folded(theirs) {
            return None;
        }
        shared += 1;
        same_case &= ours == theirs;
    }
    Some((shared, same_case, shared == path.split('/').count()))
}

/// The same for names that look the same. macOS may store `é` as two characters, and a keyboard
/// types it as one.
fn folded(name: &str) -> String {
    ComposingNormalizerBorrowed::new_nfkc().normalize(name).to_lowercase()
}
