//! One answer as it streams, with how far and how fast it is going.

use ratatui::layout::Rect;

use crate::{
    domain::{ContractPath, Ending},
    engine::Event,
    tui::{
        Canvas, canvas,
        widgets::{Stream, text},
    },
};

pub struct Live {
    pub contract: ContractPath,
    title: String,
    pub stream: Stream,
    /// Tokens of the prompt, until the answer begins.
    reading: Option<(u32, u32)>,
    /// Of the last step that ended.
    speed: Option<f64>,
    pub ended: bool,
}

impl Live {
    pub fn new(contract: ContractPath, title: String) -> Self {
        Self {
            contract,
            title,
            stream: Stream::default(),
            reading: None,
            speed: None,
            ended: false,
        }
    }

    pub fn take_in(&mut self, event: &Event) {
        self.reading = None;
        match event {
            Event::Reading { done, total } => self.reading = Some((*done, *total)),
            Event::Text(text) => self.stream.push(text),
            Event::Thinking(text) => self.stream.think(text),
            Event::Restart => self.stream.restart(),
            Event::Done(outcome) => self.speed = outcome.timings.tokens_per_second().or(self.speed),
        }
    }

    pub fn end(&mut self, ending: Ending, problem: Option<&str>) {
        self.stream.end(ending, problem);
        (self.ended, self.reading) = (true, None);
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let note = match self.speed {
            _ if !self.ended && !self.stream.is_empty() && self.stream.is_paused() => {
                format!("paused · {} follows", canvas.key("bottom"))
            }
            Some(speed) => format!("{speed:.0} tok/s"),
            None => String::new(),
        };
        let mark = if self.ended { "" } else { "◐ " };
        let mut inside = canvas.pane_with(area, format!("{mark}{}", self.title), note, focused);
        if let Some((done, total)) = self.reading {
            inside.height = inside.height.saturating_sub(1);
            let progress =
                format!(" {} reading {done}/{total}", text::gauge(done.into(), total.into(), 8));
            canvas.line(
                canvas::row(Rect { height: inside.height + 1, ..inside }, inside.height.into()),
                canvas.with_keys(&progress),
            );
        } else if self.stream.is_empty() && !self.ended {
            canvas.empty(inside, "Waiting for the model…\n{cancel} cancels");
        }
        self.stream.draw(canvas, inside);
    }
}
