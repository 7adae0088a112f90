//! Takes one attempt through a protocol's steps. Each kind of step has a file here.

mod critic;
mod explain;
mod fields;
mod findings;
mod list;
mod prose;
mod random;
mod sites;

use std::{collections::BTreeMap, sync::Arc};

use minijinja::{Value, context};

pub(super) use self::critic::scores_of;
use super::{
    Listener, Material, Protocol,
    file::{Part, Reads, Stage},
};
use crate::{
    domain::{Attempt, AttemptKey, Ending, Finding, Reader, Scores, Step, Verdicts, digest},
    engine::Engine,
};

/// Who plays each part. An attempt that comes to a part with no player ends as cancelled.
pub type Cast = BTreeMap<Part, Arc<dyn Engine>>;

/// One attempt to be made.
pub struct Task<'a> {
    pub key: AttemptKey,
    pub material: &'a Material,
    /// The steps of an earlier try that did not end. Those that were answered are not asked again.
    pub earlier: Vec<Step>,
    /// For a protocol that runs over stored prose.
    pub prose: Option<Step>,
}

/// What a step made of a finding, for its `keep` to decide on.
#[derive(Clone, Copy)]
pub(super) enum Opinion {
    Probability(f64),
    Upheld(bool),
    Scores(Scores),
}

/// Why an attempt ends before its last step.
struct Stop {
    ending: Ending,
    problem: String,
}

type Flow<T = ()> = Result<T, Stop>;

/// A finding, and whether it counts in the verdicts.
struct Held {
    finding: Finding,
    kept: bool,
}

struct Progress<'a> {
    protocol: &'a Protocol,
    task: &'a Task<'a>,
    cast: &'a Cast,
    listener: Listener<'a>,
    steps: Vec<Step>,
    prose: String,
    reader: Reader,
    /// The classes that were assessed. Where one has findings, those decide.
    verdicts: Verdicts,
    findings: Vec<Held>,
    /// Set once the whole contract has proved too long.
    by_function: bool,
}

impl Protocol {
    pub async fn attempt(&self, task: &Task<'_>, cast: &Cast, listener: Listener<'_>) -> Attempt {
        let mut progress = Progress {
            protocol: self,
            task,
            cast,
            listener,
            steps: Vec::new(),
            prose: String::new(),
            reader: Reader::Structured,
            verdicts: Verdicts::new(),
            findings: Vec::new(),
            by_function: false,
        };
        let stop = progress.take_steps().await.err();
        progress.into_attempt(stop)
    }
}

impl<'a> Progress<'a> {
    async fn take_steps(&mut self) -> Flow {
        if let Some(step) = &self.task.prose {
            self.take_prose(step.clone())?;
        }
        for stage in &self.protocol.stages {
            match stage.reads {
                Reads::Prose => self.prose(stage).await?,
                Reads::Verdicts => self.verdicts(stage).await?,
                Reads::List => self.list(stage).await?,
                Reads::Findings => self.findings(stage).await?,
                Reads::Scores | Reads::Rulings => self.critic(stage).await?,
                Reads::Sites => self.sites(stage).await?,
                Reads::Explanations => self.explain(stage).await?,
                Reads::Random => self.random(stage),
            }
        }
        Ok(())
    }

    fn into_attempt(mut self, stop: Option<Stop>) -> Attempt {
        self.rank();
        for (class, verdict) in &mut self.verdicts {
            let own =
                self.findings.iter().filter(|held| held.finding.class.as_ref() == Some(class));
            *verdict = own.map(|held| held.kept).reduce(|a, b| a || b).unwrap_or(*verdict);
        }
        Attempt {
            key: self.task.key.clone(),
            content: self.task.material.content.clone(),
            context: self.material().context.clone().filter(|_| self.protocol.shows_context()),
            ending: stop.as_ref().map_or(Ending::Answered, |stop| stop.ending),
            reader: self.reader,
            verdicts: if stop.is_some() { Verdicts::new() } else { self.verdicts },
            problem: stop.map(|stop| stop.problem),
            steps: self.steps,
            findings: self.findings.into_iter().map(|held| held.finding).collect(),
        }
    }

    /// Those that count come first, by rank.
    fn rank(&mut self) {
        let rank = |held: &Held| held.finding.rank.unwrap_or(f64::MIN);
        self.findings.sort_by(|a, b| b.kept.cmp(&a.kept).then(rank(b).total_cmp(&rank(a))));
    }

