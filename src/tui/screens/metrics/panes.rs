//! The confusion matrix and the list of systems.

use ratatui::{
    layout::{Margin, Rect},
    style::Style,
    text::{Line, Span},
};
use strum::IntoEnumIterator;

use super::{Board, Metrics, Target, plane, table};
use crate::{
    exchange::roc::Mark,
    metrics::{self, Average, Metric, Quadrant},
    tui::{
        Canvas, Theme, canvas,
        widgets::{List, text},
    },
    workbench::scoring::Score,
};

const LABEL_WIDTH: u16 = 9;
const CELL_WIDTH: u16 = 13;

impl Metrics {
    pub(super) fn draw_matrix(&self, board: &Board, canvas: &mut Canvas, area: Rect) {
        let (score, theme) = (self.score(board), canvas.theme);
        let row = self.rows.selected().unwrap_or_default();
        let class = score.classes().get(row).zip(score.summary.classes.get(row));
        let pooled = ("All classes", score.summary.average(Average::Micro));
        let (name, line) = class.map_or(pooled, |(class, line)| (class.short(), line));
        let pairs = format!("n {:.0}", line.per_run(line.total.pairs()));
        let inside = canvas.pane_with(area, name, pairs, false).inner(Margin::new(1, 0));
        for (area, quadrant) in matrix(canvas, inside, line, Some(self.quadrant())) {
            self.target(area, Target::Cell(quadrant));
        }
        let threshold = board.has_sweep().then(|| self.threshold(board, theme));
        let rest = canvas::below(inside, 3);
        let cautions = cautions(score, board.is_dataset, theme);
        let gap = (usize::from(rest.height) > cautions.len() + 1).then(Line::default);
        let used = canvas.paragraph(rest, gap.into_iter().chain(threshold).chain(cautions));
        if class.is_some() && rest.height >= used + 5 {
            let below = canvas::below(rest, used + 1);
            canvas.line(below, Line::styled(pooled.0, theme.strong));
            matrix(canvas, canvas::below(below, 1), pooled.1, None);
        }
    }

    /// The threshold, and weighted F1 at each of its places.
    fn threshold(&self, board: &Board, theme: &Theme) -> Line<'static> {
        let f1 = |score: &Score| {
            score.summary.average(Average::Weighted).rates[Metric::F1].unwrap_or(0.0)
        };
        let best = board.steps.iter().map(f1).fold(f64::MIN_POSITIVE, f64::max);
        let bar = |(at, score): (usize, &Score)| {
            let bar = ratatui::symbols::bar::NINE_LEVELS;
            let levels = [
                bar.one_eighth,
                bar.one_quarter,
                bar.three_eighths,
                bar.half,
                bar.five_eighths,
                bar.three_quarters,
            ];
            let level = levels[(f1(score) / best * (levels.len() - 1) as f64).round() as usize];
            Span::styled(level, if at == self.step { theme.accent } else { theme.border })
        };
        let name = format!("◂ {:^8} ▸ ", table::threshold(self.score(board)));
        let start = [Span::styled("critic   ", theme.dim), Span::styled(name, theme.accent)];
        start.into_iter().chain(board.steps.iter().enumerate().map(bar)).collect()
    }

    /// `as_legend` adds the numbers and marks of the plane, and the published points.
    pub(super) fn draw_systems(
        &self,
        board: &Board,
        canvas: &mut Canvas,
        area: Rect,
        as_legend: bool,
    ) {
        let theme = canvas.theme;
        let inside = canvas.pane_with(area, "Macro F1", "raw → grounded", false);
        let mut list = List::new(board.systems.len());
        list.select(board.selected);
        for (row, system) in list.window(inside).enumerate() {
            self.target(canvas::row(inside, row), Target::System(system));
        }
        let f1 = |score: &Score| {
            format!("{:>4}", text::rate(score.summary.average(Average::Macro).rates[Metric::F1]))
        };
        list.draw(canvas, inside, false, |at| {
            let system = &board.systems[at];
            let tag = if as_legend { format!("{} ", plane::tag(board, at)) } else { String::new() };
            let raw = Span::styled(
                f1(&system.raw),
                if system.raw.is_rules() { theme.strong } else { Style::new() },
            );
            let grounded = system
                .grounded
                .iter()
                .flat_map(|s| [Span::styled(" → ", theme.dim), Span::styled(f1(s), theme.strong)]);
            let name = Line::from(vec![Span::styled(tag, theme.accent), system.name().into()]);
            (name, [raw].into_iter().chain(grounded).collect())
        });
        let published =
            board.points.iter().filter(|point| as_legend && point.mark == Mark::Published);
        let top = board.systems.len() + 1;
        let inside = List::text_area(inside);
        for (at, point) in published.enumerate() {
            canvas.line(
                canvas::row(inside, top),
                Line::styled("△ published, Iuliano et al.", theme.dim),
            );
            let name = vec![
                Span::styled(format!("{} ", plane::letter(at)), theme.warning),
                point.name.as_str().into(),
            ];
            canvas.line(canvas::row(inside, top + 1 + at), name);
        }
    }
}

