//! Carries out a run: keeps its engine just busy, and stores each attempt as it ends.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use futures_util::{StreamExt, future::try_join_all, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{
    About, Ended, JobEvent, State, blocking,
    job::Job,
    order::Run,
    player::Known,
    pool::{Lease, Pool, Urgency},
    todo::Todo,
    work::Session,
};
use crate::{
    domain::{Attempt, AttemptKey, Contract, Ending, Step, System},
    protocol::{Cast, Listener, Material, Part, Task},
    session::Store,
};

/// A run gives up once this many contracts have failed in a row, beyond those that were in flight.
const PATIENCE: usize = 3;
/// How often the models of one run take their turns, where they do not fit together.
const ROUNDS: usize = 2;
/// The most runs of one contract that start together.
const FORKS: usize = 10;
/// How many contracts may wait for the disk before the run does.
const MOST_UNSAVED: usize = 32;

struct Runner<'a> {
    run: &'a Arc<Run>,
    job: &'a Job,
    system: Arc<System>,
    session: Session,
    tally: Mutex<Tally>,
    /// Attempts that end during one write go into the next together, as each waits for the disk.
    unsaved: Arc<Mutex<Vec<(Contract, Attempt)>>>,
}

#[derive(Default)]
struct Tally {
    failed_in_a_row: usize,
    /// They came to a part whose model's turn is yet to come.
    parked: HashSet<AttemptKey>,
    weight_done: usize,
    weight_left: usize,
    /// Before the present spell of work, and without pauses and loading.
    worked: Duration,
    since: Option<Instant>,
}

pub async fn carry_out(run: &Arc<Run>, job: &Job, pool: &Pool) -> Result<()> {
    let identify = || {
        let players = run.players.clone();
        blocking(|| players.into_iter().map(|(_, player)| player.identify()).collect())
    };
    let models: Vec<Known> = job.interruptibly(identify).await?;
    let system = Arc::new(run.system(&models));
    job.report(JobEvent::System { job: job.id, id: system.id(), system: system.clone() });
    let (session, (tally, unsaved)) = (run.desk.session().await?, Default::default());
    let runner = Runner { run, job, system, session, tally, unsaved };
    let (mut todo, total) = runner.todo().await?;
    job.update(|status| {
        status.system = Some(runner.system.id());
        let resumed = total - todo.len();
        status.progress = super::Progress { total, done: resumed, resumed, ..Default::default() };
    });

    let cast: Vec<(Part, &Known)> =
        run.players.iter().map(|(part, _)| *part).zip(&models).collect();
    let turns = if pool.fit_together(&Vec::from_iter(&models)) {
        vec![cast.clone()]
    } else {
        let turn =
            |model: &Known| cast.iter().copied().filter(|(_, other)| other.is(model)).collect();
        models.iter().map(turn).collect()
    };
    for turn in turns.iter().cycle().take(ROUNDS * turns.len()) {
        runner.take_turn(turn, todo, pool).await?;
        let parked = std::mem::take(&mut runner.tally.lock().parked);
        if parked.is_empty() {
            return Ok(());
        }
        todo = runner.todo().await?.0;
        todo.retain(|todo| parked.contains(&todo.key));
    }
    bail!("its models do not fit in memory together, and it cannot be finished in turns")
}

