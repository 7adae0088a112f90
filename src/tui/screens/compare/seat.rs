//! One pane's contender, and what it is doing.

use std::cell::Cell;

use ratatui::layout::Rect;

use super::{Fx, Message};
use crate::{
    domain::{AttemptKey, Ending},
    tui::{
        Motion,
        widgets::{Live, Pace, Replay, Replayed, Stream},
    },
    workbench::{
        compare::{Answer, Contender, Wanted},
        jobs::{About, Ended, JobEvent, JobId, State},
    },
};

pub struct Seat {
    pub contender: Contender,
    /// What the session has from it on this contract.
    pub answer: Option<Answer>,
    pub show: Show,
    /// What it says of one class, while only that shows.
    pub passage: Option<(usize, Stream)>,
    /// The run that it made here, which outranks the one that is selected.
    own_run: Option<u32>,
    pub area: Cell<Rect>,
}

pub enum Show {
    Stored(Stream),
    Replay(Replay),
    Asking(Box<Asking>),
}

/// A job that makes one attempt.
pub struct Asking {
    job: JobId,
    attempt: Option<AttemptKey>,
    pub state: State,
    pub live: Live,
}

impl Seat {
    pub fn new(contender: Contender) -> Self {
        let show = Show::Stored(Stream::default());
        Self { contender, answer: None, show, passage: None, own_run: None, area: Cell::default() }
    }

    /// Tells it from the other seats.
    pub fn key(&self) -> String {
        match (&self.contender.model, self.contender.id()) {
            (Some(model), _) => format!("model {model}"),
            (None, id) => format!("system {}", id.map_or_default(|id| id.as_str())),
        }
    }

    pub fn wanted(&self, run: u32) -> Wanted {
        self.contender.id().map(|id| (id.clone(), self.own_run.unwrap_or(run)))
    }

    pub fn runs(&self) -> impl Iterator<Item = u32> {
        self.answer.iter().flat_map(|answer| answer.runs.iter().copied())
    }

    pub fn is_replaying(&self) -> bool {
        matches!(&self.show, Show::Replay(replay) if !replay.live.has_ended())
    }

    pub fn is_busy(&self) -> bool {
        self.is_replaying()
            || matches!(&self.show, Show::Asking(asking) if !asking.live.has_ended())
    }

    /// The stored answer, if it is the one that the pane shows and has come to its end.
    pub fn settled(&self) -> Option<&Answer> {
        let answer = self.answer.as_ref().filter(|_| !self.is_busy())?;
        match &self.show {
            Show::Asking(asking) if asking.attempt.as_ref() != Some(&answer.attempt.key) => None,
            _ => Some(answer),
        }
    }

    /// The text in view.
    pub fn stream(&mut self) -> &mut Stream {
        match (&mut self.passage, &mut self.show) {
            (Some((_, stream)), _) | (None, Show::Stored(stream)) => stream,
            (None, Show::Replay(replay)) => &mut replay.live.stream,
            (None, Show::Asking(asking)) => &mut asking.live.stream,
        }
    }

    pub fn store(&mut self, answer: Option<Answer>, replay: bool, fx: &Fx) {
        let is_same =
            self.answer.as_ref().map(|a| &a.attempt) == answer.as_ref().map(|a| &a.attempt);
        self.answer = answer;
        if !is_same && !matches!(self.show, Show::Asking(_)) {
            self.rest();
            if replay {
                self.replay(fx);
            }
        }
    }

    pub fn narrow_to(&mut self, class: Option<usize>) {
        if class.is_some() {
            self.stop_replay();
        }
        let wanted =
            class.zip(self.settled()).filter(|(_, a)| a.attempt.ending == Ending::Answered);
        if wanted.map(|(class, _)| class) != self.passage.as_ref().map(|(class, _)| *class) {
            self.passage = wanted.map(|(class, answer)| {
                let mut stream = Stream::default();
                stream.push(&answer.passages[class]);
                stream.motion(Motion::Top);
                (class, stream)
            });
        }
    }

    /// A job that it was following goes on, and its result goes to the session.
    pub fn leave_contract(&mut self) {
        self.answer = None;
        self.leave_run();
    }

    pub fn leave_run(&mut self) {
        self.own_run = None;
        self.rest();
    }

    fn rest(&mut self) {
        self.passage = None;
        self.show = Show::Stored(
            self.answer.as_ref().map_or_else(Stream::default, |a| Stream::of(&a.attempt)),
        );
    }

    /// Whether there was an answer to replay.
    pub fn replay(&mut self, fx: &Fx) -> bool {
        let Some(attempt) = self.settled().map(|answer| answer.attempt.clone()) else {
            return false;
        };
        self.show =
            Show::Replay(Replay::start(attempt, &self.contender.name, fx, Message::Replayed));
        true
    }

    pub fn take_in(&mut self, part: &Replayed) {
        if let Show::Replay(replay) = &mut self.show {
            replay.take_in(part);
        }
    }

    pub fn stop_replay(&mut self) {
        if self.is_replaying() {
            self.rest();
        }
    }

    pub fn cancel(&mut self, fx: &Fx) {
        self.stop_replay();
        if let Show::Asking(asking) = &self.show {
            fx.jobs.cancel(asking.job);
        }
    }

    pub fn follow(&mut self, job: JobId) {
        self.show = Show::Asking(Box::new(Asking {
            job,
            attempt: None,
            state: State::Starting,
            live: Live::new(String::new(), Pace::from_now()),
        }));
    }

    /// Whether the event was its own job's.
    pub fn hear(&mut self, event: &JobEvent) -> bool {
        let Show::Asking(asking) = &mut self.show else { return false };
        let is_own = |job: &JobId, about: &About| {
            *job == asking.job
                && matches!(about, About::Attempt(key) if asking.attempt.as_ref() == Some(key))
        };
        match event {
            JobEvent::Status(status) if status.id == asking.job => {
                asking.state = status.state.clone();
                match &status.state {
                    _ if asking.live.has_ended() => {}
                    State::Failed(why) => asking.live.end(Ending::Failed, Some(why)),
                    State::Cancelled => asking.live.end(Ending::Cancelled, None),
                    // Someone else had made that attempt already.
                    State::Done => self.rest(),
                    _ => {}
                }
            }
            JobEvent::System { job, id, system } if *job == asking.job => {
                self.contender.system = Some((id.clone(), system.clone()));
                if self.contender.model.is_some() {
                    self.contender.name.clone_from(&system.model);
                }
                self.contender.card = system.card.clone().or(self.contender.card.take());
            }
            JobEvent::Started { job, about: About::Attempt(key) }
                if *job == asking.job && asking.attempt.is_none() =>
            {
                (asking.attempt, asking.live.pace) = (Some(key.clone()), Pace::from_now());
                self.own_run = Some(key.run);
            }
            JobEvent::Stream { job, about, step, event } if is_own(job, about) => {
                asking.live.hear(step, event)
            }
            JobEvent::Ended { job, about, result: Ended::Attempt(attempt) }
                if is_own(job, about) =>
            {
                asking.live.end(attempt.ending, attempt.problem.as_deref());
            }
            _ => return false,
        }
        true
    }
}

impl Asking {
    pub fn has_begun(&self) -> bool {
        self.attempt.is_some() || self.live.has_ended()
    }
}
