//! Scoring a tuned model on its test split, beside what it has to beat.

use anyhow::Result;

use super::Tuning;
use crate::{
    domain::{Attempt, AttemptKey, ClassId, Contract, Ending, Reader, System, SystemId, Taxonomy},
    exchange::table::Format,
    protocol::Choices,
    tuning::set::{Summary, TEST_DATASET},
    workbench::{
        Options, Workbench,
        jobs::{RunOrder, Status, Work},
        scoring::{Kind, Request},
    },
};

/// The test split of a set, open as a dataset with a session of its own.
pub struct Trial {
    workbench: Workbench,
}

impl Trial {
    pub fn open(tuning: &Tuning, taxonomy: &Taxonomy, rater: Option<String>) -> Result<Self> {
        let path = Some(tuning.set_folder().join(TEST_DATASET));
        let taxonomy = Some(taxonomy.id.clone());
        let workbench = Workbench::open(&Options { path, taxonomy, rater, ..Options::default() })?;
        Ok(Self { workbench })
    }

    /// The base model, the tuned one, and `random`.
    pub fn plan(&self, tuning: &Tuning, seed: u64, max_tokens: Option<u32>) -> Result<Vec<Work>> {
        let choices = Choices { seed, max_tokens, ..Choices::default() };
        let asked = |model: &String| {
            let mut choices = choices.clone();
            choices.settings.extend(tuning.base.endpoint().map(|_| ("chat".into(), "true".into())));
            let (model, protocol) = (Some(model.clone()), Some("detect-llama".into()));
            RunOrder { model, protocol, choices, ..RunOrder::default() }
        };
        let (base, tuned) = (asked(&tuning.base_name), asked(&tuning.name));
        let random = RunOrder { protocol: Some("random".into()), choices, ..RunOrder::default() };
        [base, tuned, random].iter().map(|order| self.workbench.plan_run(order)).collect()
    }

    /// Detect Llama's tables. "Any vulnerability at all" means nothing without a clean contract.
    pub fn tables(&mut self, ran: &[Status], set: &Summary, format: Format) -> Result<String> {
        let mut systems: Vec<_> = ran.iter().filter_map(|status| status.system.clone()).collect();
        if let Some(class) = set.train.most_common_class() {
            systems.push(self.always_answer(class)?);
        }
        self.workbench.refresh()?;
        systems.retain(|id| self.workbench.ledger.system(id).is_some());
        let mut tables = vec![Kind::F1];
        tables.extend((set.test.clean > 0).then_some(Kind::Binary));
        let request = Request { systems, tables, ..Request::default() };
        Ok(self.workbench.scores(&request)?.render(format))
    }

    /// On skewed labels this guess scores well, and a tuned model may have learnt no more.
    fn always_answer(&self, class: &ClassId) -> Result<SystemId> {
        let Workbench { corpus, taxonomy, store, .. } = &self.workbench;
        let name = format!("always {class}");
        let system = System {
            model: name.clone(),
            name,
            taxonomy: taxonomy.id.clone(),
            ..System::default()
        };
        let attempt = |contract: &Contract| Attempt {
            key: AttemptKey { system: system.id(), contract: contract.path.clone(), run: 1 },
            content: contract.content.clone(),
            context: None,
            ending: Ending::Answered,
            problem: None,
            reader: Reader::Structured,
            verdicts: taxonomy.ids().map(|id| (id.clone(), id == class)).collect(),
            steps: Vec::new(),
            findings: Vec::new(),
        };
        let attempts: Vec<_> = corpus.contracts().iter().map(attempt).collect();
        store.record(corpus.contracts(), std::slice::from_ref(&system), &attempts)?;
        Ok(system.id())
    }
}
