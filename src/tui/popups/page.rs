//! Text to read and scroll.

use ratatui::{
    layout::{Margin, Rect},
    text::Line,
};

use super::{Popup, Reply};
use crate::tui::{
    Canvas, Input, Motion,
    widgets::{Scroll, text},
};

pub struct Page {
    title: String,
    lines: Vec<Line<'static>>,
    width: u16,
    scroll: Scroll,
}

impl Page {
    pub fn new(title: impl Into<String>, lines: Vec<Line<'static>>) -> Self {
        let width = lines.iter().map(Line::width).max().unwrap_or(0).clamp(40, 120) as u16;
        Self { title: title.into(), lines, width, scroll: Scroll::default() }
    }
}

impl<M> Popup<M> for Page {
    fn input(&mut self, input: &Input) -> Reply<M> {
        match (input, input.character()) {
            (Input::Key(_, Some(Motion::Back | Motion::Accept)), _) | (_, Some('q' | '?')) => {
                return Reply::Close;
            }
            (Input::Key(_, Some(motion)), _) => self.scroll.motion(*motion),
            (Input::Mouse(mouse), _) => _ = self.scroll.mouse(*mouse),
            _ => {}
        }
        Reply::Stay
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let width = self.width.min(area.width.saturating_sub(4)).max(1);
        let rows = |line: &Line| text::wrap(line, width.into()).len();
        let height: usize = self.lines.iter().take(area.height.into()).map(rows).sum();
        let size = (width, height.min(area.height.into()) as u16);
        let is_long = height + 2 > area.height.into();
        let hints = if is_long { "{up}{down} scroll  {back} close" } else { "{back} close" };
        let inside = canvas.popup(area, &self.title, size, hints);
        let inside = if inside.is_empty() { inside } else { inside.outer(Margin::new(1, 0)) };
        self.scroll.draw(canvas, inside, self.lines.len(), |index| self.lines[index].clone());
    }
}
