//! Critiques and follow-up questions. A person waits for them, so they go ahead of runs.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::{Context, Result, bail};
use futures_util::{TryStreamExt, stream};
use parking_lot::Mutex;

use super::{
    About, Ended, JobEvent, Kind, State, Work, blocking,
    job::Job,
    player::Player,
    pool::{Pool, Urgency},
    work::{Desk, Session, Task},
};
use crate::{
    domain::{Act, Contract, ContractPath, Finding, FollowUp, Span, Subject},
    engine::Engine,
    evidence::Outline,
    host::presets::Presets,
    protocol::{Aside, Asides, Listener},
    session::Batch,
    workbench::{Row, Workbench},
};

#[derive(Clone, Debug)]
pub enum Question {
    About(Box<Row>, String),
    AboutLines(ContractPath, Span, String),
    /// Prose on a finding: how it is exploited and fixed.
    Explain(Box<Row>),
}

pub(super) struct Asking {
    pub player: Player,
    desk: Desk,
    asides: Asides,
    matters: Vec<Matter>,
    /// `None` for critiques.
    question: Option<String>,
    /// The matters that are settled, which a retry leaves alone.
    settled: Mutex<BTreeSet<usize>>,
}

struct Matter {
    contract: Contract,
    /// `None` for selected lines.
    subject: Option<Arc<Subject>>,
    finding: Finding,
}

impl Workbench {
    pub fn plan_critiques<'a>(
        &self,
        model: &str,
        rows: impl IntoIterator<Item = &'a Row>,
    ) -> Result<Work> {
        let matters = rows.into_iter().map(|row| self.matter(row)).collect::<Result<_>>()?;
        self.plan_asking(model, Asides::load(&Presets::prompts())?, matters, None)
    }

    pub fn plan_question(&self, model: &str, question: Question) -> Result<Work> {
        let asides = Asides::load(&Presets::prompts())?;
        let (matter, text) = match question {
            Question::About(row, text) => (self.matter(&row)?, text),
            Question::Explain(row) => (self.matter(&row)?, asides.explanation()?),
            Question::AboutLines(path, lines, text) => {
                let contract = self.contract(&path)?.clone();
                let finding = Finding::new(None, "", Outline::of(&contract).place(vec![lines]), "");
                (Matter { contract, subject: None, finding }, text)
            }
        };
        self.plan_asking(model, asides, vec![matter], Some(text))
    }

    fn matter(&self, row: &Row) -> Result<Matter> {
        let contract = self.contract(&row.subject.contract)?.clone();
        Ok(Matter {
            contract,
            subject: Some(Arc::new(row.subject.clone())),
            finding: row.finding.clone(),
        })
    }

    fn plan_asking(
        &self,
        model: &str,
        asides: Asides,
        matters: Vec<Matter>,
        question: Option<String>,
    ) -> Result<Work> {
        let (player, desk) = (Player::named(model, &self.settings)?, Desk::of(self));
        let asking = Asking { player, desk, asides, matters, question, settled: Mutex::default() };
        Ok(Work::of(Task::Ask(Arc::new(asking))))
    }
}

impl Asking {
    pub fn kind(&self) -> Kind {
        if self.question.is_some() { Kind::Question } else { Kind::Critique }
    }

    pub async fn carry_out(&self, job: &Job, pool: &Pool) -> Result<()> {
        let settled = self.settled.lock().clone();
        job.update(|status| {
            let progress = &mut status.progress;
            (progress.total, progress.done, progress.resumed) =
                (self.matters.len(), settled.len(), settled.len());
        });
        let identify = || {
            let player = self.player.clone();
            blocking(|| player.identify())
        };
        let model = job.interruptibly(identify).await?;
        let models = [&model];
        let lease = job.interruptibly(|| pool.lease(&models, Urgency::Now, job)).await?;
        let engine = &*lease.loaded().next().context("no model is loaded")?.engine;
        let session = self.desk.session().await?;
        job.enter(State::Running);
        let open: Vec<Result<usize>> =
            (0..self.matters.len()).filter(|at| !settled.contains(at)).map(Ok).collect();
        let settle = |at| self.settle(at, engine, &session, job);
        stream::iter(open).try_for_each_concurrent(engine.info().width.max(1), settle).await?;
        match job.status().progress {
            super::Progress { failed, total, problem: Some(problem), .. } if failed == total => {
                bail!(problem)
            }
            _ => Ok(()),
        }
    }

    async fn settle(
        &self,
        at: usize,
        engine: &dyn Engine,
        session: &Session,
        job: &Job,
    ) -> Result<()> {
        if !job.goes_on() {
            if job.unpaused().await.is_err() {
                return Ok(());
            }
            job.enter(State::Running);
        }
        let Matter { contract, subject, finding } = &self.matters[at];
        let about =
            subject.clone().map_or_else(|| About::Lines(contract.path.clone()), About::Finding);
        let material = &self.desk.material(contract).await?;
        let hear = job.streams(about.clone());
        let listener = Listener { hear: &hear, cancel: &job.cancel };
        let aside = Aside { engine, material, taxonomy: &self.desk.taxonomy, finding, listener };
        let result = match self.ask(&self.matters[at], aside).await {
            Ok((act, ended)) => {
                let contracts = [contract.clone()];
                session
                    .with(move |store| {
                        store.write(Batch {
                            contracts: &contracts,
                            acts: &[act],
                            ..Batch::default()
                        })
                    })
                    .await?;
                self.settled.lock().insert(at);
                job.update(|status| status.progress.done += 1);
                ended
            }
            Err(error) => {
                let problem = format!("{error:#}");
                if !job.cancel.is_cancelled() {
                    job.update(|status| {
                        status.progress.done += 1;
                        status.progress.failed += 1;
                        status.progress.problem = Some(problem.clone());
                    });
                }
                Ended::Failed(problem)
            }
        };
        job.report(JobEvent::Ended { job: job.id, about, result });
        Ok(())
    }

    async fn ask(
        &self,
        Matter { contract, subject, finding }: &Matter,
        aside: Aside<'_>,
    ) -> Result<(Act, Ended)> {
        let Some(question) = &self.question else {
            let subject = subject.as_deref().context("only a finding can be critiqued")?;
            let critique = self.asides.critique(aside).await?;
            return Ok((
                Act::Critique(subject.clone(), critique.clone()),
                Ended::Critique(critique),
            ));
        };
        let follow_up = FollowUp {
            contract: contract.path.clone(),
            content: contract.content.clone(),
            fingerprint: subject.as_ref().map(|subject| subject.fingerprint.clone()),
            lines: finding.place.lines.clone(),
            model: aside.engine.info().name.clone(),
            question: question.clone(),
            answer: self.asides.answer(aside, question).await?,
        };
        Ok((Act::FollowUp(follow_up.clone()), Ended::Answer(Arc::new(follow_up))))
    }
}
