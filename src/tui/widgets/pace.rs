//! How fast an answer came, or is coming.

use std::time::Instant;

use crate::{
    domain::{Attempt, Timings},
    engine::Event,
};

/// Over a shorter time, one burst of pieces would read as thousands a second.
const SHORTEST_MS: u32 = 200;

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// By the clock and the pieces that came, until a step ends with the engine's own figures.
    Estimated(Timings, Instant),
    Measured(Timings),
}

impl Pace {
    pub fn from_now() -> Self {
        Self::Estimated(Timings::default(), Instant::now())
    }

    /// Of the first step that wrote enough to have a speed.
    pub fn of(attempt: &Attempt) -> Self {
        let mut timings = attempt.steps.iter().filter_map(|step| step.timings);
        let with_speed = timings.clone().find(|timings| timings.tokens_per_second().is_some());
        Self::Measured(with_speed.or(timings.next()).unwrap_or_default())
    }

    pub fn hear(&mut self, event: &Event) {
        let Self::Estimated(so_far, started) = self else { return };
        match event {
            Event::Text(_) | Event::Thinking(_) => {
                so_far.total_ms = started.elapsed().as_millis() as u32;
                if so_far.tokens == 0 {
                    so_far.first_token_ms = so_far.total_ms;
                }
                so_far.tokens += 1;
            }
            Event::Done(outcome) if outcome.timings.tokens_per_second().is_some() => {
                *self = Self::Measured(outcome.timings);
            }
            Event::Done(_) | Event::Restart => *self = Self::from_now(),
            Event::Reading { .. } => {}
        }
    }

    /// `first 0.4s`
    pub fn first_token(self) -> Option<String> {
        let (Self::Estimated(timings, _) | Self::Measured(timings)) = self;
        let seconds = f64::from(timings.first_token_ms) / 1000.0;
        (timings.tokens > 0).then(|| format!("first {seconds:.1}s"))
    }

    /// `31 tok/s`, or `~31 tok/s` for an estimate.
    pub fn speed(self) -> Option<String> {
        let (timings, about) = match self {
            Self::Estimated(so_far, _) if so_far.total_ms < so_far.first_token_ms + SHORTEST_MS => {
                return None;
            }
            Self::Estimated(so_far, _) => (so_far, "~"),
            Self::Measured(timings) => (timings, ""),
        };
        timings.tokens_per_second().map(|speed| format!("{about}{speed:.0} tok/s"))
    }
}
