//! What the queue tells those who watch it.

use std::{fmt, sync::Arc, time::Duration};

use strum::Display;

use crate::{
    domain::{Attempt, AttemptKey, ContractPath, Critique, FollowUp, Subject, System, SystemId},
    engine::Event,
    models,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub(super) usize);

#[derive(Clone, Debug)]
pub enum JobEvent {
    /// A job was submitted, or its state or progress changed.
    Status(Status),
    /// A run knows its system. It comes before the run's other events, even if nothing is left to do.
    System {
        job: JobId,
        id: SystemId,
        system: Arc<System>,
    },
    Started {
        job: JobId,
        about: About,
    },
    /// Steps of one attempt may stream at the same time. Each ends with [`Event::Done`].
    Stream {
        job: JobId,
        about: About,
        step: Arc<str>,
        event: Event,
    },
    /// What was started is over, and its result is in the session.
    Ended {
        job: JobId,
        about: About,
        result: Ended,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum About {
    Attempt(AttemptKey),
    /// A critique of it, or a question about it.
    Finding(Arc<Subject>),
    /// A question about selected lines.
    Lines(ContractPath),
}

#[derive(Clone, Debug)]
pub enum Ended {
    /// However it ended.
    Attempt(Arc<Attempt>),
    Critique(Critique),
    Answer(Arc<FollowUp>),
    /// Why there is no critique or answer.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub id: JobId,
    pub kind: Kind,
    /// For a run, its system's name.
    pub title: String,
    pub state: State,
    pub system: Option<SystemId>,
    /// The hosts that it sends code to. Empty if the code stays on this machine.
    pub leaves_for: Vec<String>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Run,
    Critique,
    Question,
    Download,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    Starting,
    Downloading(models::Progress),
    /// For its turn, since its model does not fit in memory beside these.
    Waiting(Vec<String>),
    Loading(String),
    Running,
    /// What is in flight is being finished.
    Pausing,
    Paused,
    /// It tried everything; [`Progress::failed`] says how much of that failed.
    Done,
    Failed(String),
    Cancelled,
}

/// In attempts, critiques or questions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub total: usize,
    /// However they ended, and with those that were finished before the job began.
    pub done: usize,
    pub resumed: usize,
    /// Ended by the model's own doing: looped, truncated, too long or unreadable.
    pub unanswered: usize,
    pub failed: usize,
    /// Why the last one failed.
    pub problem: Option<String>,
    pub left: Option<Duration>,
}

impl State {
    pub fn is_over(&self) -> bool {
        matches!(self, Self::Done | Self::Failed(_) | Self::Cancelled)
    }
}

impl Status {
    /// Whether it is over, with something left that a retry would do.
    pub fn is_incomplete(&self) -> bool {
        self.state.is_over() && (self.state != State::Done || self.progress.failed > 0)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Starting => f.write_str("starting"),
            Self::Downloading(models::Progress { stage, done, total }) => {
                write!(f, "{stage} {} of {}", models::size_text(*done), models::size_text(*total))
            }
            Self::Waiting(others) if others.is_empty() => f.write_str("waits its turn"),
            Self::Waiting(others) => {
                write!(
                    f,
                    "waits its turn: it does not fit in memory beside {}",
                    others.join(" and ")
                )
            }
            Self::Loading(model) => write!(f, "loading {model}"),
            Self::Running => f.write_str("running"),
            Self::Pausing => f.write_str("pausing"),
            Self::Paused => f.write_str("paused"),
            Self::Done => f.write_str("done"),
            Self::Failed(why) => write!(f, "failed: {why}"),
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}

/// `12/40, 2 unanswered, 3 min left`
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.done, self.total)?;
        for (count, word) in [(self.unanswered, "unanswered"), (self.failed, "failed")] {
            if count > 0 {
                write!(f, ", {count} {word}")?;
            }
        }
        self.left_text().map_or(Ok(()), |left| write!(f, ", {left}"))
    }
}

impl Progress {
    /// `3 min left`
    pub fn left_text(&self) -> Option<String> {
        Some(match self.left?.as_secs() {
            seconds @ ..100 => format!("{} s left", seconds.max(1)),
            seconds @ ..6000 => format!("{} min left", (seconds + 30) / 60),
            seconds => format!("{:.1} h left", seconds as f64 / 3600.0),
        })
    }
}
