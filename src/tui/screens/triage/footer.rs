//! The confusion matrix under the panes, and the choice of what it shows.

use ratatui::{
    layout::{Constraint, Layout, Margin, Rect},
    style::Style,
    text::{Line, Span},
};

use super::{
    Triage,
    action::{Fx, Message},
    load::Known,
};
use crate::{
    domain::{SystemId, Truth, text::count},
    metrics::{Metric, Quadrant},
    tui::{
        Canvas, Theme, canvas,
        popups::{Choice, Picker},
        widgets::{progress, text},
    },
    workbench::scoring::{Matrix, Selection, View},
};

impl Triage {
    pub(super) fn known(&self, id: &SystemId) -> Option<&Known> {
        self.board.setting.systems.iter().find(|known| known.id == *id)
    }

    /// A run that was started here shows once it has a result. Apart from that, the newest system
    /// shows until the user picks one.
    pub(super) fn follow_newest_system(&mut self, fx: &mut Fx) {
        let systems = &self.board.setting.systems;
        let newest = systems.iter().max_by_key(|known| known.since).map(|known| known.id.clone());
        let is_known = |(id, _): &mut (SystemId, u32)| systems.iter().any(|known| known.id == *id);
        if let Some((system, run)) = self.running.awaited.take_if(is_known) {
            self.choose(fx, |selection| (selection.system, selection.run) = (Some(system), run));
        }
        if fx.shared.selection.system == self.followed && newest != self.followed {
            self.followed.clone_from(&newest);
            self.choose(fx, |selection| selection.system = newest);
        }
    }

    pub(super) fn choose(&mut self, fx: &mut Fx, change: impl FnOnce(&mut Selection)) {
        change(&mut fx.shared.selection);
        self.ask_dossier(fx);
        self.ask_matrix(fx);
    }

    /// A matrix that rests on evidence waits for the sweep, or else every judgement would wait for it.
    pub(super) fn ask_matrix(&self, fx: &mut Fx) {
        let selection = fx.shared.selection.clone();
        if self.board.is_complete() || (selection.system.is_some() && selection.view == View::Raw) {
            fx.ask("matrix", move |workbench| workbench.matrix(&selection).map(Message::Matrix));
        }
    }

    pub(super) fn pick_system(&self, fx: &mut Fx) {
        let systems = &self.board.setting.systems;
        let choice = |known: &Known| {
            Choice::new(
                &*known.name,
                count(known.attempts, "attempt"),
                Message::System(Some(known.id.clone())),
            )
        };
        let rules = Choice::new("rules alone", "no model", Message::System(None));
        let now =
            systems.iter().position(|known| Some(&known.id) == fx.shared.selection.system.as_ref());
        fx.popup(
            Picker::new("System", systems.iter().map(choice).chain([rules]))
                .at(now.or(Some(systems.len()))),
        );
    }

    pub(super) fn next_run(&mut self, fx: &mut Fx) {
        let runs = self.matrix.as_ref().map(|matrix| matrix.runs.clone()).unwrap_or_default();
        if runs.len() < 2 {
            return fx.say("This system has one run");
        }
        self.answer.forget_ended();
        self.choose(fx, |selection| {
            let now = selection.run_among(&runs);
            selection.run = runs.iter().copied().find(|run| *run > now).unwrap_or(runs[0]);
        });
    }

    pub(super) fn other_truth(&mut self, fx: &mut Fx) {
        match fx.shared.selection.truth {
            Truth::Published => self.choose(fx, |selection| selection.truth = Truth::Mine),
            Truth::Mine if self.board.setting.corpus.is_dataset() => {
                self.choose(fx, |selection| selection.truth = Truth::Published)
            }
            Truth::Mine => fx.say("A project has no published labels"),
        }
    }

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
