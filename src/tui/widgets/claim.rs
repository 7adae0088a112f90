//! Where a finding stands in the code, and how the gutter shows that.

use ratatui::{style::Style, text::Span};

use super::Decor;
use crate::{domain::Grade, tui::Theme, workbench::Row};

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

/// Evidence is lit. A place of many lines, such as a whole function, only has a bar beside it.
pub fn decor(row: &Row, line: u32, theme: &Theme) -> Option<Decor> {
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
