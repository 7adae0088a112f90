//! A stored attempt, streamed again at its recorded pace.

use std::sync::Arc;

use tokio::task::AbortHandle;

use super::{
    action::{Fx, Message},
    live::Live,
};
use crate::{
    domain::Attempt,
    engine::{self, Event},
    host::http,
};

/// Dropping it stops it.
pub struct Replay {
    pub live: Live,
    task: AbortHandle,
}

/// Part of a replay, which names its task: one that was stopped may have parts under way.
pub struct Replayed(tokio::task::Id, Part);

enum Part {
    Step(String),
    Event(Event),
    End,
}

impl Replay {
    pub fn start(attempt: Arc<Attempt>, system: &str, fx: &Fx) -> Self {
        let live = Live::new(attempt.key.contract.clone(), format!("REPLAY · {system}"));
        let poster = fx.poster();
        let task = http::runtime().spawn(async move {
            let post = |part| poster.post(Message::Replayed(Replayed(tokio::task::id(), part)));
            for step in &attempt.steps {
                if attempt.steps.len() > 1 {
                    post(Part::Step(step.name.clone()));
                }
                let mut events = engine::replay(step);
                while let Some(event) = events.recv().await {
                    post(Part::Event(event));
                }
            }
            post(Part::End);
        });
        Self { live, task: task.abort_handle() }
    }

    pub fn take_in(&mut self, Replayed(task, part): Replayed, attempt: &Attempt) {
        match part {
            _ if task != self.task.id() => {}
            Part::Step(name) => self.live.stream.heading(&name),
            Part::Event(event) => self.live.take_in(&event),
            Part::End => self.live.end(attempt.ending, attempt.problem.as_deref()),
        }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.task.abort();
    }
}
