//! One entrant's figures.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Result, anyhow};

use super::{Coverage, Entrant, Terms, Threshold, calls::Caller, tally::Tally};
use crate::{
    domain::{Act, Class, ContractPath, SystemId},
    metrics::{Consistency, Quadrant, Sheet, Summary},
    workbench::Workbench,
};

#[derive(Clone, Debug)]
pub struct Score {
    pub entrant: Entrant,
    pub name: String,
    pub terms: Terms,
    pub summary: Summary,
    pub coverage: Coverage,
    /// Those with a counted pair.
    pub contracts: usize,
    /// How many of those its model was trained on.
    pub trained_on: usize,
    tally: Arc<Tally>,
}

impl Score {
    pub fn classes(&self) -> &[Class] {
        &self.tally.classes
    }

    pub fn runs(&self) -> &[u32] {
        &self.tally.runs
    }

    pub fn sheet(&self) -> &Sheet {
        &self.tally.sheet
    }

    pub fn is_rules(&self) -> bool {
        matches!(self.entrant, Entrant::Rules(_))
    }

    /// `raw`, `grounded` or `rules`.
    pub fn view(&self) -> String {
        if self.is_rules() { "rules".into() } else { self.terms.view.to_string() }
    }

    /// Its name, with a dagger where the model has seen the answers.
    pub fn marked_name(&self) -> String {
        format!("{}{}", self.name, if self.trained_on > 0 { " †" } else { "" })
    }

    /// With the figures of one run alone, if it has that run.
    pub fn in_run(self, run: u32) -> Self {
        let Ok(at) = self.runs().binary_search(&run) else { return self };
        let coverage =
            Coverage::of(self.tally.seen.iter().flatten().filter(|seen| seen.run == run));
        Self { summary: self.sheet().run(at), coverage, ..self }
    }

    /// Those with a pair in one cell: in one run or in any, and of one class or of any.
    pub fn contracts_in(
        &self,
        quadrant: Quadrant,
        run: Option<u32>,
        class: Option<usize>,
    ) -> Vec<ContractPath> {
        let rows =
            self.runs().iter().enumerate().filter(|(_, n)| run.is_none_or(|only| only == **n));
        let holds = |at: usize| {
            let outcomes =
                rows.clone().flat_map(|(row, _)| self.sheet().get(at, row).iter().enumerate());
            let mut outcomes =
                outcomes.filter(|(column, _)| class.is_none_or(|only| only == *column));
            outcomes.any(|(_, outcome)| outcome.is_some_and(|outcome| outcome.is_in(quadrant)))
        };
        let contracts = self.tally.contracts.iter().enumerate();
        contracts.filter(|(at, _)| holds(*at)).map(|(_, contract)| contract.path.clone()).collect()
    }
}

impl Workbench {
    /// The systems of this taxonomy, by name.
    pub fn scored_systems(&self) -> Vec<&SystemId> {
        let systems =
            self.ledger.systems().filter(|(_, system)| system.taxonomy == self.taxonomy.id);
        systems.map(|(id, _)| id).filter(|id| self.ledger.revision_of(id) > 0).collect()
    }

    /// By its name, or by its model's where no other system has that model.
    pub fn system_named(&self, name: &str) -> Result<&SystemId> {
        let systems = self.scored_systems();
        let of_model = |id: &&&SystemId| self.ledger.system(id).is_some_and(|s| s.model == name);
        let by_model: Vec<_> = systems.iter().filter(of_model).collect();
        let named = systems.iter().find(|id| self.ledger.name(id) == name);
        named.or(by_model.first().copied().filter(|_| by_model.len() == 1)).copied().ok_or_else(
            || {
                let known: Vec<_> = systems.iter().map(|id| self.ledger.name(id)).collect();
                match known.is_empty() {
                    true => anyhow!("there is no system `{name}`; this session has none yet"),
                    false => {
                        anyhow!("there is no system `{name}`; choose from {}", known.join(", "))
                    }
                }
            },
        )
    }

