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
    tui::{
        Canvas, canvas,
        widgets::{List, text},
    },
    workbench::scoring::Score,
};

/// The cursor's mark, a class's name, a gap and the margin.
const NAMES: usize = 21;
const RATES: [(&str, Option<Metric>); 6] = [
    ("Prec", Some(Metric::Precision)),
    ("Rec", Some(Metric::Recall)),
    ("Spec", Some(Metric::Specificity)),
    ("F1", Some(Metric::F1)),
    // F1's deviation over runs.
    ("±", None),
    ("J", Some(Metric::YoudenJ)),
];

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

fn rate(rate: Option<f64>, width: usize, style: Style) -> Span<'static> {
    Span::styled(format!("{:>width$}", text::rate(rate)), style)
}

fn headings(canvas: &mut Canvas, inside: Rect, left: &str, right: &str) {
    let area = List::text_area(inside);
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
        let inside = canvas.pane_with(area, self.caption(board), reader, false);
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
        let lines: Vec<_> = self.lines(board).collect();
        let has_runs = lines.iter().any(|(_, line)| line.f1_std.is_some());
        let rates = || RATES.into_iter().filter(move |(_, metric)| has_runs || metric.is_some());
        let counts = lines.iter().flat_map(|(_, line)| Quadrant::iter().map(|it| count(line, it)));
        let count_width = counts.map(|count| count.chars().count()).max().unwrap_or(0).max(3) + 1;
        // Where room is short the rates close up, and then the counts give way: the matrix has them.
        let room = usize::from(inside.width).saturating_sub(NAMES);
        let beside_counts = room.saturating_sub(4 * count_width) / rates().count();
        let quadrants = || Quadrant::iter().filter(move |_| beside_counts >= 5);
        let rate_width = if beside_counts >= 5 { beside_counts } else { room / rates().count() };
        let rate_width = rate_width.clamp(5, 6);
        let count_width =
            count_width.max((room.saturating_sub(rate_width * rates().count()) / 4).min(8));

        let names = rates().map(|(name, _)| format!("{name:>rate_width$}"));
        let names = names.chain(quadrants().map(|it| format!("{:>count_width$}", it.to_string())));
        headings(canvas, inside, "Class", &String::from_iter(names));
        let body = canvas::below(inside, 1);
        self.rows.draw(canvas, body, true, |at| {
            let (name, line) = lines[at];
            let style = if at < score.classes().len() { Style::new() } else { theme.strong };
            let rates = rates().map(|(_, metric)| match metric {
                Some(Metric::F1) => {
                    rate(line.rates[Metric::F1], rate_width, style.patch(theme.accent))
                }
                Some(metric) => rate(line.rates[metric], rate_width, style),
                None => rate(line.f1_std, rate_width, theme.dim),
            });
            let counts = quadrants().flat_map(|quadrant| {
                let is_selected = self.rows.selected() == Some(at) && quadrant == self.quadrant();
                let style = if is_selected { theme.strong.underlined() } else { theme.dim };
                let count = count(line, quadrant);
                [" ".repeat(count_width - count.chars().count()).into(), Span::styled(count, style)]
            });
            (Line::styled(name, style), rates.chain(counts).collect())
        });
        for (from_right, quadrant) in (1..).zip(quadrants().rev()) {
            let width = count_width as u16;
            let x = inside.right().saturating_sub(1 + from_right * width);
            self.target(Rect { x, width, ..body }, Target::Cell(quadrant));
        }
    }

    pub(super) fn draw_sweep(&self, board: &Board, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let title = format!("Critic threshold · {}", self.caption(board));
        let inside = canvas.pane_with(area, title, "c correctness, f final", false);
        let gauge = usize::from(inside.width.saturating_sub(56)).min(24);
        let right = format!("Macro P     R    F1     J   Weighted F1{:gauge$}", "");
        headings(canvas, inside, "Threshold", &right);
        let body = canvas::below(inside, 1);
        let mut list = List::new(board.steps.len());
        list.select(self.step);
        for (row, step) in list.window(body).enumerate() {
            self.target(canvas::row(body, row), Target::Step(step));
        }
        list.draw(canvas, body, false, |at| {
            let summary = &board.steps[at].summary;
            let macros = [Metric::Precision, Metric::Recall, Metric::F1, Metric::YoudenJ]
                .map(|metric| rate(summary.average(Average::Macro).rates[metric], 6, Style::new()));
            let f1 = summary.average(Average::Weighted).rates[Metric::F1];
            let bar = text::gauge((f1.unwrap_or(0.0) * 1000.0) as u64, 1000, gauge + 6);
            let weighted = [
                " ".into(),
                rate(f1, 6, theme.strong),
                Span::styled(format!(" {bar}"), theme.accent),
            ];
            (threshold(&board.steps[at]).into(), macros.into_iter().chain(weighted).collect())
        });
    }
}
