//! The queue behind both front doors: runs, critiques, questions and downloads.
//!
//! A [`Workbench`](super::Workbench) checks an order and makes [`Work`] of it, and [`Jobs`] carries
//! that out on the runtime, writing to the session through a connection of its own.

mod aside;
mod claims;
mod event;
mod job;
mod order;
mod player;
mod pool;
mod preview;
mod run;
mod served;
mod todo;
mod work;

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

pub use self::{
    aside::Question,
    claims::Claims,
    event::{About, Ended, JobEvent, JobId, Kind, Progress, State, Status},
    order::{RunOrder, Selection, Shard},
    player::leaves_for,
    pool::Machine,
    preview::{prompt_text, request_text},
    work::Work,
};
use self::{job::Job, pool::Pool};
use crate::host::http;

/// Cheap to clone. Only [`Jobs::wait`] and [`Jobs::stop`] block.
#[derive(Clone)]
pub struct Jobs(Arc<Queue>);

struct Queue {
    report: job::Report,
    pool: Pool,
    /// A job's id is its index.
    jobs: Mutex<Vec<Arc<Job>>>,
    running: Mutex<usize>,
    idle: Condvar,
}

impl Jobs {
    /// `report` is called from any thread, and must not block.
    pub fn new(report: impl Fn(JobEvent) + Send + Sync + 'static) -> Self {
        Self::on(Machine::default(), report)
    }

    pub fn on(machine: Machine, report: impl Fn(JobEvent) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Queue {
            report: Arc::new(report),
            pool: Pool::new(machine),
            jobs: Mutex::default(),
            running: Mutex::new(0),
            idle: Condvar::new(),
        }))
    }

    pub fn submit(&self, work: Work) -> JobId {
        let mut jobs = self.0.jobs.lock();
        let job = Arc::new(Job::new(JobId(jobs.len()), work, self.0.report.clone()));
        jobs.push(job.clone());
        drop(jobs);
        self.start(job)
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Status> {
        self.all().iter().map(|job| job.status()).collect()
    }

    /// A run finishes what is in flight, and then gives up its model. A download stops where it is.
    pub fn pause(&self, id: JobId) {
        self.job(id).inspect(|job| job.pause(true));
    }

    pub fn resume(&self, id: JobId) {
        self.job(id).inspect(|job| job.pause(false));
    }

    /// Steps that were answered are kept, and are not asked again.
    pub fn cancel(&self, id: JobId) {
        self.job(id).inspect(|job| job.cancel.cancel());
    }

    pub fn cancel_all(&self) {
        self.all().iter().for_each(|job| job.cancel.cancel());
    }

    /// Does what a job that is over has left undone, under the same id.
    pub fn retry(&self, id: JobId) {
        let mut jobs = self.0.jobs.lock();
        let Some(old) = jobs.get_mut(id.0).filter(|job| job.status().is_incomplete()) else {
            return;
        };
        let job = Arc::new(Job::new(id, old.work.clone(), self.0.report.clone()));
        *old = job.clone();
        drop(jobs);
        self.start(job);
    }

    /// Blocks until every job is over, and unloads the models.
    pub fn wait(&self) -> Vec<Status> {
        self.0.idle.wait_while(&mut self.0.running.lock(), |running| *running > 0);
        self.0.pool.unload();
        self.list()
    }

    /// Cancels everything, and blocks until what was finished is in the session.
    pub fn stop(&self) {
        self.cancel_all();
        self.wait();
    }

    fn all(&self) -> Vec<Arc<Job>> {
        self.0.jobs.lock().clone()
    }

    fn job(&self, id: JobId) -> Option<Arc<Job>> {
        self.0.jobs.lock().get(id.0).cloned()
    }

    fn start(&self, job: Arc<Job>) -> JobId {
        let (id, queue) = (job.id, self.0.clone());
        *queue.running.lock() += 1;
        job.enter(State::Starting);
        http::runtime().spawn(async move {
            let (own, shared) = (job.clone(), queue.clone());
            // A task of its own, so that even a panic ends only this job.
            let ended =
                tokio::spawn(async move { own.work.carry_out(&own, &shared.pool).await }).await;
            job.end(ended.unwrap_or_else(|panic| Err(panic.into())));
            *queue.running.lock() -= 1;
            queue.idle.notify_all();
        });
        id
    }
}

/// Runs work that reads files or parses, off the runtime's few threads.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
