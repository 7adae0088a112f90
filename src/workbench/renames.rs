//! Which file of a project a file that is gone has become.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Workbench;
use crate::domain::{Contract, ContractPath};

/// The share of their lines that two files must have in common, as for git's renames.
const ALIKE: f64 = 0.5;

#[derive(Default, PartialEq)]
pub(super) struct Renames {
    /// From the path that entries name to the path that the file has now.
    pub now: HashMap<ContractPath, ContractPath>,
    /// The other way round.
    pub former: HashMap<ContractPath, Vec<ContractPath>>,
}

impl Extend<(ContractPath, ContractPath)> for Renames {
    fn extend<T: IntoIterator<Item = (ContractPath, ContractPath)>>(&mut self, pairs: T) {
        for (was, now) in pairs {
            self.former.entry(now.clone()).or_default().push(was.clone());
            self.now.insert(was, now);
        }
    }
}

impl Workbench {
    pub(super) fn find_renames(&self) -> Result<Renames> {
        let mut renames = Renames::default();
        let mut gone = self.ledger.contracts();
        gone.retain(|path| self.corpus.get(path).is_none());
        if self.corpus.is_dataset() {
            // A dataset holds near-twins with labels of their own, so only its own aliases count.
            let alias = |was: &ContractPath| {
                let now = self.corpus.find(was)?;
                let same = self.ledger.history(was).any(|(_, content)| *content == now.content);
                same.then(|| (was.clone(), now.path.clone()))
            };
            renames.extend(gone.into_iter().filter_map(alias));
            return Ok(renames);
        }
        // A file that is merely out of scope has not moved.
        gone.retain(|path| !self.corpus.root.join(path.as_str()).exists());
        if gone.is_empty() {
            return Ok(renames);
        }
        let present: Vec<_> = (self.corpus.contracts().iter())
            .map(|contract| {
                let first_seen = self.ledger.history(&contract.path).map(|(clock, _)| clock).min();
                (contract, first_seen.unwrap_or(u64::MAX))
            })
            .collect();
        let index = LineIndex::of(present.iter().map(|(contract, _)| *contract));
        for was in gone {
            let Some((last_seen, content)) = self.ledger.history(was).max() else { continue };
            let Some(text) = self.store.text(content)? else { continue };
            let best = (index.alike(&text))
                // Files that stood side by side are two files.
                .filter(|(at, _)| present[*at].1 > last_seen)
                .map(|(at, share)| (present[at].0, share))
                .map(|(now, share)| (share, now.path.file_name() == was.file_name(), &now.path))
                .max_by(|a, b| a.0.total_cmp(&b.0).then((a.1, b.2).cmp(&(b.1, a.2))));
            renames.extend(best.map(|(.., now)| (was.clone(), now.clone())));
        }
        Ok(renames)
    }
}

/// Which files hold each line.
struct LineIndex<'a> {
    holders: HashMap<&'a str, Vec<usize>>,
    sizes: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    fn of(contracts: impl Iterator<Item = &'a Contract>) -> Self {
        let mut index = Self { holders: HashMap::new(), sizes: Vec::new() };
        for (at, contract) in contracts.enumerate() {
            let lines = telling_lines(&contract.text);
            index.sizes.push(lines.len());
            lines.into_iter().for_each(|line| index.holders.entry(line).or_default().push(at));
        }
        index
    }

    fn alike(&self, text: &str) -> impl Iterator<Item = (usize, f64)> + use<'_, 'a> {
        let lines = telling_lines(text);
        let mut common = HashMap::<usize, usize>::new();
        for at in lines.iter().filter_map(|line| self.holders.get(line)).flatten() {
            *common.entry(*at).or_default() += 1;
        }
        let size = lines.len();
        (common.into_iter())
            .map(move |(at, n)| (at, n as f64 / size.max(self.sizes[at]) as f64))
            .filter(|(_, share)| *share >= ALIKE)
    }
}

fn telling_lines(text: &str) -> HashSet<&str> {
    let telling = |line: &&str| {
        line.contains(char::is_alphanumeric)
            && !line.starts_with("pragma")
            && !line.contains("SPDX")
    };
    text.lines().map(str::trim).filter(telling).collect()
}
