//! Prose for the best findings that are left. It changes no verdict.

use minijinja::{Value, context};

use super::{Flow, Progress, Stop, nth};
use crate::{domain::Ending, protocol::file::Stage};

impl Progress<'_> {
    pub(super) async fn explain(&mut self, stage: &Stage) -> Flow {
        self.rank();
        let mut steps = self.ask_all(stage, self.questions(stage)).await?;
        if self.must_split(stage, &steps) {
            steps = self.ask_all(stage, self.questions(stage)).await?;
        }
        for (held, step) in self.findings.iter_mut().zip(&steps) {
            match (step.text.trim(), step.ending) {
                ("", _) => {}
                (text, Ending::Answered) => held.finding.reason = text.into(),
                (text, Ending::Truncated) => held.finding.reason = format!("{text}…"),
                _ => {}
            }
        }
        let stop = Stop::worst(&steps).filter(|stop| !stop.ending.is_final());
        self.steps.extend(steps);
        stop.map_or(Ok(()), Err)
    }

    /// For the findings at the head of the list. One with no rank came with its own prose.
    fn questions(&self, stage: &Stage) -> Vec<(String, Value)> {
        let material = self.material();
        let by_function = stage.by_function && self.by_function;
        let slices = if by_function { material.examination.slices() } else { Vec::new() };
        let best = self.findings.iter().take_while(|held| held.kept && held.finding.rank.is_some());
        let question = |(index, held): (usize, &super::Held)| {
            let code = if by_function {
                material.around(&held.finding.place, &slices)
            } else {
                material.whole()
            };
            (nth(&stage.name, index), context! { finding => self.about(&held.finding), ..code })
        };
        best.take(stage.times).enumerate().map(question).collect()
    }
}
