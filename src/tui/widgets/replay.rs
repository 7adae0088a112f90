//! A stored attempt, streamed again at its recorded pace.

use std::sync::Arc;

use tokio::task::{self, AbortHandle};

use super::{Live, Pace};
use crate::{
    domain::Attempt,
    engine::{self, Event},
    host::http,
    tui::Effects,
};

/// Dropping it stops it.
pub struct Replay {
    /// Its title says that it is a replay.
    pub live: Live,
    attempt: Arc<Attempt>,
    task: AbortHandle,
}

/// Part of a replay. It names its task, since one that was stopped may have parts under way.
pub struct Replayed {
    task: task::Id,
    /// A step's index and an event of it; `None` at the end.
    part: Option<(usize, Event)>,
}

impl Replay {
    /// Its parts come as `message`, to be handed to [`Self::take_in`].
    pub fn start<M: Send + 'static>(
        attempt: Arc<Attempt>,
        system: &str,
        fx: &Effects<M>,
        message: fn(Replayed) -> M,
    ) -> Self {
        let (poster, played) = (fx.poster(), attempt.clone());
        let task = http::runtime().spawn(async move {
            let post = |part| poster.post(message(Replayed { task: task::id(), part }));
            for (index, step) in played.steps.iter().enumerate() {
                let mut events = engine::replay(step);
                while let Some(event) = events.recv().await {
                    post(Some((index, event)));
                }
            }
            post(None);
        });
        let live = Live::new(format!("replay · {system}"), Pace::of(&attempt));
        Self { live, attempt, task: task.abort_handle() }
    }

    /// Ignores the parts of any other replay.
    pub fn take_in(&mut self, Replayed { task, part }: &Replayed) {
        match part {
            _ if *task != self.task.id() => {}
            Some((step, event)) => self.live.hear(&self.attempt.steps[*step].name, event),
            None => self.live.end(self.attempt.ending, self.attempt.problem.as_deref()),
        }
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.task.abort();
    }
}
