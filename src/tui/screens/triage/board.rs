//! Every contract with its findings, as far as they are known, and which of them are listed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::load::{Setting, Survey};
use crate::{
    domain::{Contract, ContractPath, Fingerprint, Subject},
    workbench::{Filter, Row},
};

#[derive(Default)]
pub struct Board {
    pub setting: Setting,
    /// One for each contract of the corpus.
    entries: Vec<Entry>,
    pub query: String,
    filter: Filter,
    /// The contracts that another screen sent, and what it calls them.
    pub only: Option<(String, HashSet<ContractPath>)>,
    /// Indexes of the contracts in the list.
    listed: Vec<usize>,
    /// Findings whose judgements are on their way to disk, each with the number of its change.
    pending: HashMap<(ContractPath, Fingerprint), u64>,
    pub changes: u64,
}

#[derive(Default)]
pub struct Entry {
    pub survey: Option<Survey>,
    /// Of the findings that match the filter.
    pub tally: Tally,
    /// Whether any has matched this filter. It then stays listed, so that judging moves nothing.
    matched: bool,
    /// Whether another contract has the same file name.
    pub has_namesake: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub all: usize,
    pub open: usize,
    pub unplaced: usize,
}

impl Entry {
    pub fn rows(&self) -> &[Row] {
        self.survey.as_ref().map_or(&[], |survey| &survey.rows)
    }

    pub fn is_reviewed(&self) -> bool {
        self.survey.as_ref().is_some_and(|survey| survey.reviewed)
    }

    fn count(&mut self, filter: &Filter) {
        self.tally = Tally::of(self.rows(), filter);
        self.matched |= self.tally.all > 0;
    }
}

impl Tally {
    fn of(rows: &[Row], filter: &Filter) -> Self {
        let mut tally = Self::default();
        for row in rows.iter().filter(|row| filter.matches(row)) {
            tally.all += 1;
            tally.open += usize::from(row.ruling().is_none());
            tally.unplaced += usize::from(!row.is_placed());
        }
        tally
    }
}

/// A filter, with the tallies that are known under it.
#[derive(Clone, Default)]
pub struct Sieve {
    pub query: String,
    pub filter: Filter,
    /// Entry by entry, each with the rows that were counted.
    tallies: Vec<Option<(Arc<[Row]>, Tally)>>,
}

impl Sieve {
    pub fn new(query: String, filter: Filter) -> Self {
        Self { query, filter, tallies: Vec::new() }
    }
}

impl Board {
    /// Whether the contracts are other than they were.
    pub fn adopt(&mut self, setting: Setting) -> bool {
        let reloaded = !Arc::ptr_eq(&setting.corpus, &self.setting.corpus);
        if reloaded {
            let paths = self.setting.corpus.contracts().iter().map(|contract| &contract.path);
            let mut old: HashMap<_, _> = paths.zip(self.entries.drain(..)).collect();
            let mut names = HashMap::<_, usize>::new();
            for contract in setting.corpus.contracts() {
                *names.entry(contract.path.file_name()).or_default() += 1;
            }
            let carry = |contract: &Contract| {
                let mut entry = old.remove(&contract.path).unwrap_or_default();
                entry.survey.take_if(|survey| survey.content != contract.content);
                Entry { has_namesake: names[contract.path.file_name()] > 1, ..entry }
            };
            self.entries = setting.corpus.contracts().iter().map(carry).collect();
        }
        self.setting = setting;
        self.relist();
        reloaded
    }

    pub fn take_in(&mut self, surveys: impl IntoIterator<Item = Survey>) {
        let mut replaced = Vec::new();
        for survey in surveys {
            let current = |&index: &usize| self.contracts()[index].content == survey.content;
            let Some(index) = self.index(&survey.path).filter(current) else { continue };
            let entry = &mut self.entries[index];
            let same =
                entry.survey.as_ref().is_some_and(|old| Arc::ptr_eq(&old.rows, &survey.rows));
            let old = entry.survey.replace(survey);
            if !same {
                entry.count(&self.filter);
                replaced.extend(old);
            }
        }
        // To free the rows of many contracts takes longer than a frame.
        if replaced.len() > 16 {
            rayon::spawn(|| drop(replaced));
        }
        self.relist();
    }

    /// Counts whatever the sieve has not.
    pub fn set_filter(&mut self, Sieve { query, filter, tallies }: Sieve) {
        for (at, entry) in self.entries.iter_mut().enumerate() {
            let counted = tallies.get(at).and_then(Option::as_ref);
            entry.tally = match counted.filter(|(rows, _)| std::ptr::eq(&**rows, entry.rows())) {
                Some((_, tally)) => *tally,
                None => Tally::of(entry.rows(), &filter),
            };
            entry.matched = entry.tally.all > 0;
        }
        (self.query, self.filter) = (query, filter);
        self.relist();
    }

