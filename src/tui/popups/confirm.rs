//! A question whose answer is yes or no.

use ratatui::{layout::Rect, text::Line};

use super::{Popup, Reply};
use crate::{
    models::{Plan, size_text},
    tui::{Canvas, Input, Motion, widgets::text},
};

pub struct Confirm<M> {
    title: String,
    question: String,
    yes: Option<M>,
}

impl<M> Confirm<M> {
    pub fn new(title: impl Into<String>, question: impl Into<String>, yes: M) -> Self {
        Self { title: title.into(), question: question.into(), yes: Some(yes) }
    }

    /// No download starts before its size has been shown.
    pub fn download(plans: &[Plan], yes: M) -> Self {
        let size = size_text(plans.iter().map(|plan| plan.bytes).sum());
        let lines = Vec::from_iter(plans.iter().map(Plan::to_string));
        Self::new(format!("Download {size}?"), lines.join("\n"), yes)
    }
}

impl<M> Popup<M> for Confirm<M> {
    /// Not `y`: that confirms findings, and this may open in the midst of a run of them.
    fn input(&mut self, input: &Input) -> Reply<M> {
        match (input.motion(), input.character()) {
            (Some(Motion::Accept), _) => self.yes.take().map_or(Reply::Close, Reply::Done),
            (Some(Motion::Back), _) | (_, Some('n' | 'q')) => Reply::Close,
            _ => Reply::Stay,
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let width = area.width.saturating_sub(4).min(60);
        let mut lines = vec![Line::default()];
        lines.extend(self.question.lines().flat_map(|line| text::wrap(&line.into(), width.into())));
        let size = (width, lines.len() as u16 + 1);
        let inside = canvas.popup(area, &self.title, size, "{accept} yes  {back} no");
        canvas.paragraph(inside, lines);
    }
}
