//! A run's progress on standard error: a bar for each system on a terminal, and plain lines elsewhere.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::{
    cli::notice,
    domain::{
        Attempt, Ending,
        text::{count, visible_line},
    },
    engine::Event,
    workbench::jobs::{Ended, JobEvent, JobId, State, Status},
};

/// The least time between two plain lines that only count.
const PLAIN_PACE: Duration = Duration::from_secs(5);
const TEMPLATE: &str = "{spinner:.cyan} {prefix:.bold} {bar:20.cyan} {wide_msg}";

#[derive(Default)]
pub struct Board {
    bars: MultiProgress,
    lines: Mutex<HashMap<JobId, Line>>,
}

struct Line {
    bar: ProgressBar,
    status: Status,
    /// Pieces of text so far, which show that a slow model is alive.
    pieces: usize,
    printed: Instant,
}

impl Board {
    pub fn say(&self, text: &str) {
        self.bars.suspend(|| notice(visible_line(text)));
    }

    pub fn show(&self, event: &JobEvent) {
        let mut lines = self.lines.lock();
        match event {
            JobEvent::Status(status) => {
                let line = lines.entry(status.id).or_insert_with(|| self.line(status));
                self.update(line, status);
            }
            JobEvent::Stream { job, event: Event::Text(_) | Event::Thinking(_), .. } => {
                if let Some(line) = lines.get_mut(job) {
                    line.pieces += 1;
                    line.draw();
                }
            }
            JobEvent::Ended { job, result: Ended::Attempt(attempt), .. } => {
                if let Some(line) = lines.get(job) {
                    self.mention(&line.status.title, attempt);
                }
            }
            _ => {}
        }
    }

    fn line(&self, status: &Status) -> Line {
        let style = ProgressStyle::with_template(TEMPLATE).unwrap_or(ProgressStyle::default_bar());
        let bar = self.bars.add(ProgressBar::new(1).with_style(style.progress_chars("▰▱")));
        bar.set_prefix(visible_line(&status.title).into_owned());
        if !self.bars.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Line { bar, status: status.clone(), pieces: 0, printed: Instant::now() }
    }

    fn update(&self, line: &mut Line, status: &Status) {
        let before = std::mem::replace(&mut line.status, status.clone());
        let Status { title, state, progress, .. } = status;
        line.draw();
        if progress.resumed > before.progress.resumed {
            self.say(&format!(
                "{title}: {} of {} finished already",
                progress.resumed,
                count(progress.total, "attempt")
            ));
        }
        let is_plain = self.bars.is_hidden();
        if state.is_over() {
            line.bar.finish_and_clear();
            self.say(&match state {
                State::Failed(why) => format!("{title}: failed at {progress}: {why}"),
                _ => format!("{title}: {state}, {progress}"),
            });
        } else if *state != before.state && is_plain {
            self.say(&match state {
                State::Running => format!("{title}: {progress}"),
                _ => format!("{title}: {state}"),
            });
        } else if is_plain && progress.left.is_some() && line.printed.elapsed() >= PLAIN_PACE {
            line.printed = Instant::now();
            self.say(&format!("{title}: {progress}"));
        }
    }

    fn mention(&self, title: &str, Attempt { key, ending, problem, .. }: &Attempt) {
        if !matches!(ending, Ending::Answered | Ending::Cancelled) {
            let problem = problem.as_deref().unwrap_or_default();
            self.say(&format!("{title}: {} run {}: {ending} ({problem})", key.contract, key.run));
        }
    }
}

impl Line {
    fn draw(&self) {
        let Status { state, progress, .. } = &self.status;
        self.bar.set_length(progress.total.max(1) as u64);
        self.bar.set_position(progress.done as u64);
        self.bar.set_message(match (state, self.pieces) {
            (State::Running, 0) => format!("{progress} · reading"),
            (State::Running, pieces) => format!("{progress} · {}", count(pieces, "token")),
            _ => visible_line(&state.to_string()).into(),
        });
    }
}
