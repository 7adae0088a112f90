//! The results as tables, for the screen and for `solscope validate`.

use anyhow::Result;
use strum::{EnumIter, IntoEnumIterator};

use super::{Counts, Estimate, percents, raters::Pairs};
use crate::{
    domain::{Reader, SystemId, text::count},
    exchange::table::{Cell, Format, Table},
    metrics::{Average, Confusion, Metric, Quadrant, Summary, wilson},
    workbench::Workbench,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, clap::ValueEnum)]
pub enum Kind {
    /// Consistent, omitted and hallucinated, with Wilson intervals
    Consistency,
    /// The analyzer's confusion matrix against the person
    Confusion,
    /// Detection scores before and after the corrections
    Detection,
    /// Every analyzer of the same prose, on the same validated answers
    Analyzers,
    /// Between raters, on validations and on findings
    Agreement,
}

const SLIPS: [&str; 3] = ["Consistent", "Omitted", "Hallucinated"];

/// A table with rows for several systems. Programs get a column for the system and one for each
/// number; people get a row with its name, and a count with its interval in one cell.
struct Grid {
    table: Table,
    for_programs: bool,
    system: String,
}

impl Grid {
    fn new(key: &str, title: &str, headings: &[&str], format: Format) -> Self {
        let for_programs = matches!(format, Format::Json | Format::Csv);
        let mut all = Vec::from_iter(for_programs.then(|| "System".to_owned()));
        for heading in headings {
            all.push((*heading).to_owned());
            if for_programs && SLIPS.contains(heading) {
                all.extend(["share", "low", "high"].map(|part| format!("{heading} {part}")));
            }
        }
        let table = Table::new(key, all).titled(title);
        Self { table, for_programs, system: String::new() }
    }

    fn row(&mut self, system: &str, name: &str, cells: impl IntoIterator<Item = Cell>) {
        if self.system != system && !self.for_programs {
            self.table.group();
            self.table.row([system.into()].into_iter().chain(std::iter::repeat("".into())));
        }
        system.clone_into(&mut self.system);
        let lead = match self.for_programs {
            true => vec![system.into(), name.into()],
            false => vec![format!("  {name}").into()],
        };
        self.table.row(lead.into_iter().chain(cells));
    }

    fn counts(&mut self, system: &str, name: &str, counts: Counts) {
        let mut cells = vec![counts.read.into()];
        for part in [counts.consistent, counts.omitted, counts.hallucinated] {
            let share = f64::from(part) / f64::from(counts.read);
            let interval = wilson(part, counts.read);
            if self.for_programs {
                let ends =
                    [interval.map(|_| share), interval.map(|i| i.low), interval.map(|i| i.high)];
                cells.extend([part.into()].into_iter().chain(ends.map(Cell::from)));
            } else {
                let range = interval.map(|i| format!("({})", percents(i)));
                cells.push(Cell::shown(format!("{part} {:>9}", range.unwrap_or_default()), part));
            }
        }
        self.row(system, name, cells.into_iter().chain([counts.unreadable.into()]));
    }
}

impl Workbench {
    /// For people, a table that has no row yet is left out.
    pub fn validation_tables(
        &self,
        systems: &[SystemId],
        kinds: &[Kind],
        format: Format,
    ) -> Result<Vec<Table>> {
        let estimates = systems.iter().map(|id| (id, self.estimate(id, None)));
        let estimates: Vec<_> = estimates.filter(|(_, e)| e.answers.read > 0).collect();
        let mut tables = Vec::new();
        for kind in Kind::iter().filter(|kind| kinds.is_empty() || kinds.contains(kind)) {
            let grid = match kind {
                Kind::Consistency => self.consistency_table(&estimates, format),
                Kind::Confusion => self.confusion_table(&estimates, format),
                Kind::Detection => self.detection_table(systems, format)?,
                Kind::Analyzers => self.analyzers_table(&estimates, format)?,
                Kind::Agreement => self.agreement_table(systems, format)?,
            };
            tables.extend((grid.for_programs || !grid.table.is_empty()).then_some(grid.table));
        }
        Ok(tables)
    }

    fn consistency_table(&self, estimates: &[(&SystemId, Estimate)], format: Format) -> Grid {
        let headings = ["Class", "n", SLIPS[0], SLIPS[1], SLIPS[2], "Unreadable"];
        let mut grid = Grid::new(
            "consistency",
            "Verdicts against the prose, on the random sample",
            &headings,
            format,
        );
        for (id, Estimate { size, disputed, answers, classes }) in estimates {
            let name = self.ledger.name(id);
            for (class, (counts, _)) in self.taxonomy.classes.iter().zip(classes) {
                grid.counts(
                    name,
                    if grid.for_programs { &class.id } else { class.short() },
                    *counts,
                );
            }
            grid.counts(name, "Whole answers", *answers);
            let unread = size - disputed - answers.read as usize;
            if unread > 0 {
                grid.table.note(format!(
                    "{name}: {unread} of the {size} sampled answers are still to be read."
                ));
            }
            if *disputed > 0 {
                let answers = count(*disputed, "answer");
                grid.table
                    .note(format!("{name}: raters differ on {answers}, left out until settled."));
            }
        }
        grid.table.note("With 95% Wilson intervals. One answer may both omit and hallucinate.");
        grid
    }

