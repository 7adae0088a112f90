//! The verdicts of every seat, class by class, under the labels.

use std::cell::RefCell;

use ratatui::{
    layout::{Margin, Position, Rect},
    text::{Line, Span},
};

use super::{Compare, Seat, pane::letter};
use crate::{
    corpus::Corpus,
    domain::Class,
    exchange::table::Cell,
    tui::{Canvas, Theme, canvas, widgets::text},
    workbench::compare::{Comparison, disagree},
};

const NARROWEST_COLUMN: u16 = 7;
const WIDEST_COLUMN: u16 = 19;
const CAVEAT: &str = " These are models, which differ in size and training as in architecture. ";

/// Where each class's column was last drawn.
#[derive(Default)]
pub struct Grid(RefCell<Vec<(usize, Rect)>>);

impl Grid {
    pub fn class_at(&self, at: Position) -> Option<usize> {
        self.0.borrow().iter().find(|(_, column)| column.contains(at)).map(|(class, _)| *class)
    }
}

fn heading(class: &Class, width: usize) -> String {
    let first_word = class.short().split([' ', '-']).next().unwrap_or_default();
    let is_code = class.id.contains(char::is_uppercase);
    let word = if is_code { class.id.as_str() } else { first_word };
    let whole = [class.short(), word].into_iter().find(|name| name.chars().count() <= width);
    // At six letters it reads as an abbreviation, and at more as a slip.
    whole.map_or_else(|| word.chars().take(6).chain(['.']).take(width).collect(), String::from)
}

fn verdict(seat: &Seat, class: usize) -> Option<bool> {
    seat.settled().and_then(|answer| answer.verdicts[class])
}

fn mark(seat: &Seat, class: usize, label: Option<bool>, theme: &Theme) -> Span<'static> {
    let (text, style) = match (verdict(seat, class), label) {
        _ if seat.is_busy() => ("…", theme.dim),
        (None, _) => (Cell::DASH, theme.dim),
        (Some(true), Some(true)) => ("● ✓", theme.good),
        (Some(true), Some(false)) => ("● ✗", theme.bad),
        (Some(true), None) => ("●", theme.strong),
        (Some(false), Some(true)) => ("○ ✗", theme.bad),
        (Some(false), _) => ("·", theme.dim),
    };
    Span::styled(text, style)
}

impl Compare {
    pub(super) fn disagrees(&self, comparison: &Comparison, class: usize) -> bool {
        disagree(
            self.seats.iter().map(|seat| verdict(seat, class)).chain([comparison.labels[class]]),
        )
    }

    pub(super) fn draw_grid(
        &self,
        corpus: &Corpus,
        comparison: &Comparison,
        canvas: &mut Canvas,
        area: Rect,
    ) {
        let (theme, contracts) = (canvas.theme, corpus.contracts());
        let number = 1 + contracts.partition_point(|contract| contract.path < comparison.contract);
        let title = format!("{} {number}/{}", comparison.contract.file_name(), contracts.len());
        let grade = comparison.grades[self.class];
        let note = Line::from(vec![
            Span::styled(comparison.classes[self.class].short(), theme.strong),
            " is ".into(),
            Span::styled(grade.to_string(), theme.grade(grade)),
            " by the code".into(),
        ]);
        let inside = canvas.pane_with(area, title, note, false);
        let edge =
            canvas::row(area, usize::from(area.height).saturating_sub(1)).inner(Margin::new(1, 0));
        if usize::from(edge.width) >= CAVEAT.len() {
            canvas.line(edge, Line::styled(CAVEAT, theme.dim).right_aligned());
        }

        let count = comparison.classes.len() as u16;
        let longest =
            self.seats.iter().map(|seat| Line::from(seat.contender.name.as_str()).width()).max();
        let spare = inside.width.saturating_sub(count.saturating_mul(NARROWEST_COLUMN));
        let names = (longest.unwrap_or(0).min(40) as u16 + 5).min(spare).max(15).min(inside.width);
        let name = |row| Rect {
            x: inside.x + 1,
            width: names.saturating_sub(2),
            ..canvas::row(inside, row)
        };
        canvas.line(name(0), Line::styled("● flagged", theme.dim));
        canvas.line(name(1), Line::styled("label", theme.strong));
        for (at, seat) in self.seats.iter().enumerate() {
            let tag = Span::styled(format!("{} ", letter(at)), theme.accent);
            let room = name(0).width.saturating_sub(2).into();
            canvas.line(name(2 + at), vec![tag, text::ends(&seat.contender.name, room).into()]);
        }

        let width = ((inside.width - names) / count).clamp(NARROWEST_COLUMN, WIDEST_COLUMN);
        let shown = usize::from((inside.width - names) / width);
        let first = (self.class + 1).saturating_sub(shown);
        let column = |(at, class)| {
            (class, Rect { x: inside.x + names + at as u16 * width, width, ..inside })
        };
        let columns: Vec<_> = (first..count.into()).take(shown).enumerate().map(column).collect();
        for &(class, area) in &columns {
            self.draw_column(comparison, class, canvas, area);
        }
        self.grid.0.replace(columns);
    }

    fn draw_column(&self, comparison: &Comparison, class: usize, canvas: &mut Canvas, area: Rect) {
        let (theme, label) = (canvas.theme, comparison.labels[class]);
        let style = if self.disagrees(comparison, class) { theme.warning } else { theme.dim };
        let room = area.width - if area.width > 10 { 2 } else { 1 };
        let head = Span::styled(heading(&comparison.classes[class], room.into()), style);
        let truth = match label {
            Some(true) => Span::styled("●", theme.strong),
            Some(false) => Span::styled("·", theme.dim),
            None => Span::styled("?", theme.dim),
        };
        let marks = self.seats.iter().map(|seat| mark(seat, class, label, theme));
        for (row, cell) in [head, truth].into_iter().chain(marks).enumerate() {
            canvas.line(canvas::row(area, row), cell);
        }
        if class == self.class {
            canvas.tint(Rect { x: area.x.saturating_sub(1), ..area }, theme.selection);
        }
    }
}
