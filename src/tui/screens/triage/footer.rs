//! The confusion matrix under the panes.

use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    style::Style,
    text::{Line, Span},
};

use super::Triage;
use crate::{
    metrics::{Metric, Quadrant},
    tui::{
        Canvas, Theme, canvas,
        widgets::{progress, text},
    },
    workbench::scoring::Matrix,
};

impl Triage {
    pub(super) fn draw_footer(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let area = area.inner(Margin::new(1, 0));
        let Some(matrix) = &self.matrix else { return };
        let cells = cells(matrix, theme);
        let widths = [Constraint::Length(cells[0].width() as u16), Constraint::Fill(1)];
        let [left, right] = Layout::horizontal(widths).areas(area);
        for (n, cells) in cells.into_iter().enumerate() {
            canvas.line(canvas::row(left, n), cells);
        }
        let left_out = [(matrix.unanswered, "unanswered"), (matrix.outdated, "on earlier code")];
        let left_out =
            left_out.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}"));
        let left_out = Line::styled(Vec::from_iter(left_out).join(", "), theme.warning);
        let roomy = usize::from(right.width) > 50 + left_out.width();
        canvas.ends(canvas::row(right, 0), rates(matrix, roomy, theme), left_out);
        let newest = self.running.statuses.values().next_back();
        let job = newest.map(|job| progress::line(job, theme)).unwrap_or_default();
        canvas.ends(canvas::row(right, 1), Line::styled(matrix.caption(), theme.dim), job);
    }
}

fn cells(matrix: &Matrix, theme: &Theme) -> [Line<'static>; 2] {
    let quadrants = [Quadrant::Tp, Quadrant::Fp, Quadrant::Fn, Quadrant::Tn];
    let width =
        quadrants.iter().map(|quadrant| matrix.count(*quadrant).chars().count()).max().unwrap_or(0);
    let cell = |name: &'static str, quadrant, style: Style| {
        [
            Span::styled(name, style),
            Span::styled(format!(" {:>width$}  ", matrix.count(quadrant)), theme.strong),
        ]
    };
    let row = |cells: [[Span<'static>; 2]; 2]| {
        cells.into_iter().flatten().chain([Span::styled("│ ", theme.border)]).collect()
    };
    [
        row([cell("TP", Quadrant::Tp, theme.good), cell("FP", Quadrant::Fp, theme.bad)]),
        row([cell("FN", Quadrant::Fn, theme.bad), cell("TN", Quadrant::Tn, theme.good)]),
    ]
}

fn rates(matrix: &Matrix, roomy: bool, theme: &Theme) -> Line<'static> {
    let (precision, recall) = if roomy { ("precision", "recall") } else { ("P", "R") };
    let rates = [
        (precision, Metric::Precision),
        (recall, Metric::Recall),
        ("F1", Metric::F1),
        ("J", Metric::YoudenJ),
    ];
    let figures = rates.map(|(name, metric)| (name, text::rate(matrix.rate(metric))));
    let figures = figures.into_iter().chain([("n", matrix.pairs().to_string())]);
    figures
        .flat_map(|(name, figure)| {
            [Span::styled(name, theme.dim), Span::styled(format!(" {figure}  "), theme.strong)]
        })
        .collect()
}
