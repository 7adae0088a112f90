//! A job before it is submitted: checked, and with all that it needs of the workbench.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use parking_lot::Mutex;

use super::{
    Kind, State, aside::Asking, blocking, job::Job, order::Run, player::Player, pool::Pool,
};
use crate::{
    corpus::Corpus,
    domain::{ContentHash, Contract, Rater, Taxonomy},
    evidence::Analyser,
    models::{self, Plan, Spec},
    protocol::Material,
    session::Store,
    workbench::Workbench,
};

#[derive(Clone)]
pub struct Work {
    downloads: Vec<Plan>,
    task: Option<Task>,
}

#[derive(Clone)]
pub(super) enum Task {
    Run(Arc<Run>),
    Ask(Arc<Asking>),
}

impl std::fmt::Debug for Work {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.kind(), self.title())
    }
}

impl Work {
    pub(super) fn of(task: Task) -> Self {
        Self { downloads: Vec::new(), task: Some(task) }
    }

    pub fn download(plan: Plan) -> Self {
        Self { downloads: vec![plan], task: None }
    }

    /// The models that it asks, each once.
    pub fn models(&self) -> Vec<&Spec> {
        let mut specs: Vec<&Spec> = Vec::new();
        for player in self.players() {
            if !specs.contains(&&player.spec) {
                specs.push(&player.spec);
            }
        }
        specs
    }

    /// What must be fetched first. Work never downloads by itself: show these, then call [`Self::after`].
    pub async fn missing(&self) -> Result<Vec<Plan>> {
        let plans = futures_util::future::try_join_all(self.models().into_iter().map(models::plan));
        Ok(plans.await?.into_iter().filter(Plan::is_needed).collect())
    }

    pub fn after(self, downloads: Vec<Plan>) -> Self {
        Self { downloads, ..self }
    }

    /// The hosts that it sends code to. Empty if the code stays on this machine.
    pub fn leaves_for(&self) -> Vec<String> {
        let hosts = self.models().into_iter().flat_map(super::leaves_for);
        std::collections::BTreeSet::from_iter(hosts).into_iter().collect()
    }

    pub fn kind(&self) -> Kind {
        match &self.task {
            Some(Task::Run(_)) => Kind::Run,
            Some(Task::Ask(asking)) => asking.kind(),
            None => Kind::Download,
        }
    }

    pub fn title(&self) -> String {
        match &self.task {
            Some(Task::Run(run)) => run.name(),
            Some(Task::Ask(asking)) => asking.player.spec.name.clone(),
            None => self.downloads.iter().map(|plan| plan.spec.name.as_str()).collect(),
        }
    }

    fn players(&self) -> Vec<&Player> {
        match &self.task {
            Some(Task::Run(run)) => run.players.iter().map(|(_, player)| player).collect(),
            Some(Task::Ask(asking)) => vec![&asking.player],
            None => Vec::new(),
        }
    }

    pub(super) async fn carry_out(&self, job: &Job, pool: &Pool) -> Result<()> {
        let report = |progress| job.enter(State::Downloading(progress));
        for plan in &self.downloads {
            job.interruptibly(|| models::pull(plan.clone(), &report)).await?;
        }
        match &self.task {
            Some(Task::Run(run)) => super::run::carry_out(run, job, pool).await,
            Some(Task::Ask(asking)) => asking.carry_out(job, pool).await,
            None => Ok(()),
        }
    }
}

/// The workbench as it stood when the work was ordered.
#[derive(Clone)]
pub(super) struct Desk {
    pub corpus: Arc<Corpus>,
    pub taxonomy: Arc<Taxonomy>,
    analyser: Arc<Analyser>,
    session: PathBuf,
    rater: Rater,
}

/// A job's own connection to the session.
pub(super) struct Session(Arc<Mutex<Store>>);

impl Desk {
    pub fn of(workbench: &Workbench) -> Self {
        Self {
            corpus: workbench.corpus.clone(),
            taxonomy: workbench.taxonomy.clone(),
            analyser: workbench.analyser.clone(),
            session: workbench.store.path().into(),
            rater: workbench.store.rater().clone(),
        }
    }

    pub async fn session(&self) -> Result<Session> {
        let (path, rater) = (self.session.clone(), self.rater.clone());
        let store = blocking(move || Store::open(&path, rater)).await?;
        Ok(Session(Arc::new(Mutex::new(store))))
    }

    pub fn context_of(&self, contract: &Contract) -> Option<ContentHash> {
        Material::context_of(contract, &self.corpus, &self.analyser)
    }

    pub async fn material(&self, contract: &Contract) -> Result<Material> {
        let (desk, contract) = (self.clone(), contract.clone());
        blocking(move || Ok(Material::of(&contract, &desk.corpus, &desk.analyser))).await
    }
}

impl Session {
    pub async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.0.clone();
        blocking(move || work(&store.lock())).await
    }
}
