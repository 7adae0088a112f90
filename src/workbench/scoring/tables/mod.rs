//! The tables of a report.

mod papers;
mod statistics;

use anyhow::Result;
use serde::Deserialize;
use strum::{Display, IntoEnumIterator};

use super::{Published, Report, Score, View, published};
use crate::{
    exchange::table::{Cell, Table},
    metrics::{Average, Summary},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// A row for each system: raw, grounded, and the rules alone
    Summary,
    /// Every class and average (the replication's Tables I and III)
    Classes,
    /// Family and size (the replication's Table II)
    Models,
    /// F1 at each critic threshold (Detect Llama's Table 1)
    Sweep,
    /// Any vulnerability at all (Detect Llama's Table 2)
    Binary,
    /// Weighted F1, and F1 for each class (Detect Llama's Table 3)
    F1,
    /// Weighted F1 over --classes, with their rates (Detect Llama's Table 4)
    Detail,
    /// 95% bootstrap intervals over contracts
    Intervals,
    /// The first system against each of the others, in a paired bootstrap test
    Paired,
    /// How far each system's runs agree
    Agreement,
}

pub(super) struct Maker<'a> {
    report: &'a Report<'a>,
    kind: Kind,
    papers: Vec<Published>,
}

/// A system's figures, ours or a paper's.
struct Entry<'a> {
    name: String,
    view: String,
    summary: &'a Summary,
    score: Option<&'a Score>,
}

impl<'a> Entry<'a> {
    fn of(score: &'a Score) -> Self {
        let (name, view) = (score.marked_name(), score.view());
        Self { name, view, summary: &score.summary, score: Some(score) }
    }

    fn published(paper: &'a Published) -> Self {
        let (name, view) = (paper.name.clone(), "published".into());
        Self { name, view, summary: &paper.summary, score: None }
    }

    fn row(&self, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        [self.name.as_str().into(), self.view.as_str().into()].into_iter().chain(cells).collect()
    }
}

impl<'a> Maker<'a> {
    pub fn new(report: &'a Report<'a>, kind: Kind) -> Result<Self> {
        let source =
            if matches!(kind, Kind::Summary | Kind::Models) { Kind::Classes } else { kind };
        let papers = match report.request.published {
            true => published(source, &report.workbench.taxonomy, report.classes())?,
            false => Vec::new(),
        };
        Ok(Self { report, kind, papers })
    }

    pub fn table(&self) -> Result<Table> {
        let mut table = match self.kind {
            Kind::Summary => self.summary(),
            Kind::Classes => self.classes(),
            Kind::Models => self.models(),
            Kind::Sweep => self.sweep()?,
            Kind::Binary => self.binary(),
            Kind::F1 => self.f1(),
            Kind::Detail => self.detail(),
            Kind::Intervals => self.intervals(),
            Kind::Paired => self.paired(),
            Kind::Agreement => self.agreement()?,
        };
        // Its rows say where they come from.
        if self.kind == Kind::Models {
            return Ok(table);
        }
        for papers in self.papers.chunk_by(|a, b| a.source == b.source) {
            let Published { source, note, .. } = &papers[0];
            let note = note.as_deref().unwrap_or_default();
            table.note(format!("Published: {source}, on the authors' own data. {note}").trim_end());
        }
        if self.report.request.published && self.papers.is_empty() {
            table.note("Neither paper has this table for this taxonomy.");
        }
        Ok(table)
    }

    /// A table that starts with the system and its view.
    fn start(&self, title: &str, headings: impl IntoIterator<Item = impl ToString>) -> Table {
        let headings = headings.into_iter().map(|heading| heading.to_string());
        let headings = ["System".into(), "View".into()].into_iter().chain(headings);
        let title = format!("{title}, against {}", self.report.truth_name());
        Table::new(&self.kind.to_string(), headings).titled(title)
    }

    /// A grounded score never stands without the raw one and the rules alone.
    fn scores(&self) -> Vec<&'a Score> {
        let all = &self.report.scores;
        let beside = self.report.terms.view == View::Grounded || self.kind == Kind::Summary;
        let shown =
            |s: &&Score| beside || all.len() == 1 || (s.terms.view == View::Raw && !s.is_rules());
        let mut scores: Vec<_> = all.iter().filter(shown).collect();
        scores.sort_by_key(|score| all.iter().position(|first| first.entrant == score.entrant));
        scores
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.scores().into_iter().map(Entry::of).chain(self.papers.iter().map(Entry::published))
    }

    /// What to call each of [`Summary::lines`].
    fn line_names(&self) -> Vec<String> {
        let classes = self.report.classes().iter().map(|class| class.short().to_owned());
        classes.chain(Average::iter().map(|average| average.name().into())).collect()
    }
}
