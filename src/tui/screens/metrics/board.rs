//! All the figures that the screen shows, worked out on the workbench's thread.

use anyhow::Result;

use crate::{
    domain::SystemId,
    exchange::roc::Point,
    workbench::{
        Workbench,
        scoring::{Entrant, Request, Score, Selection, View},
    },
};

pub struct Board {
    /// What it was asked for.
    pub selection: Selection,
    /// The rules alone come last.
    pub systems: Vec<Standing>,
    pub selected: usize,
    /// The selected system as it was run, and then at each threshold if a critic scored it.
    pub steps: Vec<Score>,
    /// `None` for the mean over runs.
    pub run: Option<u32>,
    pub points: Vec<Point>,
    pub notes: Vec<String>,
    pub is_dataset: bool,
}

/// A system in both views, over all its runs.
pub struct Standing {
    pub raw: Score,
    /// `None` for the rules alone.
    pub grounded: Option<Score>,
}

impl Standing {
    pub fn id(&self) -> Option<&SystemId> {
        match &self.raw.entrant {
            Entrant::System(id) => Some(id),
            _ => None,
        }
    }

    pub fn name(&self) -> String {
        if self.raw.is_rules() { "the rules alone".into() } else { self.raw.marked_name() }
    }
}

impl Board {
    pub fn read(workbench: &Workbench, selection: Selection, one_run: bool) -> Result<Self> {
        let report =
            workbench.scores(&Request { truth: Some(selection.truth), ..Request::default() })?;
        let in_view = |view| report.scores.iter().filter(move |score| score.terms.view == view);
        let standing = |raw: &Score| Standing {
            raw: raw.clone(),
            grounded: in_view(View::Grounded).find(|score| score.entrant == raw.entrant).cloned(),
        };
        let systems: Vec<_> = in_view(View::Raw).map(standing).collect();
        let selected = systems.iter().position(|system| system.id() == selection.system.as_ref());
        let selected = selected.unwrap_or_default();
        let Standing { raw, grounded } = &systems[selected];
        let score = grounded.as_ref().filter(|_| selection.view == View::Grounded).unwrap_or(raw);
        let run = (one_run && score.runs().len() > 1).then(|| selection.run_among(score.runs()));
        let steps =
            [score.clone()].into_iter().chain(workbench.sweep(&score.entrant, &score.terms)?);
        let in_run = |score: Score| match run {
            Some(run) => score.in_run(run),
            None => score,
        };
        Ok(Self {
            selection,
            steps: steps.map(in_run).collect(),
            systems,
            selected,
            run,
            points: report.points()?,
            notes: report.notes(),
            is_dataset: workbench.corpus.is_dataset(),
        })
    }

    pub fn has_sweep(&self) -> bool {
        self.steps.len() > 1
    }
}
