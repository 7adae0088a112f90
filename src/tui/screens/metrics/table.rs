//! The per-class table and the threshold sweep.

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use strum::IntoEnumIterator;

use super::{Board, Metrics, Target};
use crate::{
    exchange::table::Cell,
    metrics::{self, Average, Metric, Quadrant},
    tui::{Canvas, canvas, widgets::text},
    workbench::scoring::Score,
};

const COUNT_WIDTH: usize = 7;
/// Below this the counts give way; the matrix still has them.
const WITH_COUNTS: u16 = 74;

/// A whole number for one run, and a mean to one decimal for several.
pub fn count(line: &metrics::Line, quadrant: Quadrant) -> String {
    match line.count(quadrant).filter(|_| line.runs > 0) {
        Some(count) => format!("{count:.*}", usize::from(line.runs > 1 && count < 10_000.0)),
        None => Cell::DASH.into(),
    }
}

pub fn threshold(score: &Score) -> String {
    score.terms.threshold.map_or("as run".into(), |threshold| threshold.to_string())
}

fn rate(rate: Option<f64>, style: Style) -> Span<'static> {
    Span::styled(format!("{:>5}", text::rate(rate)), style)
}

/// The rows under a pane's headings.
fn body(inside: Rect) -> Rect {
    Rect { y: inside.y + 1, height: inside.height.saturating_sub(1), ..inside }
}

/// As far in as a list's rows are.
fn headings(canvas: &mut Canvas, inside: Rect, left: &str, right: &str) {
    let area = Rect { x: inside.x + 2, width: inside.width.saturating_sub(3), ..inside };
    canvas.ends(area, Line::styled(left, canvas.theme.dim), Line::styled(right, canvas.theme.dim));
}

impl Metrics {
    /// Names what the figures are: system, runs, view and truth.
    fn caption(&self, board: &Board) -> String {
        let score = self.score(board);
        let runs = match (board.run, score.runs()) {
            (Some(run), _) => Some(format!("run {run}")),
            (None, runs @ [_, _, ..]) => Some(format!("mean of {} runs", runs.len())),
            (None, _) => None,
        };
        let view = (!score.is_rules()).then(|| score.view());
        let parts = [
            Some(board.systems[board.selected].name()),
            runs,
            view,
            Some(score.terms.truth.to_string()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    pub(super) fn draw_table(&self, board: &Board, canvas: &mut Canvas, area: Rect) {
        let (score, theme) = (self.score(board), canvas.theme);
        let reader = Some(score.coverage.reader()).filter(|reader| !reader.is_empty());
        let reader = reader.map(|reader| format!("verdicts: {reader}")).unwrap_or_default();
        let inside = canvas.pane_with(area, self.caption(board), reader, true);
        if score.contracts == 0 {
            let advice = match board.systems.len() {
                1 => "No model has answered here yet, and no finding is judged.",
                _ => "Nothing of this system's is counted yet.",
            };
            let advice = format!(
                "{advice}\nPress {{screen_1}} for Triage, where you run a model and judge findings."
            );
            return canvas.empty(inside, &advice);
        }
        let quadrants = || Quadrant::iter().filter(|_| inside.width >= WITH_COUNTS);
        let counts: String =
            quadrants().map(|quadrant| format!("{:>COUNT_WIDTH$}", quadrant.to_string())).collect();
        headings(canvas, inside, "Class", &format!("Prec  Rec Spec   F1    ±    J{counts}"));
        let lines: Vec<_> = self.lines(board).collect();
        self.rows.draw(canvas, body(inside), true, |at| {
            let (name, line) = lines[at];
            let style = if at < score.classes().len() { Style::new() } else { theme.strong };
            let mut figures = vec![
                Span::styled(text::rate(line.rates[Metric::Precision]), style),
                rate(line.rates[Metric::Recall], style),
                rate(line.rates[Metric::Specificity], style),
                rate(line.rates[Metric::F1], style.patch(theme.accent)),
                rate(line.f1_std, theme.dim),
                rate(line.rates[Metric::YoudenJ], style),
            ];
            figures.extend(quadrants().flat_map(|quadrant| {
                let is_selected = self.rows.selected() == Some(at) && quadrant == self.quadrant();
                let style = if is_selected { theme.strong.underlined() } else { theme.dim };
                let count = count(line, quadrant);
                let gap = " ".repeat(COUNT_WIDTH.saturating_sub(count.chars().count()).max(1));
                [Span::raw(gap), Span::styled(count, style)]
            }));
            (Line::styled(name, style), figures.into())
        });
        for (from_right, quadrant) in (1..).zip(quadrants().rev()) {
            let x = inside.right().saturating_sub(1 + from_right * COUNT_WIDTH as u16);
            self.target(
                Rect { x, width: COUNT_WIDTH as u16, ..body(inside) },
                Target::Cell(quadrant),
            );
        }
    }

    pub(super) fn draw_sweep(&self, board: &Board, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let title = format!("Critic threshold · {}", self.caption(board));
        let inside = canvas.pane_with(area, title, "c correctness, f final", false);
        let gauge = usize::from(inside.width.saturating_sub(52)).min(24);
        let right = format!("Macro P    R   F1    J  Weighted F1{:gauge$}", "");
        headings(canvas, inside, "Threshold", &right);
        let body = body(inside);
        let mut list = crate::tui::widgets::List::new(board.steps.len());
        list.select(self.step);
        for (row, step) in list.window(body).enumerate() {
            self.target(canvas::row(body, row), Target::Step(step));
        }
        list.draw(canvas, body, true, |at| {
            let summary = &board.steps[at].summary;
            let macros = [Metric::Precision, Metric::Recall, Metric::F1, Metric::YoudenJ]
                .map(|metric| rate(summary.average(Average::Macro).rates[metric], Style::new()));
            let f1 = summary.average(Average::Weighted).rates[Metric::F1];
            let bar = text::gauge((f1.unwrap_or(0.0) * 1000.0) as u64, 1000, gauge + 6);
            let weighted =
                [" ".into(), rate(f1, theme.strong), Span::styled(format!(" {bar}"), theme.accent)];
            (threshold(&board.steps[at]).into(), macros.into_iter().chain(weighted).collect())
        });
    }
}
