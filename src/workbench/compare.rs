//! Several systems on one contract, class by class.

use std::sync::Arc;

use anyhow::Result;

use super::{Workbench, jobs::RunOrder};
use crate::{
    domain::{
        Attempt, Class, Contract, ContractPath, Ending, Grade, ModelCard, System, SystemId, Truth,
    },
    models::Listing,
    protocol::read,
    session::Stored,
};

/// What a live comparison asks by default: its first step is prose, which is worth watching.
const PROTOCOL: &str = "two-step";

/// What can take a pane: a system of the session, a model that is yet to be asked, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct Contender {
    pub name: String,
    /// As `--model` takes it, where the user chose a model.
    pub model: Option<String>,
    pub system: Option<(SystemId, Arc<System>)>,
    pub card: Option<ModelCard>,
}

/// Which of a system's answers to show: the nearest to this run. `None` has no system yet.
pub type Wanted = Option<(SystemId, u32)>;

pub struct Comparison {
    pub contract: ContractPath,
    pub classes: Vec<Class>,
    /// Class by class, like `grades`.
    pub labels: Vec<Option<bool>>,
    pub grades: Vec<Grade>,
    /// One for each that was wanted.
    pub answers: Vec<Option<Answer>>,
}

#[derive(Clone)]
pub struct Answer {
    pub attempt: Arc<Attempt>,
    /// All that its system has on this contract.
    pub runs: Vec<u32>,
    /// It is about code that has changed since, and so has no verdict here.
    pub outdated: bool,
    /// Class by class, like `passages`.
    pub verdicts: Vec<Option<bool>>,
    /// What it says of the class, or nothing.
    pub passages: Vec<String>,
}

impl Contender {
    pub fn model(name: &str, models: &[Listing]) -> Self {
        let card = models.iter().find(|model| model.name == name).and_then(|m| m.card.clone());
        // What follows `@` is a URL, which may hold a key.
        let shown = name.split('@').next().unwrap_or(name).into();
        Self { name: shown, model: Some(name.into()), system: None, card }
    }

    pub fn id(&self) -> Option<&SystemId> {
        self.system.as_ref().map(|(id, _)| id)
    }

    /// How to ask it again. A stored system is asked only if its own model is on this machine.
    pub fn order(&self, protocol: Option<&str>, models: &[Listing]) -> Option<RunOrder> {
        let (model, protocol) = match (&self.model, &self.system) {
            (Some(model), _) => (model, protocol.unwrap_or(PROTOCOL)),
            (None, stored) => {
                let (_, system) = stored.as_ref()?;
                let is_own = |m: &&Listing| m.ready && m.name == system.model && m.card.is_some();
                let model = models.iter().find(is_own).filter(|model| model.card == system.card)?;
                (&model.name, system.protocol.as_deref()?)
            }
        };
        Some(RunOrder {
            model: Some(model.clone()),
            protocol: Some(protocol.into()),
            ..RunOrder::default()
        })
    }
}

/// Whether those who have a word on a class, the label among them, do not all say the same.
pub fn disagree(words: impl IntoIterator<Item = Option<bool>>) -> bool {
    let mut words = words.into_iter().flatten();
    words.next().is_some_and(|first| words.any(|word| word != first))
}

impl Workbench {
    /// The session's systems, those that answer in prose first.
    pub fn contenders(&self) -> Vec<Contender> {
        let mut systems = self.scored_systems();
        systems.sort_by_cached_key(|id| {
            self.ledger.attempts(id).take(8).all(|a| a.summary.prose.is_none())
        });
        let contender = |id: &SystemId| {
            let system = self.ledger.system(id)?;
            Some(Contender {
                name: self.ledger.name(id).into(),
                model: None,
                card: system.card.clone(),
                system: Some((id.clone(), Arc::new(system.clone()))),
            })
        };
        systems.into_iter().filter_map(contender).collect()
    }

