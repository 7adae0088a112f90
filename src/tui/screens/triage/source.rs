//! The pane of code, with findings marked in its gutter.

use ratatui::{layout::Rect, style::Style};

use super::{Triage, findings};
use crate::{
    domain::text::count,
    tui::{
        Canvas,
        widgets::{
            Decor,
            claim::{decor, stops},
        },
    },
};

impl Triage {
    pub(super) fn draw_source(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let (Some(path), Some(position)) = (self.path(), self.contracts.selected()) else {
            canvas.pane(area, "Code", focused);
            return;
        };
        let theme = canvas.theme;
        let lines = self.code.lines();
        let reviewed =
            if self.board.at(position).1.is_reviewed() { "✓ reviewed · " } else { "" };
        let note = match self.code.is_selecting() {
            true => format!("{} selected", count((lines.last - lines.first + 1) as usize, "line")),
            false => format!("{reviewed}{}/{}", position + 1, self.board.len()),
        };
        let inside = canvas.pane_named(area, path, &note, focused);
        let others = Vec::from_iter(
            self.findings.rows().filter_map(|row| Some((*stops(row).first()?, row))),
        );
        self.code.draw(canvas, inside, focused, |line| {
            let selected = self.findings.selected().and_then(|row| decor(row, line, theme));
            selected.unwrap_or_else(|| {
                let other = others.iter().find(|(first, _)| *first == line);
                let mark =
                    other.map(|(_, row)| findings::mark(row.ruling(), row.is_stale(), theme));
                Decor { mark, style: Style::new() }
            })
        });
    }
}
