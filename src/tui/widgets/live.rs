//! A pane with one answer as it streams, and how far and how fast that is going.

use ratatui::layout::Rect;

use super::{Pace, Stream, text};
use crate::{
    domain::Ending,
    engine::Event,
    tui::{Canvas, canvas},
};

pub struct Live {
    pub title: String,
    pub stream: Stream,
    /// Tokens of the prompt, until the answer begins.
    reading: Option<(u32, u32)>,
    pub pace: Pace,
    ending: Option<Ending>,
}

impl Live {
    pub fn new(title: String, pace: Pace) -> Self {
        Self { title, stream: Stream::default(), reading: None, pace, ending: None }
    }

    /// An empty `step` has no heading.
    pub fn hear(&mut self, step: &str, event: &Event) {
        self.reading = match event {
            Event::Reading { done, total } => Some((*done, *total)),
            _ => None,
        };
        self.pace.hear(event);
        self.stream.hear(step, event);
    }

    pub fn end(&mut self, ending: Ending, problem: Option<&str>) {
        self.stream.end(ending, problem);
        (self.ending, self.reading) = (Some(ending), None);
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let speed = self.pace.speed().unwrap_or_default();
        let title = format!("{}{}", if self.has_ended() { "" } else { "◐ " }, self.title);
        let room = usize::from(area.width).saturating_sub(speed.len() + 6).max(12);
        let inside = canvas.pane_with(area, text::fit(title.into(), room), speed, focused);
        self.draw_inside(canvas, inside);
    }

    /// For a screen that draws the pane's frame itself.
    pub fn draw_inside(&self, canvas: &mut Canvas, mut inside: Rect) {
        let paused = !self.has_ended() && self.stream.is_paused();
        let status = match self.reading {
            Some((done, total)) => Some(format!(
                " {} reading {done}/{total}",
                text::gauge(done.into(), total.into(), 8)
            )),
            None if paused => Some(" paused · {bottom} follows".into()),
            None if self.stream.is_empty() && !self.has_ended() => {
                Some(" waiting for the model…".into())
            }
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