    pub fn comparison(
        &self,
        contract: &Contract,
        wanted: &[Wanted],
        truth: Truth,
    ) -> Result<Comparison> {
        let (labels, examination) = (self.labels(truth)?, self.analyser.examine(contract));
        let classes = self.taxonomy.classes.clone();
        let label = |class: &Class| labels.get(&contract.path)?.get(&class.id).copied();
        Ok(Comparison {
            contract: contract.path.clone(),
            labels: classes.iter().map(label).collect(),
            grades: classes.iter().map(|class| examination.class(class).grade).collect(),
            answers: wanted
                .iter()
                .map(|wanted| self.answer(contract, wanted))
                .collect::<Result<_>>()?,
            classes,
        })
    }

    /// The next contract and class, round the corpus, on which systems and label disagree.
    /// `from` is a contract and the index of a class.
    pub fn next_disagreement(
        &self,
        from: (&ContractPath, usize),
        wanted: &[Wanted],
        truth: Truth,
        backwards: bool,
    ) -> Result<Option<(ContractPath, usize)>> {
        let (contracts, classes, labels) =
            (self.corpus.contracts(), &self.taxonomy.classes, self.labels(truth)?);
        let pairs = contracts.len() * classes.len();
        let start =
            contracts.partition_point(|contract| contract.path < *from.0) * classes.len() + from.1;
        for step in 1..=pairs {
            let at = (start + if backwards { pairs - step } else { step }) % pairs;
            let (contract, class) = (&contracts[at / classes.len()], &classes[at % classes.len()]);
            let mut words =
                vec![labels.get(&contract.path).and_then(|of| of.get(&class.id).copied())];
            for stored in wanted.iter().filter_map(|wanted| self.nearest(contract, wanted)) {
                words.push(self.verdict(stored, contract, class)?);
            }
            if disagree(words) {
                return Ok(Some((contract.path.clone(), at % classes.len())));
            }
        }
        Ok(None)
    }

    fn nearest(&self, contract: &Contract, wanted: &Wanted) -> Option<&Stored> {
        let (system, run) = wanted.as_ref()?;
        self.runs_on(system, contract)
            .into_iter()
            .min_by_key(|at| at.summary.key.run.abs_diff(*run))
    }

    fn verdict(&self, stored: &Stored, contract: &Contract, class: &Class) -> Result<Option<bool>> {
        let attempt = &stored.summary;
        let counts =
            attempt.ending == Ending::Answered && self.saw_present_code(attempt, contract)?;
        Ok(attempt.verdicts.get(&class.id).copied().filter(|_| counts))
    }

    fn answer(&self, contract: &Contract, wanted: &Wanted) -> Result<Option<Answer>> {
        let Some(stored) = self.nearest(contract, wanted) else { return Ok(None) };
        let attempt = self.store.attempt(&stored.id)?;
        let prose = attempt.prose().unwrap_or_default();
        let passages = read::passages(prose, &self.taxonomy);
        let passage =
            |class: &Class| match passages.iter().find(|passage| passage.class == class.id) {
                Some(passage) if !prose.trim_start().starts_with('{') => {
                    prose[passage.range.clone()].to_owned()
                }
                _ => {
                    let findings =
                        attempt.findings.iter().filter(|f| f.class.as_ref() == Some(&class.id));
                    findings.map(|finding| finding.reason.as_str()).collect::<Vec<_>>().join("\n\n")
                }
            };
        let classes = || self.taxonomy.classes.iter();
        let runs = self.runs_on(&stored.summary.key.system, contract);
        Ok(Some(Answer {
            runs: runs.iter().map(|run| run.summary.key.run).collect(),
            outdated: !self.saw_present_code(&stored.summary, contract)?,
            verdicts: classes()
                .map(|class| self.verdict(stored, contract, class))
                .collect::<Result<_>>()?,
            passages: classes().map(passage).collect(),
            attempt: Arc::new(attempt),
        }))
    }
}
