//! Critics, who score the findings or rule on them. What they turn down stays, outside the verdicts.

use minijinja::context;
use serde_json::Value;

use super::{
    Flow, Opinion, Progress, Stop,
    fields::{field, words},
    nth,
};
use crate::{
    domain::{Critique, Scores},
    protocol::{
        file::{Reads, Stage},
        read::{self, number},
    },
};

impl Progress<'_> {
    pub(super) async fn critic(&mut self, stage: &Stage) -> Flow {
        let open: Vec<_> = (0..self.findings.len()).filter(|&at| self.findings[at].kept).collect();
        if open.is_empty() {
            return Ok(());
        }
        let findings =
            Vec::from_iter(open.iter().map(|&at| self.about(&self.findings[at].finding)));
        let variables = context! { findings, ..self.material().whole() };
        let asks = (0..stage.times).map(|index| (nth(&stage.name, index), variables.clone()));
        let steps = self.ask_all(stage, asks.collect()).await?;
        let critic = steps.first().map(|step| step.model.clone()).unwrap_or_default();
        let mut opinions = vec![Vec::new(); open.len()];
        for text in self.record(steps)? {
            let critiques = read::json(&text).and_then(|answer| match stage.reads {
                Reads::Scores => scored(&answer, open.len(), &critic),
                _ => ruled(&answer, open.len(), &critic),
            });
            let critiques =
                critiques.ok_or_else(|| Stop::unreadable(stage, "critique of each finding"))?;
            opinions.iter_mut().zip(critiques).for_each(|(all, critique)| all.extend(critique));
        }
        open.into_iter().zip(opinions).try_for_each(|(at, all)| self.weigh(stage, at, all))
    }

    fn weigh(&mut self, stage: &Stage, at: usize, critiques: Vec<Critique>) -> Flow {
        let held = &mut self.findings[at];
        let opinion = match Scores::mean(&critiques) {
            Some(scores) => {
                held.finding.rank = Some(scores.overall());
                Opinion::Scores(scores)
            }
            None => {
                let against = critiques.iter().filter(|critique| critique.upheld == Some(false));
                Opinion::Upheld(against.count() * 2 <= critiques.len())
            }
        };
        held.finding.critiques.extend(critiques);
        held.kept = self.protocol.keeps(stage, opinion)?;
        Ok(())
    }
}

/// Entries under each finding's number, or a list in their order.
fn scored(answer: &Value, findings: usize, critic: &str) -> Option<Vec<Option<Critique>>> {
    let list = field(answer, &["critiques"]).unwrap_or(answer);
    let list = list.as_array().filter(|list| list.len() == findings);
    let critique = |at: usize| {
        let entry = list.map_or_else(|| answer.get((at + 1).to_string()), |list| list.get(at))?;
        let criticism = words(entry, &["criticism"]).unwrap_or_default().into();
        let scores = Some(scores_of(entry)?);
        Some(Some(Critique { critic: critic.into(), criticism, scores, upheld: None }))
    };
    (0..findings).map(critique).collect()
}

pub fn scores_of(entry: &Value) -> Option<Scores> {
    let score = |key| number(field(entry, &[key])?).filter(|score| (0.0..=10.0).contains(score));
    Some(Scores {
        correctness: score("correctness")?,
        severity: score("severity")?,
        profitability: score("profitability")?,
    })
}

/// A finding in neither list has no ruling; one in both is rejected.
fn ruled(answer: &Value, findings: usize, critic: &str) -> Option<Vec<Option<Critique>>> {
    let mut critiques = vec![None; findings];
    let mut has_list = false;
    for (key, upheld) in [("exploits", true), ("exploits_rejected", false)] {
        let Some(entries) = field(answer, &[key]).and_then(Value::as_array) else { continue };
        has_list = true;
        for entry in entries {
            let at = (number(field(entry, &["number"])?)? as usize).checked_sub(1)?;
            let criticism = words(entry, &["feedback", "reason"]).unwrap_or_default().into();
            let critique =
                Critique { critic: critic.into(), criticism, scores: None, upheld: Some(upheld) };
            *critiques.get_mut(at)? = Some(critique);
        }
    }
    has_list.then_some(critiques)
}