    /// The filter that is on.
    pub fn sieve(&self) -> Sieve {
        let tally = |entry: &Entry| Some((entry.survey.as_ref()?.rows.clone(), entry.tally));
        let tallies = self.entries.iter().map(tally).collect();
        Sieve { query: self.query.clone(), filter: self.filter.clone(), tallies }
    }

    /// Work for another thread: it counts every contract under a filter.
    pub fn counter(&self, sieve: Sieve) -> impl FnOnce() -> Sieve + Send + use<> {
        let mut tallies = self.sieve().tallies;
        move || {
            for (rows, tally) in tallies.iter_mut().flatten() {
                *tally = Tally::of(rows, &sieve.filter);
            }
            Sieve { tallies, ..sieve }
        }
    }

    pub fn narrow(&mut self, only: Option<(String, HashSet<ContractPath>)>) {
        self.only = only;
        self.relist();
    }

    fn relist(&mut self) {
        let listed = |&index: &usize| {
            (self.filter.is_empty() || self.entries[index].matched)
                && self
                    .only
                    .as_ref()
                    .is_none_or(|(_, only)| only.contains(&self.contracts()[index].path))
        };
        self.listed = (0..self.entries.len()).filter(listed).collect();
    }

    /// Whether the workbench has yet to answer at all.
    pub fn is_blank(&self) -> bool {
        self.setting.rater.is_empty()
    }

    pub fn contracts(&self) -> &[Contract] {
        self.setting.corpus.contracts()
    }

    fn index(&self, path: &ContractPath) -> Option<usize> {
        self.contracts().binary_search_by(|contract| contract.path.cmp(path)).ok()
    }

    pub fn entry(&self, path: &ContractPath) -> Option<&Entry> {
        self.index(path).map(|index| &self.entries[index])
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Contract, &Entry)> {
        self.contracts().iter().zip(&self.entries)
    }

    pub fn len(&self) -> usize {
        self.listed.len()
    }

    /// The contract at a position in the list.
    pub fn at(&self, position: usize) -> (&Contract, &Entry) {
        let index = self.listed[position];
        (&self.contracts()[index], &self.entries[index])
    }

    pub fn listed(&self) -> impl Iterator<Item = (&Contract, &Entry)> {
        (0..self.len()).map(|position| self.at(position))
    }

    pub fn position(&self, path: &ContractPath) -> Option<usize> {
        self.listed.binary_search(&self.index(path)?).ok()
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// How many contracts' findings are known.
    pub fn examined(&self) -> usize {
        self.entries.iter().filter(|entry| entry.survey.is_some()).count()
    }

    pub fn is_complete(&self) -> bool {
        self.examined() == self.entries.len()
    }

    pub fn tally(&self) -> Tally {
        self.listed().fold(Tally::default(), |sum, (_, Entry { tally, .. })| Tally {
            all: sum.all + tally.all,
            open: sum.open + tally.open,
            unplaced: sum.unplaced + tally.unplaced,
        })
    }

    /// Whether a finding still waits for a judgement.
    pub fn is_open(&self, row: &Row) -> bool {
        row.ruling().is_none()
            && (self.pending.is_empty() || !self.pending.contains_key(&key(&row.subject)))
    }

    /// The findings of an entry that match the filter and wait for a judgement.
    pub fn open_rows<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Row> {
        let rows = if entry.tally.open > 0 { entry.rows() } else { &[] };
        rows.iter().filter(|row| self.is_open(row) && self.filter.matches(row))
    }

    /// All listed findings that wait, to be gone through on another thread.
    pub fn waiting(&self) -> Waiting {
        let surveys = self.listed().filter_map(|(_, entry)| entry.survey.as_ref());
        Waiting {
            lists: surveys.map(|survey| survey.rows.clone()).collect(),
            filter: self.filter.clone(),
            pending: self.pending.keys().cloned().collect(),
        }
    }

    pub fn count_waiting(&self) -> usize {
        let mut count = 0;
        for (contract, entry) in self.listed() {
            let is_behind = self.pending.keys().any(|(path, _)| *path == contract.path);
            count += if is_behind { self.open_rows(entry).count() } else { entry.tally.open };
        }
        count
    }

    pub fn begin_judging(&mut self, subject: &Subject) {
        self.changes += 1;
        self.pending.insert(key(subject), self.changes);
    }

    /// The changes up to this number have been saved, or have failed.
    pub fn settle(&mut self, changes: u64) {
        self.pending.retain(|_, change| *change > changes);
    }
}

#[derive(Clone)]
pub struct Waiting {
    lists: Vec<Arc<[Row]>>,
    filter: Filter,
    pending: HashSet<(ContractPath, Fingerprint)>,
}

impl Waiting {
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.lists.iter().flat_map(|rows| rows.iter()).filter(|row| {
            row.ruling().is_none()
                && self.filter.matches(row)
                && !self.pending.contains(&key(&row.subject))
        })
    }
}

fn key(subject: &Subject) -> (ContractPath, Fingerprint) {
    (subject.contract.clone(), subject.fingerprint.clone())
}