    fn confusion_table(&self, estimates: &[(&SystemId, Estimate)], format: Format) -> Grid {
        let headings = ["Class", "TP", "FP", "FN", "TN", "Precision", "Recall", "Accuracy"];
        let mut grid = Grid::new("confusion", "The analyzer against the person", &headings, format);
        let cells = |confusion: Confusion| {
            let rates = [Metric::Precision, Metric::Recall, Metric::Accuracy];
            let counts = Quadrant::iter().map(move |quadrant| confusion.count(quadrant).into());
            counts.chain(rates.map(|metric| confusion.rates()[metric].into()))
        };
        for (id, Estimate { classes, .. }) in estimates {
            let name = self.ledger.name(id);
            for (class, (_, confusion)) in self.taxonomy.classes.iter().zip(classes) {
                grid.row(
                    name,
                    if grid.for_programs { &class.id } else { class.short() },
                    cells(*confusion),
                );
            }
            grid.row(
                name,
                "All classes",
                cells(classes.iter().map(|(_, confusion)| confusion).sum()),
            );
        }
        grid.table.note("A false positive is a hallucination, and a false negative an omission.");
        grid
    }

    fn detection_table(&self, systems: &[SystemId], format: Format) -> Result<Grid> {
        let headings = ["Answers", "n", "Corrected", "Precision", "Recall", "F1", "Micro F1"];
        let mut grid = Grid::new(
            "detection",
            "Detection scores before and after the corrections",
            &headings,
            format,
        );
        let rates = |summary: &Summary| {
            let of = |average, metric| Cell::from(summary.average(average).rates[metric]);
            let macros =
                [Metric::Precision, Metric::Recall, Metric::F1].map(|m| of(Average::Macro, m));
            macros.into_iter().chain([of(Average::Micro, Metric::F1)])
        };
        for id in systems {
            let [sample, all] = self.effects(id)?;
            if sample.answers + all.corrected == 0 || all.after.average(Average::Micro).runs == 0 {
                continue;
            }
            for (scope, effect) in [("Sample", sample), ("All", all)] {
                let stages =
                    [("before", 0, &effect.before), ("after", effect.corrected, &effect.after)];
                for (stage, corrected, summary) in stages.into_iter().filter(|_| effect.answers > 0)
                {
                    let cells =
                        [effect.answers.into(), corrected.into()].into_iter().chain(rates(summary));
                    grid.row(self.ledger.name(id), &format!("{scope}, {stage}"), cells);
                }
            }
        }
        grid.table
            .note("Macro averages, but for the last column. The sample is pooled as one run.");
        grid.table.note("All has both queues' corrections: it is a repaired run, not an estimate.");
        Ok(grid)
    }

    fn analyzers_table(&self, estimates: &[(&SystemId, Estimate)], format: Format) -> Result<Grid> {
        let headings = ["Analyzer", "n", SLIPS[0], SLIPS[1], SLIPS[2], "Unreadable"];
        let mut grid = Grid::new(
            "analyzers",
            "Analyzers of the same prose, by whole answers",
            &headings,
            format,
        );
        let systems = self.validatable_systems();
        for author in
            indexmap::IndexSet::<_>::from_iter(estimates.iter().map(|(id, _)| self.author(id)))
        {
            let name = self.ledger.name(author);
            if self.ledger.attempts(author).any(|stored| stored.summary.reader != Reader::BuiltIn) {
                grid.counts(name, "its analyzer", self.estimate(author, None).answers);
            }
            for other in systems.iter().filter(|id| **id != author && self.author(id) == author) {
                grid.counts(name, self.ledger.name(other), self.estimate(other, None).answers);
            }
            grid.counts(name, "built-in reader", self.built_in_estimate(author)?.answers);
        }
        Ok(grid)
    }

    fn agreement_table(&self, systems: &[SystemId], format: Format) -> Result<Grid> {
        let headings = ["On", "Rater", "Other rater", "n", "Agreement", "Kappa", "AC1"];
        let mut grid = Grid::new("agreement", "Agreement between raters", &headings, format);
        let mut rows = |system: &str, on: &str, pairs: Pairs| {
            for ((first, second), agreement) in pairs.0 {
                let share = agreement.share().map(|s| Cell::shown(format!("{:.1}%", 100.0 * s), s));
                let raters =
                    [first.as_str().into(), second.as_str().into(), agreement.items().into()];
                let figures = [share.into(), agreement.kappa().into(), agreement.ac1().into()];
                grid.row(system, on, raters.into_iter().chain(figures));
            }
        };
        for author in indexmap::IndexSet::<_>::from_iter(systems.iter().map(|id| self.author(id))) {
            let (name, on) = (self.ledger.name(author), self.agreement_on_readings(author));
            rows(name, "Sampled verdicts", on.verdicts);
            rows(name, "Sampled answers", on.answers);
            rows(name, "Repaired verdicts", on.repairs);
        }
        rows("All systems", "Findings", self.agreement_on_findings()?);
        grid.table.note("Before settling. Where nearly all items agree, trust AC1 over kappa.");
        Ok(grid)
    }
}
