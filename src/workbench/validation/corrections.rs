//! A system's detection scores once people's readings stand in for the analyzer's.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};

use super::readings::Index;
use crate::{
    domain::{
        Attempt, AttemptSummary, Contract, Ending, Finding, Labels, Reader, System, SystemId,
        Truth, Verdicts,
    },
    evidence::Outline,
    metrics::{Outcome, Sheet, Summary},
    protocol::read,
    workbench::Workbench,
};

const CORRECTED: &str = "corrected";

pub(super) fn is_corrected(system: &System) -> bool {
    system.protocol.as_deref() == Some(CORRECTED)
}

/// The same answers, scored twice.
pub(super) struct Effect {
    pub answers: usize,
    /// Those in which a verdict changed.
    pub corrected: usize,
    pub before: Summary,
    pub after: Summary,
}

/// An attempt, and its verdicts once corrected.
type Corrected<'a> = (&'a AttemptSummary, &'a Verdicts);

impl Workbench {
    /// On the validated part of the sample, pooled as one run; and on all answers, run by run
    /// as `score` has them, with every correction from either queue.
    pub(super) fn effects(&self, system: &SystemId) -> Result<[Effect; 2]> {
        let labels =
            self.labels(if self.corpus.is_dataset() { Truth::Published } else { Truth::Mine })?;
        let validated = self.validated(system, None).answers;
        let sample: Vec<_> =
            validated.iter().map(|(stored, read)| (&stored.summary, read)).collect();
        let index = Index::of(self);
        let all = self.ledger.attempts(system).map(|stored| {
            let read = index.get(&stored.summary).and_then(|readings| readings.standing());
            (&stored.summary, read.unwrap_or(&stored.summary.verdicts))
        });
        Ok([
            self.effect(&sample, &labels, |_| 1),
            self.effect(&Vec::from_iter(all), &labels, |attempt| attempt.key.run),
        ])
    }

    fn effect(
        &self,
        answers: &[Corrected],
        labels: &Labels,
        run: fn(&AttemptSummary) -> u32,
    ) -> Effect {
        let runs: BTreeSet<_> = answers.iter().map(|(attempt, _)| run(attempt)).collect();
        let runs = Vec::from_iter(runs);
        // A sheet only adds its rows up, so any free row of the right run will do.
        let mut taken = HashMap::<u32, usize>::new();
        let mut place = |attempt| {
            let row = taken.entry(run(attempt)).or_default();
            *row += 1;
            (*row - 1, runs.partition_point(|&other| other < run(attempt)))
        };
        let places: Vec<_> = answers.iter().map(|(attempt, _)| place(attempt)).collect();
        let rows = taken.into_values().max().unwrap_or_default();
        let summary = |corrected: bool| {
            let mut sheet = Sheet::new(rows, runs.len(), self.taxonomy.classes.len());
            for (&(attempt, read), &(row, run)) in answers.iter().zip(&places) {
                let verdicts = if corrected { read } else { &attempt.verdicts };
                let labels = labels.get(self.current(&attempt.key.contract));
                let outcome = |id| Some(Outcome::of(*verdicts.get(id)?, *labels?.get(id)?));
                sheet.set(row, run, self.taxonomy.ids().map(outcome));
            }
            sheet.summary()
        };
        Effect {
            answers: answers.len(),
            corrected: answers.iter().filter(|(attempt, read)| attempt.verdicts != **read).count(),
            before: summary(false),
            after: summary(true),
        }
    }

    /// Records a copy of a system with every correction made, to score and export like any other.
    /// Returns its name, and how many answers differ.
    pub fn record_corrected(&mut self, id: &SystemId) -> Result<(String, usize)> {
        let original = self.ledger.system(id).context("there is no such system")?;
        let system = System {
            name: format!("{}/{CORRECTED}", self.ledger.name(id)),
            protocol: Some(CORRECTED.into()),
            prompt_hash: Some(id.to_string()),
            prose_of: Some(self.author(id).clone()),
            ..original.clone()
        };
        let (index, copy) = (Index::of(self), system.id());
        let (mut attempts, mut changed) = (Vec::new(), 0);
        for stored in self.ledger.attempts(id) {
            let mut attempt = self.store.attempt(&stored.id)?;
            attempt.key.system = copy.clone();
            let read = index.get(&stored.summary).and_then(|readings| readings.standing());
            if let Some(read) = read.filter(|read| **read != attempt.verdicts) {
                self.correct(&mut attempt, read)?;
                changed += 1;
            }
            attempts.push(attempt);
        }
        ensure!(
            changed > 0 || self.ledger.system(&copy).is_some(),
            "no answer of {} has been corrected yet",
            self.ledger.name(id)
        );
        self.store.record(&[], &[system], &attempts)?;
        self.refresh()?;
        Ok((self.ledger.name(&copy).into(), changed))
    }

    fn correct(&self, attempt: &mut Attempt, read: &Verdicts) -> Result<()> {
        let text = self.store.text(&attempt.content)?.unwrap_or_default();
        let outline = Outline::of(&Contract::new(attempt.key.contract.clone(), &text));
        let mut omitted = read.clone();
        omitted.retain(|class, _| attempt.verdicts.get(class) != Some(&true));
        let prose = attempt.prose().unwrap_or_default();
        let added = read::findings(prose, &omitted, &self.taxonomy, &outline, |_| None);
        let stays = |f: &Finding| f.class.as_ref().is_none_or(|id| read.get(id) != Some(&false));
        attempt.findings.retain(stays);
        attempt.findings.extend(added);
        attempt.verdicts = read.clone();
        (attempt.ending, attempt.problem, attempt.reader) = (Ending::Answered, None, Reader::Given);
        Ok(())
    }
}
