//! A pane with one answer as it streams, and how far and how fast that is going.

use ratatui::layout::Rect;

use super::{Stream, text};
use crate::{
    domain::{Ending, Timings},
    engine::Event,
    tui::{Canvas, canvas},
};

pub struct Live {
    pub title: String,
    pub stream: Stream,
    /// Tokens of the prompt, until the answer begins.
    reading: Option<(u32, u32)>,
    /// Of the first step that ended.
    pub timings: Option<Timings>,
    ended: bool,
}

impl Live {
    pub fn new(title: String) -> Self {
        Self { title, stream: Stream::default(), reading: None, timings: None, ended: false }
    }

    /// An empty `step` has no heading.
    pub fn hear(&mut self, step: &str, event: &Event) {
        self.reading = None;
        match event {
            Event::Reading { done, total } => self.reading = Some((*done, *total)),
            Event::Done(outcome) => self.timings = self.timings.or(Some(outcome.timings)),
            _ => self.stream.hear(step, event),
        }
    }

    pub fn end(&mut self, ending: Ending, problem: Option<&str>) {
        self.stream.end(ending, problem);
        (self.ended, self.reading) = (true, None);
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let note = self
            .timings
            .and_then(Timings::tokens_per_second)
            .map(|speed| format!("{speed:.0} tok/s"))
            .unwrap_or_default();
        let mark = if self.ended { "" } else { "◐ " };
        let inside = canvas.pane_with(area, format!("{mark}{}", self.title), note, focused);
        self.draw_inside(canvas, inside);
    }

    /// For a screen that draws the pane's frame itself.
    pub fn draw_inside(&self, canvas: &mut Canvas, mut inside: Rect) {
        let paused = !self.ended && self.stream.is_paused();
        let status = match self.reading {
            Some((done, total)) => Some(format!(
                " {} reading {done}/{total}",
                text::gauge(done.into(), total.into(), 8)
            )),
            None if paused => Some(" paused · {bottom} follows".into()),
            None if self.stream.is_empty() && !self.ended => Some(" waiting for the model…".into()),
            None => None,
        };
        if let Some(status) = status {
            let last = inside.height.saturating_sub(1);
            canvas.line(canvas::row(inside, last.into()), canvas.with_keys(&status));
            inside.height = last;
        }
        self.stream.draw(canvas, inside);
    }
}
