//! The pane of contracts, and under it the counts of what the list leaves out.

use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    style::Style,
    text::{Line, Span},
};

use super::{Triage, board::Entry};
use crate::{
    domain::{Contract, text::count},
    tui::{Canvas, Theme, widgets::text},
};

impl Triage {
    pub(super) fn draw_contracts(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let (board, theme) = (&self.board, canvas.theme);
        let reviewed = board.listed().filter(|(_, entry)| entry.is_reviewed()).count();
        let title = board.only.as_ref().map_or("Contracts", |(title, _)| title);
        let note = if reviewed > 0 {
            format!("✓{reviewed}/{}", board.len())
        } else {
            board.len().to_string()
        };
        let inside = canvas.pane_with(area, title, note, focused);

        let counts = self.left_out();
        let heights =
            [Constraint::Fill(1), Constraint::Length((counts.len() as u16).min(inside.height / 3))];
        let [list, below] = Layout::vertical(heights).areas(inside);
        self.contracts.draw(canvas, list, focused, |position| {
            let (contract, entry) = board.at(position);
            let open = open_count(entry, theme);
            let room = usize::from(list.width).saturating_sub(4 + open.width());
            (self.contract_name(contract, entry, room, theme), open)
        });
        for (row, count) in below.inner(Margin::new(1, 0)).rows().zip(counts) {
            canvas.ends(row, Line::styled(count, theme.dim), canvas.with_keys("{overview}"));
        }
    }

    fn contract_name(
        &self,
        contract: &Contract,
        entry: &Entry,
        room: usize,
        theme: &Theme,
    ) -> Line<'static> {
        let (mark, style) = match (self.answer.is_live(&contract.path), entry.is_reviewed()) {
            (true, _) => (Span::styled("◐ ", theme.accent), Style::new()),
            (_, true) => (Span::styled("✓ ", theme.good), theme.dim),
            _ => (Span::default(), Style::new()),
        };
        let (path, room) = (&contract.path, room.saturating_sub(mark.width()));
        let cut = path.rmatch_indices('/').nth(entry.has_namesake.into());
        let name = &path[cut.map_or(0, |(at, _)| at + 1)..];
        let name = name.strip_suffix(".sol").filter(|_| name.len() > room).unwrap_or(name);
        Line::from(vec![mark, Span::styled(text::ends(name, room), style)])
    }

    fn left_out(&self) -> Vec<String> {
        let corpus = &self.board.setting.corpus;
        let unplaced = self.board.tally().unplaced;
        let counts = [
            (corpus.problems.len(), count(corpus.problems.len(), "problem")),
            (unplaced, format!("{unplaced} unplaced")),
            (corpus.out_of_scope, format!("{} out of scope", corpus.out_of_scope)),
        ];
        counts.into_iter().filter(|(n, _)| *n > 0).map(|(_, text)| text).collect()
    }
}

/// How many findings wait; a dot once all are judged.
fn open_count(entry: &Entry, theme: &Theme) -> Line<'static> {
    match (entry.tally.open, entry.tally.all) {
        (_, 0) => Line::default(),
        (0, _) => Line::styled("·", theme.dim),
        (open, _) => Line::styled(open.to_string(), theme.warning),
    }
}
