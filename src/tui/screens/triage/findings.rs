//! The pane of one contract's findings. The cursor stays on its finding whatever arrives.

use std::{collections::HashSet, sync::Arc};

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use super::Triage;
use crate::{
    domain::{Fingerprint, Grade, Ruling, Taxonomy},
    tui::{
        Canvas, Theme,
        widgets::{List, claim},
    },
    workbench::{Filter, Row},
};

#[derive(Default)]
pub struct Findings {
    rows: Arc<[Row]>,
    /// Indexes of the rows that match the filter, or did when they were first shown.
    shown: Vec<usize>,
    pub list: List,
}

impl Findings {
    /// Takes a newer list for the same contract.
    pub fn update(&mut self, rows: &Arc<[Row]>, filter: &Filter) {
        if !Arc::ptr_eq(rows, &self.rows) {
            let old = self.rows.clone();
            let kept: HashSet<_> =
                self.shown.iter().map(|&at| &old[at].subject.fingerprint).collect();
            self.show(rows.clone(), |row| {
                kept.contains(&row.subject.fingerprint) || filter.matches(row)
            });
        }
    }

    pub fn refilter(&mut self, filter: &Filter) {
        self.show(self.rows.clone(), |row| filter.matches(row));
    }

    fn show(&mut self, rows: Arc<[Row]>, wanted: impl Fn(&Row) -> bool) {
        let selected = self.selected().map(|row| row.subject.fingerprint.clone());
        self.shown = (0..rows.len()).filter(|&at| wanted(&rows[at])).collect();
        self.rows = rows;
        self.list.set_len(self.shown.len());
        if let Some(position) = selected.and_then(|selected| self.position(&selected)) {
            self.list.follow(position);
        }
    }

    /// An edit changes a finding's fingerprint; its topic and function still tell which it is.
    pub fn position(&self, wanted: &Fingerprint) -> Option<usize> {
        let fingerprints = || self.rows().map(|row| &row.subject.fingerprint);
        let akin = |other: &Fingerprint| {
            other.topic == wanted.topic && other.anchor.function == wanted.anchor.function
        };
        fingerprints().position(|other| other == wanted).or_else(|| fingerprints().position(akin))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Row> + Clone {
        self.shown.iter().map(|&at| &self.rows[at])
    }

    pub fn selected(&self) -> Option<&Row> {
        self.list.selected().map(|position| &self.rows[self.shown[position]])
    }
}

/// Which of the optional columns there is room and cause for.
struct Columns {
    rank: bool,
    severity: bool,
    function: bool,
    line: usize,
}

impl Triage {
    pub(super) fn draw_findings(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let (findings, theme) = (&self.findings, canvas.theme);
        let tally = self.board.tally();
        let title = match self.board.query.as_str() {
            "" => "Findings".into(),
            query => format!("/ {query}"),
        };
        let note = match (self.board.examined(), self.board.contracts().len()) {
            (examined, all) if examined < all => format!("examining {examined}/{all}"),
            _ if tally.all == 0 => String::new(),
            _ => format!("{}/{} judged", tally.all - tally.open, tally.all),
        };
        let inside = canvas.pane_named(area, &title, &note, focused);
        if findings.shown.is_empty() {
            return canvas.empty(inside, self.no_findings());
        }
        let rows = findings.rows();
        let columns = Columns {
            rank: rows.clone().any(|row| row.rank().is_some()),
            severity: inside.width >= 54 && rows.clone().any(|row| row.finding.severity.is_some()),
            function: inside.width >= 48,
            line: rows.clone().map(|row| first_line(row).chars().count()).max().unwrap_or(0),
        };
        findings.list.draw(canvas, inside, focused, |position| {
            let row = &findings.rows[findings.shown[position]];
            (left(row, &columns, &self.board.setting.taxonomy, theme), right(row, &columns, theme))
        });
    }

    fn no_findings(&self) -> &'static str {
        let surveyed = self
            .path()
            .and_then(|path| self.board.entry(path))
            .is_some_and(|entry| entry.survey.is_some());
        match self.board.len() {
            0 if self.board.is_complete() => {
                "No finding matches.\n{filter} changes the filter, {back} clears it"
            }
            _ if !surveyed => "Examining…",
            _ if self.board.tally().open > 0 => {
                "No findings here.\n{next_open} next finding  {run} ask a model\n{add} add your own  {review} mark reviewed"
            }
            _ => "No findings here.\n{run} ask a model  {add} add your own\n{review} mark reviewed",
        }
    }
}

pub fn mark(ruling: Option<Ruling>, stale: bool, theme: &Theme) -> Span<'static> {
    let symbol = match ruling {
        _ if stale => return Span::styled("~", theme.warning),
        None => return Span::styled("○", theme.dim),
        Some(Ruling::Confirmed) => "✓",
        Some(Ruling::Rejected) => "✗",
        Some(Ruling::Unsure) => "?",
        Some(Ruling::Duplicate) => "=",
        Some(Ruling::OutOfScope) => "–",
    };
    Span::styled(symbol, ruling.map_or(theme.dim, |ruling| theme.ruling(ruling)))
}

fn left<'a>(row: &'a Row, columns: &Columns, taxonomy: &'a Taxonomy, theme: &Theme) -> Line<'a> {
    let class = row.finding.class.as_ref().and_then(|class| taxonomy.class(class));
    let title = class
        .filter(|class| class.name == row.finding.title)
        .map_or(&*row.finding.title, |class| class.short());
    let dismissed =
        row.ruling().is_some_and(Ruling::is_rejection) || row.evidence.grade == Grade::Refuted;
    let mut line = Line::from(vec![mark(row.ruling(), row.is_stale(), theme), " ".into()]);
    if columns.rank {
        let rank = row.rank().map_or("    ".into(), |rank| {
            if rank < 9.95 { format!("{rank:.1} ") } else { " 10 ".into() }
        });
        line.push_span(Span::styled(rank, theme.number));
    }
    line.push_span(Span::styled(title, if dismissed { theme.dim } else { Style::new() }));
    if let Some(function) =
        row.finding.place.anchor.function.as_deref().filter(|_| columns.function)
    {
        line.push_span(Span::styled(
            format!("  {}", function.rsplit('.').next().unwrap_or(function)),
            theme.dim,
        ));
    }
    line
}

fn right(row: &Row, columns: &Columns, theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    if let agree @ 2.. = row.origins().len() {
        line.push_span(Span::styled(format!("×{agree} "), theme.accent));
    }
    if columns.severity {
        let severity = row.finding.severity;
        let style = severity.map_or(theme.dim, |severity| theme.severity(severity));
        line.push_span(Span::styled(
            format!("{:<8} ", severity.map(|s| s.to_string()).unwrap_or_default()),
            style,
        ));
    }
    line.push_span(Span::styled(format!("{:<1$} ", first_line(row), columns.line), theme.dim));
    line.push_span(match row.is_stale() {
        true => Span::styled("stale    ", theme.warning),
        false => {
            Span::styled(format!("{:<9}", row.evidence.grade), theme.grade(row.evidence.grade))
        }
    });
    line
}

fn first_line(row: &Row) -> String {
    claim::stops(row).first().map_or("–".into(), |line| format!("L{line}"))
}