    fn material(&self) -> &'a Material {
        self.task.material
    }

    /// Depends on nothing but the names, so that shards and resumed runs sample alike.
    fn seed(&self, step: &str) -> u64 {
        let AttemptKey { contract, run, .. } = &self.task.key;
        let hex =
            digest([&self.protocol.seed.to_string(), contract.as_str(), &run.to_string(), step]);
        // Some servers hold a seed in 32 signed bits.
        u64::from_str_radix(&hex[..8], 16).unwrap_or_default() >> 1
    }

    fn engine(&self, stage: &Stage) -> Flow<&'a dyn Engine> {
        let waiting = || Stop::new(Ending::Cancelled, format!("it waits for the {}", stage.part));
        self.cast.get(&stage.part).map(Arc::as_ref).ok_or_else(waiting)
    }

    fn answered_earlier(&self, name: &str) -> Option<&'a Step> {
        self.task.earlier.iter().find(|step| step.name == name && step.ending.is_final())
    }

    async fn ask(&self, stage: &Stage, name: &str, variables: Value) -> Flow<Step> {
        let request = self.protocol.request(stage, variables, self.seed(name))?;
        let earlier = self.answered_earlier(name);
        match earlier.filter(|step| step.prompt.as_ref() == Some(&request.prompt)) {
            Some(step) => Ok(step.clone()),
            None => Ok(self.listener.ask(self.engine(stage)?, name, request).await.step),
        }
    }

    /// Asks all at once, so that an engine can read what they share once.
    async fn ask_all(&self, stage: &Stage, asks: Vec<(String, Value)>) -> Flow<Vec<Step>> {
        let mut steps = Vec::new();
        for chunk in asks.chunks(AT_ONCE) {
            let asking =
                chunk.iter().map(|(name, variables)| self.ask(stage, name, variables.clone()));
            steps.extend(futures_util::future::try_join_all(asking).await?);
        }
        Ok(steps)
    }

    /// Keeps the steps, and returns their texts if all were answered.
    fn record(&mut self, steps: Vec<Step>) -> Flow<Vec<String>> {
        let stop = Stop::worst(&steps);
        let texts = steps.iter().map(|step| step.text.clone()).collect();
        self.steps.extend(steps);
        stop.map_or(Ok(texts), Err)
    }

    async fn answer(&mut self, stage: &Stage, variables: Value) -> Flow<String> {
        let step = self.ask(stage, &stage.name, variables).await?;
        Ok(self.record(vec![step])?.concat())
    }

    /// After the whole contract has proved too long. False if that leaves nothing new to try.
    fn go_by_function(&mut self) -> bool {
        let is_new = !self.by_function && !self.material().outline().functions().is_empty();
        self.by_function |= is_new;
        is_new
    }

    fn must_split(&mut self, stage: &Stage, steps: &[Step]) -> bool {
        let is_too_long = steps.iter().any(|step| step.ending == Ending::TooLong);
        stage.by_function && is_too_long && self.go_by_function()
    }

    /// From here on, a class with no finding is a 0.
    fn assess_all(&mut self) {
        for class in self.protocol.taxonomy.ids() {
            self.verdicts.entry(class.clone()).or_insert(false);
        }
    }

    fn hold(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings.into_iter().map(|finding| Held { finding, kept: true }));
    }

    fn about(&self, finding: &Finding) -> Value {
        self.material().finding(finding, &self.protocol.taxonomy)
    }
}

/// The most requests that one attempt has in flight. Each holds a copy of the contract.
const AT_ONCE: usize = 64;

/// `critic`, `critic 2`, `critic 3`.
fn nth(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name} {}", index + 1) }
}

impl Stop {
    fn new(ending: Ending, problem: impl Into<String>) -> Self {
        Self { ending, problem: problem.into() }
    }

    fn unreadable(stage: &Stage, lacks: &str) -> Self {
        Self::new(Ending::Unreadable, format!("{}: the answer holds no {lacks}", stage.name))
    }

    /// An ending that asking again may change comes first, so that the attempt is not taken as final.
    fn worst(steps: &[Step]) -> Option<Self> {
        let unanswered = steps.iter().filter(|step| step.ending != Ending::Answered);
        let step = unanswered.min_by_key(|step| step.ending.is_final())?;
        let problem = step.problem.clone().unwrap_or_else(|| step.ending.to_string());
        Some(Self::new(step.ending, format!("{}: {problem}", step.name)))
    }
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::new(Ending::Failed, format!("{error:#}"))
    }
}

impl Opinion {
    pub const SAMPLE_SCORES: Self =
        Self::Scores(Scores { correctness: 5.0, severity: 5.0, profitability: 5.0 });

    pub fn variables(self) -> Value {
        match self {
            Self::Probability(probability) => context! { probability },
            Self::Upheld(upheld) => context! { upheld },
            Self::Scores(scores @ Scores { correctness, severity, profitability }) => {
                context! { correctness, severity, profitability, overall => scores.overall() }
            }
        }
    }
}
