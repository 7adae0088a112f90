//! The ROC plane: each system's move when grounded, the rules alone, and the published points.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use super::Board;
use crate::{
    exchange::roc::Mark,
    metrics::Average,
    tui::{Canvas, Theme, canvas},
    workbench::scoring::Score,
};

type At = (f64, f64);

/// The room for the labels of the vertical axis.
const AXIS: u16 = 5;

/// What stands for a system on the plane and in its legend.
pub fn tag(board: &Board, system: usize) -> String {
    if board.systems[system].raw.is_rules() { "■".into() } else { (system + 1).to_string() }
}

/// What stands for a published point.
pub fn letter(at: usize) -> char {
    ('a'..='z').nth(at).unwrap_or('?')
}

fn place(score: &Score) -> Option<At> {
    score.summary.average(Average::Macro).rates.point()
}

/// `shown` is the selected system at the selected threshold.
pub fn draw(board: &Board, shown: &Score, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let mut legend = Line::from("○ raw  ● grounded");
    legend.extend(
        (board.has_sweep() && area.width >= 44).then(|| Span::styled("  ·· critic", theme.good)),
    );
    let inside = canvas.pane_with(area, "ROC plane", legend, false);
    // A cell is about twice as high as it is wide.
    let height = inside.height.saturating_sub(3).min(inside.width / 2 + 4);
    let width = inside.width.saturating_sub(AXIS + 3).min(height * 3);
    if height < 4 || width < 10 {
        return;
    }
    let plot = Rect { x: inside.x + AXIS, y: inside.y + 1, width, height };
    canvas.line(inside, Line::styled(" recall", theme.dim));
    axes(canvas, plot);
    let cell = |(x, y): At| Rect {
        x: plot.x + (x * f64::from(plot.width - 1)).round() as u16,
        y: plot.y + ((1.0 - y) * f64::from(plot.height - 1)).round() as u16,
        width: 1,
        height: 1,
    };
    for (from, to, style) in lines(board, theme) {
        let (start, end) = (cell(from), cell(to));
        // Chance needs only a dot in each row.
        let across =
            if from == (0.0, 0.0) && to == (1.0, 1.0) { 0 } else { start.x.abs_diff(end.x) };
        let dots = start.y.abs_diff(end.y).max(across);
        for share in (1..dots).map(|dot| f64::from(dot) / f64::from(dots)) {
            let at = (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share);
            canvas.line(cell(at), Span::styled("·", style));
        }
    }
    let mut marks = marks(board, theme);
    marks.extend(
        place(shown)
            .filter(|_| shown.terms.threshold.is_some())
            .map(|at| (at, "◆", String::new(), theme.accent)),
    );
    // A tag takes the nearest free place beside its point.
    let mut taken = Vec::from_iter(marks.iter().map(|mark| cell(mark.0)));
    for (at, _, tag, style) in marks.iter().rev().filter(|mark| !mark.2.is_empty()) {
        let (point, width) = (cell(*at), tag.len() as u16);
        let beside = |by: i16| Rect { x: point.x.saturating_add_signed(by), width, ..point };
        let mut places = [1, -(width as i16)].into_iter().chain(2..6).map(beside);
        let is_free =
            |place: &Rect| place.x >= plot.x && !taken.iter().any(|it| it.intersects(*place));
        if let Some(place) = places.find(is_free) {
            canvas.line(place.intersection(inside), Span::styled(tag.as_str(), *style));
            taken.push(place);
        }
    }
    for (at, symbol, _, style) in marks {
        canvas.line(cell(at), Span::styled(symbol, style));
    }
}

fn axes(canvas: &mut Canvas, plot: Rect) {
    let (dim, border) = (canvas.theme.dim, canvas.theme.border);
    let labels = Rect { x: plot.x - AXIS, width: AXIS, ..plot };
    let last = usize::from(plot.height) - 1;
    for row in 0..=last {
        let tick = [(0, "1"), (last / 2, ".5"), (last, "0")].into_iter().find(|(at, _)| *at == row);
        let (label, edge) = tick.map_or(("", " │"), |(_, label)| (label, " ┤"));
        let line = Line::from(vec![Span::styled(label, dim), Span::styled(edge, border)]);
        canvas.line(canvas::row(labels, row), line.right_aligned());
    }
    let below = Rect { x: plot.x - 1, y: plot.bottom(), width: plot.width + 1, height: 2 };
    canvas.line(below, Line::styled(format!("╰{}", "─".repeat(plot.width.into())), border));
    let labels = Rect { x: plot.x, width: plot.width, ..canvas::row(below, 1) };
    canvas.ends(labels, Line::styled("0", dim), Line::styled("1", dim));
    canvas.line(labels, Line::styled("false positive rate", dim).centered());
}

/// Chance, each system's move, and the selected system's path over the thresholds.
fn lines(board: &Board, theme: &Theme) -> Vec<(At, At, Style)> {
    let mut lines = vec![((0.0, 0.0), (1.0, 1.0), theme.dim)];
    for at in selected_last(board) {
        let system = &board.systems[at];
        let style = if at == board.selected { theme.accent.bold() } else { theme.dim };
        let ends = place(&system.raw).zip(system.grounded.as_ref().and_then(place));
        lines.extend(ends.map(|(raw, grounded)| (raw, grounded, style)));
    }
    let curve: Vec<At> = board.steps.iter().skip(1).filter_map(place).collect();
    lines.extend(curve.windows(2).map(|pair| (pair[0], pair[1], theme.good)));
    lines
}

fn selected_last(board: &Board) -> impl Iterator<Item = usize> {
    (0..board.systems.len()).filter(|&at| at != board.selected).chain([board.selected])
}

/// Each point with its symbol and tag, those that matter most last.
fn marks(board: &Board, theme: &Theme) -> Vec<(At, &'static str, String, Style)> {
    let published = board.points.iter().filter(|point| point.mark == Mark::Published).enumerate();
    let mut marks: Vec<_> =
        published.map(|(at, point)| (point.at, "△", letter(at).into(), theme.warning)).collect();
    for at in selected_last(board) {
        let system = &board.systems[at];
        let style = if at == board.selected { theme.accent.bold() } else { theme.strong };
        // Two tags side by side would read as one number.
        let is_apart = |to: At| place(&system.raw).is_none_or(|from| (from.0 - to.0).abs() > 0.15);
        let grounded =
            |to| (to, "●", if is_apart(to) { tag(board, at) } else { String::new() }, style);
        marks.extend(system.grounded.as_ref().and_then(place).map(grounded));
        let (symbol, tag) =
            if system.raw.is_rules() { ("■", String::new()) } else { ("○", tag(board, at)) };
        marks.extend(place(&system.raw).map(|at| (at, symbol, tag, style)));
    }
    marks
}