    pub fn score(&self, entrant: &Entrant, terms: &Terms) -> Result<Score> {
        let tally = self.tally(entrant, terms)?;
        Ok(Score {
            entrant: entrant.clone(),
            name: self.entrant_name(entrant),
            terms: terms.clone(),
            summary: tally.sheet.summary(),
            coverage: Coverage::of(tally.seen.iter().flatten()),
            contracts: tally.sheet.counted().filter(|&counted| counted).count(),
            trained_on: self.trained_on(entrant, &tally),
            tally,
        })
    }

    pub(super) fn entrant_name(&self, entrant: &Entrant) -> String {
        let names: Vec<_> = entrant.members().iter().map(|id| self.ledger.name(id)).collect();
        match entrant {
            Entrant::System(_) => names.concat(),
            Entrant::Vote(_) => format!("vote({})", names.join(", ")),
            Entrant::Rules(_) => "rules".into(),
        }
    }

    /// A score at each threshold. Empty where no critic has scored any of its findings.
    pub fn sweep(&self, entrant: &Entrant, terms: &Terms) -> Result<Vec<Score>> {
        let attempts = || entrant.members().iter().flat_map(|id| self.ledger.attempts(id));
        let later: HashSet<_> = (self.ledger.acts())
            .filter_map(|(_, act)| match act {
                Act::Critique(on, critique) if critique.scores.is_some() => Some(&on.fingerprint),
                _ => None,
            })
            .collect();
        let is_scored = attempts().flat_map(|stored| &stored.summary.claims).any(|claim| {
            claim.scores.is_some() || claim.rank.is_some() || later.contains(&claim.fingerprint)
        });
        let at =
            |threshold| self.score(entrant, &Terms { threshold: Some(threshold), ..terms.clone() });
        Threshold::SWEEP.into_iter().filter(|_| is_scored).map(at).collect()
    }

    /// How far a system's runs agree: class by class, and then over all. It needs no labels.
    pub fn consistency(
        &self,
        system: &SystemId,
        terms: &Terms,
    ) -> Result<Vec<Option<Consistency>>> {
        let (classes, entrant) = (self.scored_classes(terms), Entrant::System(system.clone()));
        let mut votes = vec![Vec::new(); classes.len()];
        for contract in self.scored_contracts().iter() {
            let answers =
                Caller::new(self, contract, &classes, terms)?.answers(&entrant, &mut Vec::new())?;
            for (class, votes) in votes.iter_mut().enumerate() {
                let calls = answers.iter().filter(|a| !a.outdated).filter_map(|a| a.calls[class]);
                votes.push(calls.fold((0, 0), |(yes, no), call| match call.is_flag() {
                    true => (yes + 1, no),
                    false => (yes, no + 1),
                }));
            }
        }
        let all = Consistency::of(votes.concat());
        Ok(votes.into_iter().map(Consistency::of).chain([all]).collect())
    }

    fn trained_on(&self, entrant: &Entrant, tally: &Tally) -> usize {
        let mut known = HashSet::new();
        let models: Vec<_> =
            entrant.members().iter().filter_map(|id| self.ledger.system(id)).collect();
        for (_, act) in self.ledger.acts() {
            if let Act::Training(training) = act
                && models.iter().any(|system| system.model == training.model)
            {
                known.extend(&training.contracts);
            }
        }
        if known.is_empty() {
            return 0;
        }
        let counted =
            tally.contracts.iter().zip(tally.sheet.counted()).filter(|(_, counted)| *counted);
        counted
            .filter(|(contract, _)| {
                let mut attempts =
                    entrant.members().iter().flat_map(|id| self.runs_on(id, contract));
                known.contains(&contract.content)
                    || attempts.any(|a| known.contains(&a.summary.content))
            })
            .count()
    }
}
