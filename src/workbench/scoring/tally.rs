//! Sets what an entrant said against the labels. The result is kept, and after a judgement or a
//! new attempt only that contract is done again.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Entrant, Terms, View,
    calls::{Call, Caller},
    coverage::Seen,
};
use crate::{
    domain::{AttemptSummary, Class, ContentHash, Contract, ContractPath, Labels, SystemId},
    evidence::Outline,
    metrics::{Outcome, Sheet},
    session::Stored,
    workbench::Workbench,
};

#[derive(Clone, Debug)]
pub(super) struct Tally {
    pub contracts: Arc<[Contract]>,
    pub classes: Vec<Class>,
    /// Ascending.
    pub runs: Vec<u32>,
    pub sheet: Sheet,
    /// Contract by contract.
    pub seen: Vec<Vec<Seen>>,
}

#[derive(Default)]
pub(in crate::workbench) struct Cache {
    contracts: Option<Arc<[Contract]>>,
    /// Each with the contracts that have changed since.
    tallies: HashMap<(Entrant, Terms), (Arc<Tally>, BTreeSet<ContractPath>)>,
    tokens: HashMap<ContentHash, Arc<str>>,
}

impl Cache {
    pub fn touch(&mut self, path: &ContractPath) {
        for (_, changed) in self.tallies.values_mut() {
            changed.insert(path.clone());
        }
    }
}

impl Workbench {
    pub(super) fn tally(&self, entrant: &Entrant, terms: &Terms) -> Result<Arc<Tally>> {
        let key = (entrant.clone(), terms.clone());
        let kept = self.derived.borrow_mut().scores.tallies.remove(&key);
        let kept = kept.and_then(|(tally, changed)| {
            let at = |path| tally.contracts.binary_search_by_key(&path, |c| &c.path).ok();
            let changed: Vec<usize> = changed.iter().filter_map(at).collect();
            let runs = self.runs_of(entrant, changed.iter().map(|&at| &tally.contracts[at]));
            runs.iter().all(|run| tally.runs.contains(run)).then_some((tally, changed))
        });
        let labels = self.labels(terms.truth)?;
        let (mut tally, changed) = kept.unwrap_or_else(|| {
            let tally = self.blank_tally(entrant, terms, &labels);
            let all = (0..tally.contracts.len()).collect();
            (Arc::new(tally), all)
        });
        for at in changed {
            self.fill(Arc::make_mut(&mut tally), at, &key, &labels)?;
        }
        self.derived.borrow_mut().scores.tallies.insert(key, (tally.clone(), BTreeSet::new()));
        Ok(tally)
    }

    fn blank_tally(&self, entrant: &Entrant, terms: &Terms, labels: &Labels) -> Tally {
        let contracts = self.scored_contracts();
        if terms.view == View::Grounded || matches!(entrant, Entrant::Rules(_)) {
            let (labelled, analyser) = (contracts.par_iter(), &self.analyser);
            labelled
                .filter(|c| labels.contains_key(&c.path))
                .for_each(|c| drop(analyser.examine(c)));
        }
        let classes = self.scored_classes(terms);
        let runs = Vec::from_iter(self.runs_of(entrant, contracts.iter()));
        let sheet = Sheet::new(contracts.len(), runs.len(), classes.len());
        Tally { seen: vec![Vec::new(); contracts.len()], contracts, classes, runs, sheet }
    }