impl Runner<'_> {
    async fn todo(&self) -> Result<(Vec<Todo>, usize)> {
        let (run, system) = (self.run.clone(), self.system.id());
        self.session.with(move |store| run.todo(&system, store)).await
    }

    async fn take_turn(&self, turn: &[(Part, &Known)], todo: Vec<Todo>, pool: &Pool) -> Result<()> {
        let models: Vec<_> = turn.iter().map(|(_, model)| *model).collect();
        *self.tally.lock() =
            Tally { weight_left: todo.iter().map(Todo::weight).sum(), ..Tally::default() };
        // A local engine forks one reading of a contract for all its runs, if they come together.
        let forks = models.first().is_some_and(|model| model.bytes > 0);
        let together = |a: &Todo, b: &Todo| forks && a.contract == b.contract;
        let mut queue: VecDeque<_> =
            todo.chunk_by(together).flat_map(|runs| runs.chunks(FORKS)).collect();
        while !queue.is_empty() {
            let lease =
                self.job.interruptibly(|| pool.lease(&models, self.run.urgency, self.job)).await?;
            let engines = lease.loaded().map(|loaded| loaded.engine.clone());
            let cast = turn.iter().map(|(part, _)| *part).zip(engines).collect();
            self.job.enter(State::Running);
            let started = Instant::now();
            self.tally.lock().since = Some(started);
            self.keep_busy(&lease, &cast, &mut queue).await?;
            self.tally.lock().worked += started.elapsed();
        }
        Ok(())
    }

    /// Works until the queue is empty, or until the models must be given up.
    async fn keep_busy(
        &self,
        lease: &Lease<'_>,
        cast: &Cast,
        queue: &mut VecDeque<&[Todo]>,
    ) -> Result<()> {
        let first = lease.loaded().next();
        let width = first.map_or(1, |loaded| loaded.engine.info().width.max(1));
        let is_background = self.run.urgency == Urgency::Background;
        let shared = first.filter(|_| is_background).map(|loaded| loaded.gate.clone());
        let gate = shared.unwrap_or_else(|| Arc::new(Semaphore::new(width)));
        let is_hopeless =
            || self.tally.lock().failed_in_a_row >= width + PATIENCE * self.run.runs() as usize;
        let goes_on =
            || self.job.goes_on() && !is_hopeless() && !(is_background && lease.is_wanted());
        let mut flying = FuturesUnordered::new();
        loop {
            let has_room = flying.len() < width + MOST_UNSAVED;
            let wanted = queue
                .front()
                .filter(|_| has_room && goes_on())
                .map_or(0, |next| next.len().min(width));
            tokio::select! {
                Some(ended) = flying.next() => ended?,
                permits = gate.clone().acquire_many_owned(wanted as u32), if wanted > 0 => {
                    if let Some(runs) = queue.pop_front_if(|_| goes_on()) {
                        flying.push(self.contract(runs, permits?, cast));
                    }
                }
                () = self.job.interrupted(), if wanted > 0 => {}
                else => break,
            }
        }
        let problem = self.job.status().progress.problem.unwrap_or_default();
        ensure!(
            queue.is_empty() || !is_hopeless(),
            "it gave up after many failures in a row; {problem}"
        );
        Ok(())
    }

    /// Some runs of one contract, all asked at once.
    async fn contract(
        &self,
        runs: &[Todo],
        mut permits: OwnedSemaphorePermit,
        cast: &Cast,
    ) -> Result<()> {
        let Some(first) = runs.first() else { return Ok(()) };
        let material = self.run.desk.material(&first.contract).await?;
        let all = runs.to_vec();
        let stored = if runs.iter().any(Todo::has_stored) {
            let read = move |store: &Store| all.iter().map(|todo| todo.stored(store)).collect();
            self.session.with(read).await?
        } else {
            vec![Default::default(); runs.len()]
        };
        let attempts = runs
            .iter()
            .zip(stored)
            .map(|(todo, stored)| self.attempt(todo, &material, stored, permits.split(1), cast));
        try_join_all(Vec::from_iter(attempts)).await.map(drop)
    }

    async fn attempt(
        &self,
        todo: &Todo,
        material: &Material,
        (earlier, prose): (Vec<Step>, Option<Step>),
        permit: Option<OwnedSemaphorePermit>,
        cast: &Cast,
    ) -> Result<()> {
        let about = About::Attempt(todo.key.clone());
        let hear = self.job.streams(about.clone());
        let task = Task { key: todo.key.clone(), material, earlier, prose };
        let listener = Listener { hear: &hear, cancel: &self.job.cancel };
        let attempt = Arc::new(self.run.protocol.attempt(&task, cast, listener).await);
        // Before its place is free: the disk may be slower than a server that refuses everything.
        self.tally.lock().note_ending(attempt.ending);
        drop(permit);
        let says_nothing =
            attempt.steps.iter().all(|step| step.text.is_empty() && step.thinking.is_empty());
        if !(attempt.ending == Ending::Cancelled && says_nothing) {
            self.save(todo.contract.clone(), Attempt::clone(&attempt)).await?;
        }
        self.job.report(JobEvent::Ended {
            job: self.job.id,
            about,
            result: Ended::Attempt(attempt.clone()),
        });
        self.count(&attempt, todo.weight());
        Ok(())
    }

    /// Returns once the attempt is on disk.
    async fn save(&self, contract: Contract, attempt: Attempt) -> Result<()> {
        self.unsaved.lock().push((contract, attempt));
        let (system, unsaved) = (self.system.clone(), self.unsaved.clone());
        let record = move |store: &Store| {
            let (contracts, attempts): (Vec<_>, Vec<_>) = unsaved.lock().iter().cloned().unzip();
            if !attempts.is_empty() {
                store.record(&contracts, std::slice::from_ref(&*system), &attempts)?;
                unsaved.lock().drain(..attempts.len());
            }
            Ok(())
        };
        self.session.with(record).await
    }

    fn count(&self, attempt: &Attempt, weight: usize) {
        let left = self.tally.lock().add(attempt, weight, self.job.cancel.is_cancelled());
        self.job.update(|status| {
            let progress = &mut status.progress;
            progress.left = left;
            progress.done += usize::from(attempt.ending != Ending::Cancelled);
            match attempt.ending {
                Ending::Answered | Ending::Cancelled => {}
                Ending::Failed => {
                    progress.failed += 1;
                    progress.problem.clone_from(&attempt.problem);
                }
                _ => progress.unanswered += 1,
            }
        });
    }
}

impl Tally {
    fn note_ending(&mut self, ending: Ending) {
        match ending {
            Ending::Failed => self.failed_in_a_row += 1,
            Ending::Cancelled => {}
            _ => self.failed_in_a_row = 0,
        }
    }

    /// Returns the time left.
    fn add(&mut self, attempt: &Attempt, weight: usize, cancelled: bool) -> Option<Duration> {
        if attempt.ending == Ending::Cancelled {
            if cancelled {
                return None;
            }
            self.parked.insert(attempt.key.clone());
        }
        self.weight_done += weight;
        self.weight_left -= weight;
        let worked = self.worked + self.since?.elapsed();
        (self.weight_left > 0)
            .then(|| worked.mul_f64(self.weight_left as f64 / self.weight_done as f64))
    }
}