/// Three rows. Returns where each cell is.
fn matrix(
    canvas: &mut Canvas,
    area: Rect,
    line: &metrics::Line,
    selected: Option<Quadrant>,
) -> Vec<(Rect, Quadrant)> {
    let theme = canvas.theme;
    let cell = |column: usize, row: usize| {
        let x = area.x + LABEL_WIDTH + column as u16 * CELL_WIDTH;
        Rect { x, width: CELL_WIDTH - 1, ..canvas::row(area, row) }.intersection(area)
    };
    for (at, (truth, verdict)) in
        [("present ", "flagged"), ("absent ", "clear")].into_iter().enumerate()
    {
        canvas.line(cell(at, 0), Line::styled(truth, theme.dim).right_aligned());
        canvas.line(canvas::row(area, at + 1), Line::styled(verdict, theme.dim));
    }
    let cells: Vec<_> = (0..4).map(|at| cell(at % 2, 1 + at / 2)).zip(Quadrant::iter()).collect();
    for &(area, quadrant) in &cells {
        let (mark, tint) =
            if selected == Some(quadrant) { ('▸', theme.selection) } else { (' ', theme.bar) };
        let style =
            if matches!(quadrant, Quadrant::Tp | Quadrant::Tn) { theme.good } else { theme.bad };
        let count = Line::styled(table::count(line, quadrant) + " ", theme.strong);
        canvas.ends(area, Line::styled(format!("{mark}{quadrant}"), style), count);
        canvas.tint(area, tint);
    }
    cells
}

/// What the figures leave out.
fn cautions(score: &Score, is_dataset: bool, theme: &Theme) -> Vec<Line<'static>> {
    let coverage = &score.coverage;
    let searched = is_dataset || score.summary.average(Average::Micro).total.is_reviewed();
    let cautions = [
        (
            coverage.unanswered() > 0,
            format!("{} unanswered: {}", coverage.unanswered(), coverage.by_ending()),
        ),
        (score.trained_on > 0, format!("† trained on {} of {}", score.trained_on, score.contracts)),
        (coverage.outdated > 0, format!("{} on code that has changed", coverage.outdated)),
        (!searched, "Recall needs a reviewed contract.".into()),
        (coverage.silent > 0, format!("{} pairs without a verdict", coverage.silent)),
        (coverage.unmapped > 0, format!("{} unmapped to a class", coverage.unmapped)),
    ];
    let cautions = cautions.into_iter().filter(|(holds, _)| *holds);
    let mut lines: Vec<_> = cautions.map(|(_, text)| Line::styled(text, theme.warning)).collect();
    if coverage.unanswered() == 0 && !score.is_rules() {
        lines.push(Line::styled(
            format!("{} answered, 0 unanswered", coverage.answered()),
            theme.dim,
        ));
    }
    lines
}
