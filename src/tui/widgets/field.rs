//! Text that the user types, with a shell's editing keys.

use crossterm::event::Event;
use ratatui::{
    layout::{Position, Rect},
    style::Style,
    text::Line,
};
use tui_input::backend::crossterm::to_input_request;

use super::text;
use crate::{
    domain::text::unix_lines,
    tui::{Canvas, Input},
};

#[derive(Debug, Default)]
pub struct Field {
    input: tui_input::Input,
    placeholder: String,
}

impl Field {
    pub fn new(value: impl Into<String>) -> Self {
        Self { input: tui_input::Input::new(value.into()), placeholder: String::new() }
    }

    /// What it shows while it is empty.
    pub fn placeholder(self, text: impl Into<String>) -> Self {
        Self { placeholder: text.into(), ..self }
    }

    pub fn value(&self) -> &str {
        self.input.value()
    }

    /// Whether the text changed.
    pub fn input(&mut self, input: &Input) -> bool {
        match input {
            Input::Key(key, _) => to_input_request(&Event::Key(*key))
                .and_then(|request| self.input.handle(request))
                .is_some_and(|changed| changed.value),
            Input::Paste(pasted) => {
                let (before, after) = self.halves();
                let before = format!("{before}{}", unix_lines(pasted));
                let cursor = before.chars().count();
                self.input = tui_input::Input::new(before + after).with_cursor(cursor);
                true
            }
            Input::Mouse(_) => false,
        }
    }

    fn halves(&self) -> (&str, &str) {
        let value = self.value();
        value.split_at(
            value.char_indices().nth(self.input.cursor()).map_or(value.len(), |(at, _)| at),
        )
    }

    /// Runs on over the area's rows, and scrolls to keep the cursor in view.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        if area.is_empty() {
            return;
        }
        if self.value().is_empty() {
            canvas.paragraph(area, [Line::styled(&*self.placeholder, canvas.theme.dim)]);
        }
        let (before, after) = self.halves();
        let typed = text::glyphs([(before, Style::new())]).count();
        let mut rows = vec![Vec::new()];
        let (mut column, mut cursor) = (0, (0, 0));
        for (n, glyph) in
            text::glyphs([before, after, " "].map(|part| (part, Style::new()))).enumerate()
        {
            if column + glyph.width > area.width.into() {
                rows.push(Vec::new());
                column = 0;
            }
            let row = rows.len() - 1;
            if n == typed {
                cursor = (column, row);
            }
            // A pasted line break starts a row, where there are several.
            let is_break = glyph.text == "␊" && area.height > 1;
            column = if is_break { area.width.into() } else { column + glyph.width };
            rows[row].extend((!is_break).then_some(glyph));
        }
        let top = (cursor.1 + 1).saturating_sub(area.height.into());
        for (area, row) in area.rows().zip(&rows[top..]).filter(|_| !self.value().is_empty()) {
            canvas.line(area, text::join(row));
        }
        if focused {
            canvas.cursor =
                Some(Position::new(area.x + cursor.0 as u16, area.y + (cursor.1 - top) as u16));
        }
    }
}
