//! A stored step, streamed again.

use std::time::Duration;

use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

use super::{Event, Outcome, Stream};
use crate::{domain::Step, host::http};

/// For a step without timings: about 40 tokens a second.
const STEADY_BYTE: Duration = Duration::from_millis(6);

/// Nobody would watch a slower one: about 15 tokens a second, after a short wait.
const SLOWEST_BYTE: Duration = Duration::from_millis(16);
const LONGEST_WAIT: Duration = Duration::from_millis(1500);

/// Streams a step word by word at its recorded pace, up to the limits above, or at a steady one
/// where it has no timings. Whoever shows it must say that it is a replay.
pub fn replay(step: &Step) -> Stream {
    let (sender, stream) = mpsc::unbounded_channel();
    let events = schedule(step);
    http::runtime().spawn(async move {
        let start = Instant::now();
        for (due, event) in events {
            sleep_until(start + due).await;
            if sender.send(event).is_err() {
                return;
            }
        }
    });
    stream
}

fn schedule(step: &Step) -> Vec<(Duration, Event)> {
    let timings = step.timings.unwrap_or_default();
    let bytes = (step.thinking.len() + step.text.len()).max(1) as f64;
    let wait = Duration::from_millis(timings.first_token_ms.into());
    let per_byte = match timings.total_ms {
        0 => STEADY_BYTE,
        total => Duration::from_millis(total.into()).saturating_sub(wait).div_f64(bytes),
    };
    let (mut due, per_byte) = (wait.min(LONGEST_WAIT), per_byte.min(SLOWEST_BYTE));
    let mut events = Vec::new();
    if timings.prompt_tokens > 0 {
        let total = timings.prompt_tokens;
        for tenth in 0..=10 {
            let done = (u64::from(total) * u64::from(tenth) / 10) as u32;
            events.push((due * tenth / 10, Event::Reading { done, total }));
        }
    }
    let mut add = |text: &str, event: fn(String) -> Event| {
        for word in text.split_inclusive(char::is_whitespace) {
            events.push((due, event(word.into())));
            due += per_byte.mul_f64(word.len() as f64);
        }
    };
    add(&step.thinking, Event::Thinking);
    add(&step.text, Event::Text);
    let outcome = Outcome {
        ending: step.ending,
        problem: step.problem.clone(),
        timings,
        probabilities: None,
    };
    events.push((due, Event::Done(outcome)));
    events
}
