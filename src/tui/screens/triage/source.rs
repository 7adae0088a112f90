//! The pane of code, with findings marked in its gutter.

use ratatui::{layout::Rect, style::Style, text::Span};

use super::{Triage, findings};
use crate::{
    domain::{Grade, text::count},
    tui::{
        Canvas, Theme,
        widgets::{Decor, text},
    },
    workbench::Row,
};

/// The lines that a walk through a finding stops at: its evidence and its places, starting
/// within its main place.
pub fn stops(row: &Row) -> Vec<u32> {
    let places = &row.finding.place.lines;
    let mut lines = row.evidence.lines.clone();
    let bare =
        places.iter().filter(|place| !row.evidence.lines.iter().any(|line| place.contains(*line)));
    lines.extend(bare.map(|place| place.first));
    lines.sort_unstable();
    lines.dedup();
    let first = places.first().and_then(|main| lines.iter().position(|line| main.contains(*line)));
    lines.rotate_left(first.unwrap_or(0));
    lines
}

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
        let title = text::tail(
            path,
            usize::from(area.width).saturating_sub(note.chars().count() + 7).max(12),
        );
        let inside = canvas.pane_with(area, title, note, focused);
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

/// Evidence is lit. A place of many lines, such as a whole function, only has a bar beside it.
fn decor(row: &Row, line: u32, theme: &Theme) -> Option<Decor> {
    let style = match row.evidence.grade {
        Grade::Refuted => theme.accent,
        grade => theme.grade(grade),
    };
    let place = row.finding.place.lines.iter().find(|place| place.contains(line));
    if row.evidence.lines.contains(&line) || place.is_some_and(|place| place.first == place.last) {
        return Some(Decor { mark: Some(Span::styled("●", style)), style: theme.lit });
    }
    place.map(|_| Decor { mark: Some(Span::styled("▎", style)), style: Style::new() })
}
