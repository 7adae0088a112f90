//! The papers' tables, for the session's systems.

use anyhow::Result;
use strum::IntoEnumIterator;

use super::{Entry, Maker};
use crate::{
    domain::Class,
    exchange::table::{Cell, Table},
    metrics::{
        Average, Line,
        Metric::{self, *},
        Quadrant, Summary,
    },
    workbench::scoring::{Entrant, Score},
};

fn rates<'a>(line: &'a Line, metrics: &'a [Metric]) -> impl Iterator<Item = Cell> + 'a {
    metrics.iter().map(|&metric| line.rates[metric].into())
}

/// The replication's columns.
const REPLICATION: [&str; 6] = ["Precision", "Recall", "Specificity", "F1", "F1 std", "Youden J"];

fn replication(line: &Line) -> impl Iterator<Item = Cell> + '_ {
    rates(line, &[Precision, Recall, Specificity, F1])
        .chain([line.f1_std.into(), line.rates[YoudenJ].into()])
}

/// ScrawlD's classes go by their ids, and DASP's by their names.
fn heading(class: &Class) -> &str {
    if class.id.contains(char::is_uppercase) { &class.id } else { class.short() }
}

fn f1s(summary: &Summary) -> impl Iterator<Item = Cell> + '_ {
    let lines = [summary.average(Average::Weighted)].into_iter().chain(&summary.classes);
    lines.map(|line| line.rates[F1].into())
}

impl Maker<'_> {
    pub(super) fn summary(&self) -> Table {
        let counts = ["Runs", "Contracts", "Unanswered"];
        let mut table =
            self.start("Macro averages", [&counts[..], &REPLICATION, &["Micro F1"]].concat());
        for entry in self.entries() {
            let counts = |s: &Score| [s.runs().len(), s.contracts, s.coverage.unanswered()];
            let counts = entry.score.map_or([None; 3], |score| counts(score).map(Some));
            let macros = replication(entry.summary.average(Average::Macro));
            let micro = rates(entry.summary.average(Average::Micro), &[F1]);
            table.row(entry.row(counts.into_iter().map(Cell::from).chain(macros).chain(micro)));
        }
        table
    }

    pub(super) fn classes(&self) -> Table {
        let headings = [&["Class"][..], &REPLICATION, &["TP", "FP", "FN", "TN"]].concat();
        let mut table = self.start("Means over runs", headings);
        let names = self.line_names();
        for entry in self.entries() {
            table.group();
            let lines = names.iter().zip(entry.summary.lines()).take(names.len() - 1);
            for (name, line) in
                lines.filter(|(_, line)| entry.score.is_some() || line.rates[F1].is_some())
            {
                let count = |quadrant| {
                    let decimals = usize::from(entry.score?.runs().len() > 1);
                    Some(Cell::decimal(line.count(quadrant)?, decimals))
                };
                let counts = Quadrant::iter().map(|quadrant| count(quadrant).into());
                table.row(entry.row(
                    [name.as_str().into()].into_iter().chain(replication(line)).chain(counts),
                ));
            }
        }
        table
    }

    pub(super) fn models(&self) -> Table {
        let headings =
            ["System", "Family", "Parameters", "Active", "Context", "Quantisation", "Source"];
        let mut table = Table::new("models", headings).titled("Models");
        let ledger = &self.report.workbench.ledger;
        for score in
            self.report.scores.iter().filter(|score| score.terms.view == self.report.terms.view)
        {
            let Entrant::System(id) = &score.entrant else { continue };
            let card = ledger.system(id).and_then(|system| system.card.as_ref());
            table.row([
                score.marked_name().into(),
                card.map(|card| format!("{} ({})", card.family, card.architecture)).into(),
                card.map(|card| format!("{:.1}B", card.parameters as f64 / 1e9)).into(),
                Cell::Missing,
                Cell::Missing,
                card.map(|card| card.quantisation.as_str()).into(),
                card.map(|_| "its file").into(),
            ]);
        }
        for (paper, card) in
            self.papers.iter().filter_map(|paper| Some((paper, paper.card.as_ref()?)))
        {
            let facts = [&paper.name, &card.family, &card.parameters, &card.active, &card.context];
            let facts = facts.map(|fact| fact.as_str().into());
            table.row(
                facts
                    .into_iter()
                    .chain([Cell::Missing, "published: Iuliano et al., Table II".into()]),
            );
        }
        table
    }

    pub(super) fn sweep(&self) -> Result<Table> {
        let headings = ["Threshold".into()].into_iter().chain(self.f1_headings());
        let mut table = self.start("F1 by critic threshold", headings);
        let mut swept = false;
        for score in self.scores() {
            table.group();
            let sweep = self.report.workbench.sweep(&score.entrant, &score.terms)?;
            swept |= !sweep.is_empty();
            for step in sweep.iter().chain(score.is_rules().then_some(score)) {
                let threshold = step.terms.threshold.map(|threshold| threshold.to_string()).into();
                table.row(Entry::of(step).row([threshold].into_iter().chain(f1s(&step.summary))));
            }
        }
        for paper in &self.papers {
            let threshold = paper.threshold.clone().into();
            table.row(
                Entry::published(paper).row([threshold].into_iter().chain(f1s(&paper.summary))),
            );
        }
        table.note(match swept {
            true => "c is a finding's correctness, and f its final score; without a critic, both are its rank.",
            false => "No critic has scored these findings. Run `--protocol gptlens`, or ask a critic in Triage.",
        });
        Ok(table)
    }

    pub(super) fn binary(&self) -> Table {
        let metrics = [Precision, Recall, F1, Specificity, Accuracy];
        let mut table = self.start("Any vulnerability at all", metrics);
        for entry in self.entries() {
            table.row(entry.row(rates(entry.summary.average(Average::Binary), &metrics)));
        }
        table
    }

    pub(super) fn f1(&self) -> Table {
        let mut table = self.start("F1 by class", self.f1_headings());
        self.entries().for_each(|entry| table.row(entry.row(f1s(entry.summary))));
        table
    }

    pub(super) fn detail(&self) -> Table {
        let metrics = [Precision, Recall, F1, Accuracy];
        let classes = self.report.classes().iter();
        let headings =
            classes.flat_map(|class| metrics.map(|metric| format!("{} {metric}", heading(class))));
        let mut table =
            self.start("Chosen classes", ["Weighted F1".into()].into_iter().chain(headings));
        for entry in self.entries() {
            let weighted = rates(entry.summary.average(Average::Weighted), &[F1]);
            let classes = entry.summary.classes.iter().flat_map(|line| rates(line, &metrics));
            table.row(entry.row(weighted.chain(classes)));
        }
        table
    }

    fn f1_headings(&self) -> impl Iterator<Item = String> {
        let classes = self.report.classes().iter().map(|class| heading(class).to_owned());
        ["Weighted F1".into()].into_iter().chain(classes)
    }
}