    fn fill(
        &self,
        tally: &mut Tally,
        at: usize,
        (entrant, terms): &(Entrant, Terms),
        labels: &Labels,
    ) -> Result<()> {
        let Tally { contracts, classes, runs, sheet, seen } = tally;
        let (contract, labels) = (&contracts[at], labels.get(&contracts[at].path));
        seen[at].clear();
        sheet.clear(at);
        let Some(labels) = labels else {
            // Nothing here is counted, so no rule needs to run. Its attempts still show.
            if !matches!(entrant, Entrant::Rules(_)) {
                let raw = Terms { view: View::Raw, ..terms.clone() };
                Caller::new(self, contract, classes, &raw)?.answers(entrant, &mut seen[at])?;
            }
            return Ok(());
        };
        let searched = self.corpus.is_dataset() || self.is_reviewed(&contract.path);
        for answer in
            Caller::new(self, contract, classes, terms)?.answers(entrant, &mut seen[at])?
        {
            let mut outcomes = Vec::with_capacity(classes.len());
            for (class, call) in classes.iter().zip(answer.calls) {
                let label = labels.get(&class.id).copied();
                let outcome = match (call, label) {
                    (Some(Call::Rejected), Some(true)) => Some(Outcome::Misplaced),
                    // Whether it is also a miss is still open.
                    (Some(Call::Rejected), None) => Some(Outcome::UnreviewedFalseAlarm),
                    (Some(Call::SetAside), Some(false)) if !self.is_stated(contract, class)? => {
                        None
                    }
                    (Some(call), Some(present)) => Some(Outcome::of(call.is_flag(), present)),
                    _ => None,
                };
                let whole = searched && !answer.outdated;
                outcomes.push(if whole { outcome } else { outcome.and_then(Outcome::unreviewed) });
            }
            if let Ok(run) = runs.binary_search(&answer.run) {
                sheet.set(at, run, outcomes);
            }
        }
        Ok(())
    }

    /// Whether a pair's label was stated, as opposed to following from judgements of findings.
    fn is_stated(&self, contract: &Contract, class: &Class) -> Result<bool> {
        let published = self.corpus.labels.as_ref().and_then(|labels| labels.get(&contract.path));
        Ok(published.is_some_and(|labels| labels.contains_key(&class.id))
            || self.own_label(&contract.path, &class.id)?.is_some())
    }

    fn runs_of<'a>(
        &self,
        entrant: &Entrant,
        contracts: impl Iterator<Item = &'a Contract>,
    ) -> BTreeSet<u32> {
        let Entrant::System(system) = entrant else { return [1].into() };
        let attempts = contracts.flat_map(|contract| self.runs_on(system, contract));
        attempts.map(|stored| stored.summary.key.run).collect()
    }

    /// A system's runs on a contract, in order, under whichever name the file had. The latest stands.
    pub fn runs_on(&self, system: &SystemId, contract: &Contract) -> Vec<&Stored> {
        let mut runs = BTreeMap::<u32, &Stored>::new();
        for stored in self.paths_of(&contract.path).flat_map(|path| self.ledger.runs(system, path))
        {
            let known = runs.entry(stored.summary.key.run).or_insert(stored);
            *known =
                std::cmp::max_by_key(*known, stored, |s| (s.summary.ending.is_final(), s.clock));
        }
        runs.into_values().collect()
    }

    /// Comments and layout aside.
    pub(in crate::workbench) fn saw_present_code(
        &self,
        attempt: &AttemptSummary,
        contract: &Contract,
    ) -> Result<bool> {
        if attempt.content == contract.content {
            return Ok(true);
        }
        let tokens = |content: &ContentHash, text: &dyn Fn() -> Result<Option<String>>| {
            let known = self.derived.borrow().scores.tokens.get(content).cloned();
            let tokens = match known {
                Some(tokens) => tokens,
                None => {
                    let code = Contract::new(contract.path.clone(), &text()?.unwrap_or_default());
                    Outline::of(&code).place(Vec::new()).anchor.code
                }
            };
            self.derived.borrow_mut().scores.tokens.insert(content.clone(), tokens.clone());
            anyhow::Ok(tokens)
        };
        Ok(tokens(&attempt.content, &|| self.store.text(&attempt.content))?
            == tokens(&contract.content, &|| Ok(Some(contract.text.to_string())))?)
    }

    /// Those under the path that was opened, sorted by path.
    pub(super) fn scored_contracts(&self) -> Arc<[Contract]> {
        let asked = || self.corpus.asked().into_iter().cloned().collect();
        self.derived.borrow_mut().scores.contracts.get_or_insert_with(asked).clone()
    }

    pub(super) fn scored_classes(&self, terms: &Terms) -> Vec<Class> {
        let chosen = |class: &&Class| terms.classes.is_empty() || terms.classes.contains(&class.id);
        self.taxonomy.classes.iter().filter(chosen).cloned().collect()
    }
}
