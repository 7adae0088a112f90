//! A cursor over rows, of which only those in view are ever made.

use std::{cell::Cell, ops::Range};

use ratatui::{layout::Rect, text::Line};

use crate::tui::{Canvas, Gesture, Motion, Mouse};

#[derive(Debug, Default)]
pub struct List {
    len: usize,
    cursor: usize,
    top: Cell<usize>,
    area: Cell<Rect>,
}

impl List {
    pub fn new(len: usize) -> Self {
        Self { len, ..Self::default() }
    }

    pub fn set_len(&mut self, len: usize) {
        self.len = len;
        self.select(self.cursor);
    }

    /// `None` in an empty list.
    pub fn selected(&self) -> Option<usize> {
        (self.len > 0).then_some(self.cursor)
    }

    pub fn select(&mut self, index: usize) {
        self.cursor = index.min(self.len.saturating_sub(1));
    }

    /// Selects the row's new index, and keeps it at the same height on the screen.
    pub fn follow(&mut self, index: usize) {
        self.top.set((self.top.get() + index).saturating_sub(self.cursor));
        self.select(index);
    }

    /// Selects a row, and brings it to the upper middle unless it is well in view.
    pub fn jump(&mut self, index: usize) {
        self.select(index);
        let height = usize::from(self.area.get().height);
        let top = self.top.get();
        if !(top + height / 8..top + height * 2 / 3).contains(&self.cursor) {
            self.top.set(self.cursor.saturating_sub((height / 3).max(4)));
        }
    }

    /// Whether the cursor moved.
    pub fn motion(&mut self, motion: Motion) -> bool {
        motion.rows(self.area.get().height).is_some_and(|rows| self.step(rows))
    }

    fn step(&mut self, rows: isize) -> bool {
        let before = self.cursor;
        self.select(before.saturating_add_signed(rows));
        self.cursor != before
    }

    /// Whether the mouse was over the list, in which case the cursor may have moved.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        let area = self.area.get();
        if !area.contains(mouse.at) {
            return false;
        }
        match mouse.gesture {
            Gesture::Click | Gesture::Drag => {
                self.select(self.top.get() + usize::from(mouse.at.y - area.y))
            }
            Gesture::Wheel(rows) => {
                self.top.set(self.top.get().saturating_add_signed(rows));
                self.step(rows);
            }
        }
        true
    }

    /// The rows that are in view once the cursor is, for a caller that draws them itself.
    pub fn window(&self, area: Rect) -> Range<usize> {
        let height = usize::from(area.height);
        let margin = (height / 4).min(2);
        let top = self.top.get().max((self.cursor + margin + 1).saturating_sub(height));
        let top = top.min(self.cursor.saturating_sub(margin)).min(self.len.saturating_sub(height));
        self.top.set(top);
        self.area.set(area);
        top..self.len.min(top + height)
    }

    /// Two cells go to the cursor's mark, and one to a margin.
    pub fn text_area(area: Rect) -> Rect {
        Rect { x: area.x + 2, width: area.width.saturating_sub(3), ..area }
    }

    /// `row` gives a row's left and right ends.
    pub fn draw<'l>(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        focused: bool,
        mut row: impl FnMut(usize) -> (Line<'l>, Line<'l>),
    ) {
        let window = self.window(area);
        canvas.scrollbar(area, window.start, window.len(), self.len);
        for (index, area) in window.zip(area.rows()) {
            let (left, right) = row(index);
            canvas.ends(Self::text_area(area), left, right);
            if index == self.cursor {
                canvas.line(area, Line::styled("▸", canvas.theme.accent));
                canvas.tint(
                    area,
                    if focused { canvas.theme.selection } else { canvas.theme.resting },
                );
            }
        }
    }
}
