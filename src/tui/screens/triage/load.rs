//! What Triage asks of the workbench. All of it runs on the workbench's thread.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::action::Message;
use crate::{
    corpus::Corpus,
    domain::{
        Attempt, ClassId, ContentHash, Contract, ContractPath, EntryId, Fingerprint, FollowUp,
        Rater, System, SystemId, Taxonomy, Truth,
    },
    evidence::Examination,
    workbench::{Row, Workbench, scoring::Selection},
};

/// How long a judgement may have to wait behind the sweep.
const SLICE: Duration = Duration::from_millis(6);
/// As many as the drawing thread can count well within a frame.
const SLICE_ROWS: usize = 10_000;

/// What holds for all contracts.
pub struct Setting {
    pub corpus: Arc<Corpus>,
    pub taxonomy: Arc<Taxonomy>,
    pub default_protocol: &'static str,
    pub rater: Rater,
    pub session: PathBuf,
    pub systems: Vec<Known>,
    /// Examines every contract, on all cores.
    pub examiner: Option<Box<dyn FnOnce() + Send>>,
}

pub struct Known {
    pub id: SystemId,
    pub name: String,
    pub system: System,
    pub runs: u32,
    pub attempts: usize,
    /// The clock of its oldest attempt.
    pub since: Option<u64>,
}

/// What the lists need of one contract.
#[derive(Clone)]
pub struct Survey {
    pub path: ContractPath,
    pub content: ContentHash,
    pub rows: Arc<[Row]>,
    pub reviewed: bool,
    pub examination: Arc<Examination>,
}

/// All the rest, for the contract in view.
pub struct Dossier {
    pub survey: Survey,
    pub attempt: Option<(EntryId, Arc<Attempt>)>,
    pub labels: Vec<Label>,
    /// For stale findings.
    pub differences: HashMap<Fingerprint, String>,
    pub follow_ups: Vec<FollowUp>,
    /// How many changes Triage had asked for by then. It reflects them all.
    pub after: u64,
}

pub struct Label {
    pub class: ClassId,
    pub published: Option<bool>,
    /// Set directly.
    pub own: Option<bool>,
}

impl Default for Setting {
    fn default() -> Self {
        Self {
            corpus: Arc::new(Corpus::of("", Vec::new(), None)),
            taxonomy: Arc::new(Taxonomy {
                id: String::new(),
                name: String::new(),
                classes: Vec::new(),
            }),
            default_protocol: "",
            rater: "".into(),
            session: PathBuf::new(),
            systems: Vec::new(),
            examiner: None,
        }
    }
}

pub fn setting(workbench: &Workbench) -> Setting {
    let ledger = &workbench.ledger;
    let known = |(id, system): (&SystemId, &System)| {
        let (mut runs, mut attempts, mut since) = (1, 0, None);
        for stored in ledger.attempts(id) {
            runs = runs.max(stored.summary.key.run);
            since = Some(stored.clock.min(since.unwrap_or(u64::MAX)));
            attempts += 1;
        }
        Known {
            id: id.clone(),
            name: ledger.name(id).into(),
            system: system.clone(),
            runs,
            attempts,
            since,
        }
    };
    let systems = ledger.systems().filter(|(_, system)| system.taxonomy == workbench.taxonomy.id);
    Setting {
        corpus: workbench.corpus.clone(),
        taxonomy: workbench.taxonomy.clone(),
        default_protocol: workbench.default_protocol(),
        rater: workbench.store.rater().clone(),
        session: workbench.store.path().into(),
        systems: systems.map(known).collect(),
        examiner: Some(Box::new(workbench.examiner())),
    }
}

pub fn survey(workbench: &Workbench, contract: &Contract) -> Result<Survey> {
    Ok(Survey {
        path: contract.path.clone(),
        content: contract.content.clone(),
        rows: workbench.rows(&contract.path)?,
        reviewed: workbench.is_reviewed(&contract.path),
        examination: workbench.analyser.examine(contract),
    })
}

/// One pass over all contracts, a slice at a time.
#[derive(Clone, Copy, Default)]
pub struct Sweep {
    /// A change starts another pass, and ends the one before.
    pub pass: u64,
    pub next: usize,
}

/// Surveys contracts for a short while. Those that the workbench remembers cost next to nothing.
pub fn sweep(workbench: &Workbench, Sweep { pass, next }: Sweep) -> Result<Message> {
    let (started, mut surveys, mut rows) = (Instant::now(), Vec::new(), 0);
    for (next, contract) in workbench.corpus.contracts().iter().enumerate().skip(next) {
        if !surveys.is_empty() && (started.elapsed() > SLICE || rows > SLICE_ROWS) {
            return Ok(Message::Swept(surveys, Some(Sweep { pass, next })));
        }
        let survey = survey(workbench, contract)?;
        rows += survey.rows.len();
        surveys.push(survey);
    }
    Ok(Message::Swept(surveys, None))
}

pub fn dossier(
    workbench: &Workbench,
    path: &ContractPath,
    selection: &Selection,
    after: u64,
) -> Result<Message> {
    // It has been deleted, and the new list of contracts is on its way.
    let Ok(contract) = workbench.contract(path) else {
        return Ok(Message::Setting(setting(workbench)));
    };
    let survey = survey(workbench, contract)?;
    let stored = selection.system.as_ref().and_then(|system| {
        let runs =
            workbench.paths_of(&contract.path).flat_map(|path| workbench.ledger.runs(system, path));
        runs.min_by_key(|stored| stored.summary.key.run.abs_diff(selection.run))
    });
    let attempt = stored.map(|stored| {
        workbench.store.attempt(&stored.id).map(|attempt| (stored.id.clone(), Arc::new(attempt)))
    });

    let published = workbench.labels(Truth::Published)?;
    let label = |class: &ClassId| {
        let published = published.get(&contract.path).and_then(|labels| labels.get(class)).copied();
        Ok(Label {
            class: class.clone(),
            published,
            own: workbench.own_label(&contract.path, class)?,
        })
    };
    let mut differences = HashMap::new();
    for row in survey.rows.iter() {
        differences
            .extend(workbench.difference(row)?.map(|diff| (row.subject.fingerprint.clone(), diff)));
    }
    Ok(Message::Dossier(Box::new(Dossier {
        attempt: attempt.transpose()?,
        labels: workbench.taxonomy.ids().map(label).collect::<Result<_>>()?,
        follow_ups: workbench.follow_ups(&contract.path).cloned().collect(),
        differences,
        survey,
        after,
    })))
}
