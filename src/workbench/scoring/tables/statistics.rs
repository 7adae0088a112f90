//! How far the figures can be trusted.

use anyhow::Result;

use super::{Entry, Maker};
use crate::{
    exchange::table::{Cell, Table},
    metrics::{Average, Bootstrap, Consistency, Metric},
    workbench::scoring::Entrant,
};

const BOUNDED: [Metric; 4] = [Metric::Precision, Metric::Recall, Metric::F1, Metric::YoudenJ];
const COMPARED: [(Average, Metric); 6] = [
    (Average::Macro, Metric::F1),
    (Average::Macro, Metric::Precision),
    (Average::Macro, Metric::Recall),
    (Average::Macro, Metric::YoudenJ),
    (Average::Micro, Metric::F1),
    (Average::Weighted, Metric::F1),
];

impl Maker<'_> {
    pub(super) fn intervals(&self) -> Table {
        let columns = ["P", "R", "F1", "J"]
            .into_iter()
            .flat_map(|name| [name.into(), format!("{name} low"), format!("{name} high")]);
        let mut table = self.start("95% intervals", ["Class".into()].into_iter().chain(columns));
        for score in self.scores() {
            table.group();
            let resamples = self.report.request.bootstrap.resample(score.sheet());
            for (at, (name, line)) in
                self.line_names().into_iter().zip(score.summary.lines()).enumerate()
            {
                let cells = BOUNDED.into_iter().flat_map(|metric| {
                    let interval = resamples.interval(at, metric);
                    [line.rates[metric], interval.map(|i| i.low), interval.map(|i| i.high)]
                        .map(Cell::from)
                });
                table.row(Entry::of(score).row([name.into()].into_iter().chain(cells)));
            }
        }
        table.note(format!(
            "Precision, recall, F1 and Youden's J, with percentiles of {}.",
            self.draws()
        ));
        table
    }

    pub(super) fn paired(&self) -> Table {
        let headings = [
            "Versus",
            "Versus view",
            "Figure",
            "Contracts",
            "First",
            "Second",
            "Difference",
            "Low",
            "High",
            "p",
        ];
        let mut table = self.start("Paired test", headings);
        // With one system, the others are its other view and the rules alone.
        let scores = Some(self.scores()).filter(|scores| scores.len() > 1);
        let scores = scores.unwrap_or_else(|| self.report.scores.iter().collect());
        for (first, second) in scores.iter().skip(1).map(|second| (scores[0], second)) {
            table.group();
            for gap in
                self.report.request.bootstrap.compare([first.sheet(), second.sheet()], &COMPARED)
            {
                let names = [
                    second.marked_name(),
                    second.view(),
                    format!("{} {}", gap.average, gap.metric),
                ];
                let figures = [
                    gap.first,
                    gap.second,
                    gap.first - gap.second,
                    gap.interval.low,
                    gap.interval.high,
                ];
                let cells = (names.into_iter().map(Cell::from))
                    .chain([gap.contracts.into()])
                    .chain(figures.map(Cell::from))
                    .chain([Cell::decimal(gap.p, 4)]);
                table.row(Entry::of(first).row(cells));
            }
        }
        table.note(format!(
            "On the pairs that both are scored on, from {}. Low and High bound the difference at 95%. \
             p is two-sided, and not corrected for the number of tests.",
            self.draws()
        ));
        table
    }

    pub(super) fn agreement(&self) -> Result<Table> {
        let headings =
            ["System", "View", "Class", "Pairs", "Unanimous", "Pairwise", "Fleiss kappa", "AC1"];
        let mut table = Table::new("agreement", headings).titled("Agreement between runs");
        for score in self.scores() {
            let Entrant::System(id) = &score.entrant else { continue };
            if score.runs().len() < 2 {
                table.note(format!("{} ({}) has one run.", score.name, score.view()));
                continue;
            }
            table.group();
            let names = score.classes().iter().map(|class| class.short()).chain(["All classes"]);
            for (name, runs) in names.zip(self.report.workbench.consistency(id, &score.terms)?) {
                let figures = runs.into_iter().flat_map(
                    |Consistency { items, unanimous, pairwise, kappa, ac1 }| {
                        [items.into(), unanimous.into(), pairwise.into(), kappa.into(), ac1.into()]
                    },
                );
                table.row(Entry::of(score).row([name.into()].into_iter().chain(figures)));
            }
        }
        Ok(table)
    }

    fn draws(&self) -> String {
        let Bootstrap { samples, seed } = self.report.request.bootstrap;
        format!("{samples} bootstrap samples of contracts, seed {seed}")
    }
}
