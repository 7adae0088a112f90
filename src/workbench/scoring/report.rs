//! What `score` and `export` print.

use anyhow::{Result, ensure};

use super::{Entrant, Kind, Score, Terms, Unanswered, View, json, published, tables::Maker};
use crate::{
    domain::{ClassId, SystemId, Truth},
    exchange::{
        roc::{self, Mark, Point},
        table::{Format, Table, escape},
    },
    metrics::{Average, Bootstrap, Summary},
    workbench::Workbench,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Vote {
    /// Of each system's runs
    Runs,
    /// Of the systems, with one vote each
    Models,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub view: View,
    /// Without it: published for a dataset, mine for a project.
    pub truth: Option<Truth>,
    pub unanswered: Unanswered,
    /// Empty for all.
    pub systems: Vec<SystemId>,
    /// Empty for all.
    pub classes: Vec<ClassId>,
    pub votes: Vec<Vote>,
    /// Empty for the per-class table and the summary.
    pub tables: Vec<Kind>,
    /// Whether the papers' rows join the tables.
    pub published: bool,
    pub bootstrap: Bootstrap,
}

pub struct Report<'a> {
    pub(super) workbench: &'a Workbench,
    pub(super) request: Request,
    pub(super) terms: Terms,
    /// Those in the requested view, then those in the other, then the rules alone.
    pub scores: Vec<Score>,
    tables: Vec<(Kind, Table)>,
}

impl Workbench {
    pub fn scores(&self, request: &Request) -> Result<Report<'_>> {
        let implied = if self.corpus.is_dataset() { Truth::Published } else { Truth::Mine };
        let terms = Terms {
            unanswered: request.unanswered,
            classes: request.classes.clone(),
            ..Terms::new(request.view, request.truth.unwrap_or(implied))
        };
        let systems = match request.systems.is_empty() {
            true => self.scored_systems().into_iter().cloned().collect(),
            false => request.systems.clone(),
        };
        let entrants = self.entrants(&systems, &request.votes)?;
        let mut scores = Vec::new();
        for view in [request.view, request.view.other()] {
            for entrant in &entrants {
                scores.push(self.score(entrant, &Terms { view, ..terms.clone() })?);
            }
        }
        scores.push(self.score(&Entrant::Rules(systems), &terms)?);
        let mut report =
            Report { workbench: self, request: request.clone(), terms, scores, tables: Vec::new() };
        let usual = [Kind::Classes, Kind::Summary];
        for &kind in if request.tables.is_empty() { &usual[..] } else { &request.tables } {
            let table = Maker::new(&report, kind)?.table()?;
            report.tables.push((kind, table));
        }
        Ok(report)
    }

    fn entrants(&self, systems: &[SystemId], votes: &[Vote]) -> Result<Vec<Entrant>> {
        let mut entrants: Vec<_> = systems.iter().cloned().map(Entrant::System).collect();
        if votes.contains(&Vote::Runs) {
            let repeated = |id: &&SystemId| self.ledger.attempts(id).any(|a| a.summary.key.run > 1);
            entrants
                .extend(systems.iter().filter(repeated).map(|id| Entrant::Vote(vec![id.clone()])));
            ensure!(
                entrants.len() > systems.len(),
                "a vote over runs needs a system with two or more"
            );
        }
        if votes.contains(&Vote::Models) {
            ensure!(systems.len() > 1, "a vote over models needs two systems or more");
            entrants.push(Entrant::Vote(systems.into()));
        }
        Ok(entrants)
    }
}

impl Report<'_> {
    pub fn render(&self, format: Format) -> String {
        if format == Format::Json {
            return escape::json(&json::report(self, &self.tables));
        }
        // A CSV file is one table.
        let wanted =
            if format == Format::Csv && self.request.tables.is_empty() { 1 } else { usize::MAX };
        let mut tables: Vec<_> = self.tables.iter().take(wanted).map(|(_, t)| t.clone()).collect();
        if let Some(last) = tables.last_mut() {
            self.notes().into_iter().for_each(|note| last.note(note));
        }
        Table::render_all(&tables, format)
    }

    /// The ROC plane, as the replication's Figure 2 has it.
    pub fn svg(&self) -> Result<String> {
        roc::svg(&format!("Macro averages against {}", self.truth_name()), &self.points()?)
    }

    /// Each system with its move when grounded, the rules alone, and then the published points.
    pub fn points(&self) -> Result<Vec<Point>> {
        let place = |summary: &Summary| summary.average(Average::Macro).rates.point();
        let mut points = Vec::new();
        for score in self.scores.iter().filter(|s| s.terms.view == View::Raw || s.is_rules()) {
            let is_grounded =
                |s: &&Score| s.entrant == score.entrant && s.terms.view == View::Grounded;
            let grounded = self.scores.iter().find(is_grounded).and_then(|s| place(&s.summary));
            let (name, mark) = match score.is_rules() {
                true => ("the rules alone".into(), Mark::Rules),
                false => (score.marked_name(), Mark::System { grounded }),
            };
            points.extend(place(&score.summary).map(|at| Point { name, at, mark }));
        }
        for paper in published(Kind::Classes, &self.workbench.taxonomy, self.classes())? {
            let point = |at| Point { name: paper.name.clone(), at, mark: Mark::Published };
            points.extend(place(&paper.summary).map(point));
        }
        Ok(points)
    }

    pub(super) fn classes(&self) -> &[crate::domain::Class] {
        self.scores.first().map_or(&[], Score::classes)
    }

    pub(super) fn truth_name(&self) -> &'static str {
        match self.terms.truth {
            Truth::Published => "the published labels",
            Truth::Mine => "my labels",
        }
    }
}
