//! What raters read in each answer, and which reading stands.

use std::collections::{BTreeMap, HashMap};

use crate::{
    domain::{
        Act, AttemptSummary, ClassId, ContentHash, ContractPath, Rater, Validation, Verdicts,
    },
    workbench::Workbench,
};

/// All validations of one answer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings {
    /// Each rater's last.
    pub raters: BTreeMap<Rater, Validation>,
    /// It lapses when a rater later reads the answer otherwise.
    pub settlement: Option<Validation>,
}

impl Readings {
    fn add(&mut self, rater: &Rater, validation: &Validation) {
        if validation.settles {
            self.settlement = Some(validation.clone());
        } else {
            self.settlement.take_if(|settled| settled.verdicts != validation.verdicts);
            self.raters.insert(rater.clone(), validation.clone());
        }
    }

    pub fn raters_differ(&self) -> bool {
        let mut all = self.raters.values().map(|validation| &validation.verdicts);
        all.next().is_some_and(|first| all.any(|other| other != first))
    }

    pub fn agreed_on(&self, class: &ClassId) -> Option<&bool> {
        let mut all = self.raters.values().filter_map(|own| own.verdicts.get(class));
        all.next().filter(|first| all.all(|other| other == *first))
    }

    /// The same for everyone: a settlement, or else what all raters agree on.
    pub fn standing(&self) -> Option<&Verdicts> {
        let agreed = self.raters.values().next().filter(|_| !self.raters_differ());
        self.settlement.as_ref().or(agreed).map(|validation| &validation.verdicts)
    }

    /// Whether anyone came to it by chance, through the sample.
    pub fn is_sampled(&self) -> bool {
        self.raters.values().any(|validation| !validation.repair)
    }

    /// A rater's own reading, if they made it in the sample.
    pub fn sampled_by(&self, rater: &Rater) -> Option<&Verdicts> {
        self.raters.get(rater).filter(|own| !own.repair).map(|own| &own.verdicts)
    }
}

/// By the prose that was read, and so shared by every analysis of it.
pub(super) struct Index<'a>(HashMap<(&'a ContractPath, u32, &'a ContentHash), Readings>);

impl<'a> Index<'a> {
    pub fn of(workbench: &'a Workbench) -> Self {
        let mut index = HashMap::<_, Readings>::new();
        for (stamp, act) in workbench.ledger.acts() {
            if let Act::Validation(validation @ Validation { attempt, prose, .. }) = act {
                let readings = index.entry((&attempt.contract, attempt.run, prose)).or_default();
                readings.add(&stamp.rater, validation);
            }
        }
        Self(index)
    }

    pub fn get(&self, attempt: &'a AttemptSummary) -> Option<&Readings> {
        self.0.get(&(&attempt.key.contract, attempt.key.run, attempt.prose.as_ref()?))
    }
}
