//! How far raters agree, on validations and on findings.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::readings::Index;
use crate::{
    domain::{Act, Rater, Ruling, Subject, SystemId},
    metrics::Agreement,
    workbench::{Judged, Row, Workbench},
};

/// For each two raters, in the order of their names.
#[derive(Default)]
pub(super) struct Pairs(pub BTreeMap<(Rater, Rater), Agreement>);

impl Pairs {
    /// One question, and each rater's answer to it.
    fn add<'a>(&mut self, answers: impl Iterator<Item = (&'a Rater, bool)>) {
        let answers = Vec::from_iter(BTreeMap::from_iter(answers));
        for (at, (first, one)) in answers.iter().enumerate() {
            for (second, other) in &answers[at + 1..] {
                self.0.entry(((*first).clone(), (*second).clone())).or_default().add(*one, *other);
            }
        }
    }
}

/// Always of the raters' own readings: a settlement changes none of it.
#[derive(Default)]
pub(super) struct OnReadings {
    /// Class by class, in the sample.
    pub verdicts: Pairs,
    /// On whether the analyzer had a sampled answer right.
    pub answers: Pairs,
    /// Class by class, among the suspicious answers.
    pub repairs: Pairs,
}

impl Judged {
    /// A rater's own ruling on the present code.
    pub fn own_ruling(&self) -> Option<Ruling> {
        self.judgement.ruling.filter(|_| self.stale.is_none() && !self.judgement.settles)
    }
}

impl Workbench {
    pub(super) fn agreement_on_readings(&self, system: &SystemId) -> OnReadings {
        let (index, mut on) = (Index::of(self), OnReadings::default());
        for attempt in self.ledger.attempts(system).map(|stored| &stored.summary) {
            let Some(readings) = index.get(attempt) else { continue };
            let of = |repair| readings.raters.iter().filter(move |(_, own)| own.repair == repair);
            on.answers.add(of(false).map(|(rater, own)| (rater, own.verdicts == attempt.verdicts)));
            for id in self.taxonomy.ids() {
                let on_class = |repair| {
                    of(repair).filter_map(|(rater, own)| Some((rater, *own.verdicts.get(id)?)))
                };
                on.verdicts.add(on_class(false));
                on.repairs.add(on_class(true));
            }
        }
        on
    }

    /// Confirmed against rejected. The other rulings say nothing about truth.
    pub(super) fn agreement_on_findings(&self) -> Result<Pairs> {
        let mut pairs = Pairs::default();
        for row in self.rows_of_several_raters()? {
            pairs.add(row.judgements.iter().filter_map(|judged| match judged.own_ruling()? {
                Ruling::Confirmed => Some((&judged.rater, true)),
                Ruling::Rejected => Some((&judged.rater, false)),
                Ruling::Duplicate | Ruling::OutOfScope | Ruling::Unsure => None,
            }));
        }
        Ok(pairs)
    }

    /// The findings that raters ruled on differently, settled or not, in a fixed order.
    pub(super) fn disputed_findings(&self) -> Result<Vec<Row>> {
        let mut rows = self.rows_of_several_raters()?;
        rows.retain(|row| {
            BTreeSet::from_iter(row.judgements.iter().filter_map(Judged::own_ruling)).len() > 1
        });
        rows.sort_by_cached_key(|row| {
            (row.subject.contract.clone(), row.subject.fingerprint.clone())
        });
        Ok(rows)
    }

    /// Decides between raters' judgements of a finding. Theirs stay as they were.
    pub fn settle(&mut self, subject: Subject, ruling: Ruling) -> Result<()> {
        self.revise(&[subject], |judgement| {
            (judgement.ruling, judgement.settles) = (Some(ruling), true);
        })
    }

    fn rows_of_several_raters(&self) -> Result<Vec<Row>> {
        let mut raters = BTreeMap::<_, BTreeSet<_>>::new();
        for (stamp, act) in self.ledger.acts() {
            if let Act::Judgement(subject, _) | Act::Addition(subject, _) = act {
                raters.entry(self.current(&subject.contract)).or_default().insert(&stamp.rater);
            }
        }
        raters.retain(|path, raters| raters.len() > 1 && self.corpus.get(path).is_some());
        let mut rows = Vec::new();
        for path in raters.into_keys() {
            rows.extend(self.rows(path)?.iter().filter(|row| row.judgements.len() > 1).cloned());
        }
        Ok(rows)
    }
}
