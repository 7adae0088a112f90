//! A view of wrapped text. Only the lines in view are wrapped, so its length costs nothing.

use std::cell::Cell;

use ratatui::{layout::Rect, text::Line};

use super::text;
use crate::tui::{Canvas, Gesture, Motion, Mouse};

/// A line, and a row of it once wrapped.
type Spot = (usize, usize);

#[derive(Debug, Default)]
pub struct Scroll {
    /// What is in the first row. Anchored to a line, it stays put through a resize.
    top: Cell<Spot>,
    /// Rows to move by. How far that is shows only when the text is wrapped.
    pending: Cell<isize>,
    /// Whether reaching the end makes it stay there as the text grows.
    sticky: bool,
    following: Cell<bool>,
    area: Cell<Rect>,
}

impl Scroll {
    /// Stays at the end as the text grows, until it is scrolled back.
    pub fn following() -> Self {
        Self { sticky: true, following: true.into(), ..Self::default() }
    }

    pub fn is_following(&self) -> bool {
        self.following.get()
    }

    /// Puts a line at the top, or as near as the end allows.
    pub fn show(&mut self, line: usize) {
        self.top.set((line, 0));
        self.pending.set(0);
        self.following.set(false);
    }

    pub fn motion(&mut self, motion: Motion) {
        match motion {
            Motion::Top => self.show(0),
            Motion::Bottom => self.show(usize::MAX),
            _ => self.step(motion.rows(self.area.get().height).unwrap_or(0)),
        }
    }

    /// Whether the mouse was over it.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        let over = self.area.get().contains(mouse.at);
        if over && let Gesture::Wheel(rows) = mouse.gesture {
            self.step(rows);
        }
        over
    }

    fn step(&mut self, rows: isize) {
        self.pending.set(self.pending.get() + rows);
    }

    /// Draws `len` lines, asking only for those near the view. It keeps a cell free at each side.
    pub fn draw<'l>(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        len: usize,
        line: impl Fn(usize) -> Line<'l>,
    ) {
        self.area.set(area);
        let inside = area.inner(ratatui::layout::Margin::new(1, 0));
        if len == 0 || inside.is_empty() {
            return;
        }
        let rows = |index| text::wrap(&line(index), inside.width.into());
        let height = |index| rows(index).len();
        let end = moved((len - 1, height(len - 1) - 1), 1 - inside.height as isize, len, height);
        let from = if self.following.get() { end } else { self.top.get().min(end) };
        let from = (from.0, from.1.min(height(from.0) - 1));
        let top = moved(from, self.pending.take(), len, height).min(end);
        self.top.set(top);
        self.following.set(self.sticky && top == end);

        let mut last = top.0;
        let shown =
            (top.0..len).flat_map(|index| rows(index).into_iter().map(move |row| (index, row)));
        for (area, (index, row)) in inside.rows().zip(shown.skip(top.1)) {
            canvas.line(area, row);
            last = index;
        }
        canvas.scrollbar(area, top.0, last + 1 - top.0, len);
    }
}

fn moved((mut line, row): Spot, by: isize, len: usize, height: impl Fn(usize) -> usize) -> Spot {
    let mut row = row as isize + by;
    while row < 0 && line > 0 {
        line -= 1;
        row += height(line) as isize;
    }
    while line + 1 < len && row >= height(line) as isize {
        row -= height(line) as isize;
        line += 1;
    }
    (line, row.max(0) as usize)
}
