//! One job's controls and status.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::{Mutex, ReentrantMutex};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{About, JobEvent, JobId, Progress, State, Status, Work};
use crate::protocol::Heard;

pub type Report = Arc<dyn Fn(JobEvent) + Send + Sync>;

/// Ends a job that was cancelled while it waited.
#[derive(Debug, thiserror::Error)]
#[error("it was cancelled")]
pub struct Cancelled;

pub struct Job {
    pub id: JobId,
    pub work: Work,
    pub cancel: CancellationToken,
    paused: watch::Sender<bool>,
    status: Mutex<Status>,
    /// Keeps statuses in order on their way out, and lets their receiver ask for the list.
    reporting: ReentrantMutex<()>,
    report: Report,
}

impl Job {
    pub fn new(id: JobId, work: Work, report: Report) -> Self {
        let status = Status {
            id,
            kind: work.kind(),
            title: work.title(),
            state: State::Starting,
            system: None,
            leaves_for: work.leaves_for(),
            progress: Progress::default(),
        };
        Self {
            id,
            work,
            cancel: CancellationToken::new(),
            paused: watch::Sender::new(false),
            status: Mutex::new(status),
            reporting: ReentrantMutex::new(()),
            report,
        }
    }

    pub fn status(&self) -> Status {
        self.status.lock().clone()
    }

    pub fn report(&self, event: JobEvent) {
        (self.report)(event);
    }

    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        let _order = self.reporting.lock();
        change(&mut self.status.lock());
        self.report(JobEvent::Status(self.status()));
    }

    pub fn enter(&self, state: State) {
        self.update(|status| status.state = state);
    }

    pub fn end(&self, result: Result<()>) {
        self.update(|status| {
            status.progress.left = None;
            let is_whole = status.progress.done == status.progress.total;
            status.state = match result {
                Ok(()) if is_whole || !self.cancel.is_cancelled() => State::Done,
                Err(error) if !error.is::<Cancelled>() => State::Failed(format!("{error:#}")),
                _ => State::Cancelled,
            };
        });
    }

    /// Passes on what streams for one attempt or finding.
    pub fn streams(&self, about: About) -> impl Fn(&str, Heard) + Sync {
        self.report(JobEvent::Started { job: self.id, about: about.clone() });
        move |step: &str, heard: Heard| {
            if let Heard::Event(event) = heard {
                let (job, about, step) = (self.id, about.clone(), step.into());
                self.report(JobEvent::Stream { job, about, step, event });
            }
        }
    }

    pub fn pause(&self, paused: bool) {
        self.paused.send_replace(paused);
        self.update(|status| match (&status.state, paused) {
            (State::Running, true) => status.state = State::Pausing,
            (State::Pausing, false) => status.state = State::Running,
            _ => {}
        });
    }

    /// Whether it may start more.
    pub fn goes_on(&self) -> bool {
        !self.cancel.is_cancelled() && !*self.paused.borrow()
    }

    /// Waits out a pause.
    pub async fn unpaused(&self) -> Result<(), Cancelled> {
        if *self.paused.borrow() {
            self.enter(State::Paused);
        }
        self.cancel.run_until_cancelled(self.until_paused(false)).await.ok_or(Cancelled)
    }

    /// Does what can be dropped at any point and begun again, starting anew after each pause.
    pub async fn interruptibly<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl Fn() -> F,
    ) -> Result<T> {
        loop {
            self.unpaused().await?;
            tokio::select! {
                result = work() => return result,
                () = self.interrupted() => {}
            }
        }
    }

    /// Returns once it is paused or cancelled.
    pub async fn interrupted(&self) {
        self.cancel.run_until_cancelled(self.until_paused(true)).await;
    }

    async fn until_paused(&self, wanted: bool) {
        // The sender is this job's own, so the channel stays open.
        let _ = self.paused.subscribe().wait_for(|paused| *paused == wanted).await;
    }
}
