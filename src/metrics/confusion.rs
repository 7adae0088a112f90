//! What became of each contract-class pair, and the rates that follow.

use std::{iter::Sum, ops::Index};

use strum::{Display, EnumCount, EnumIter, IntoEnumIterator, VariantArray};

use super::ratio;

/// A verdict set against a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, VariantArray)]
pub enum Outcome {
    Hit,
    FalseAlarm,
    Miss,
    Clear,
    /// The class is present, but not where the system said: a false alarm and a miss.
    Misplaced,
    /// In a contract that nobody has searched for misses, so it counts for precision alone.
    UnreviewedHit,
    /// The same.
    UnreviewedFalseAlarm,
}

/// A cell of the confusion matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Quadrant {
    Tp,
    Fp,
    Fn,
    Tn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, EnumIter, VariantArray)]
pub enum Metric {
    Precision,
    Recall,
    Specificity,
    #[strum(to_string = "FPR")]
    Fpr,
    F1,
    Accuracy,
    #[strum(to_string = "Youden's J")]
    YoudenJ,
}

/// Every metric, where it is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rates([Option<f64>; Metric::COUNT]);

/// How many pairs had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion([u32; Outcome::COUNT]);

impl Outcome {
    pub fn of(flagged: bool, present: bool) -> Self {
        match (flagged, present) {
            (true, true) => Self::Hit,
            (true, false) => Self::FalseAlarm,
            (false, true) => Self::Miss,
            (false, false) => Self::Clear,
        }
    }

    /// What is left of it in a contract that nobody has searched for misses.
    pub fn unreviewed(self) -> Option<Self> {
        match self {
            Self::Miss | Self::Clear => None,
            Self::Hit | Self::UnreviewedHit => Some(Self::UnreviewedHit),
            _ => Some(Self::UnreviewedFalseAlarm),
        }
    }

    pub fn is_in(self, quadrant: Quadrant) -> bool {
        use Outcome::*;
        match quadrant {
            Quadrant::Tp => matches!(self, Hit | UnreviewedHit),
            Quadrant::Fp => matches!(self, FalseAlarm | Misplaced | UnreviewedFalseAlarm),
            Quadrant::Fn => matches!(self, Miss | Misplaced),
            Quadrant::Tn => self == Clear,
        }
    }

    pub(super) fn is_reviewed(self) -> bool {
        !matches!(self, Self::UnreviewedHit | Self::UnreviewedFalseAlarm)
    }
}

impl Metric {
    /// Its name in JSON.
    pub fn key(self) -> &'static str {
        ["precision", "recall", "specificity", "fpr", "f1", "accuracy", "youden_j"][self as usize]
    }
}

impl Rates {
    pub fn from_fn(mut rate: impl FnMut(Metric) -> Option<f64>) -> Self {
        Self(std::array::from_fn(|at| rate(Metric::VARIANTS[at])))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, Option<f64>)> {
        Metric::iter().zip(self.0)
    }

    /// Its place on the ROC plane: FPR, then recall.
    pub fn point(&self) -> Option<(f64, f64)> {
        self[Metric::Fpr].zip(self[Metric::Recall])
    }
}

impl Index<Metric> for Rates {
    type Output = Option<f64>;
    fn index(&self, metric: Metric) -> &Option<f64> {
        &self.0[metric as usize]
    }
}

impl Confusion {
    pub fn add(&mut self, outcome: Outcome, times: u32) {
        self.0[outcome as usize] += times;
    }

    pub fn count(&self, quadrant: Quadrant) -> u32 {
        let outcomes = Outcome::VARIANTS.iter().filter(|outcome| outcome.is_in(quadrant));
        outcomes.map(|&outcome| self.of(outcome)).sum()
    }

    /// `None` for misses and true negatives where nobody has looked for them.
    pub fn known_count(&self, quadrant: Quadrant) -> Option<u32> {
        let is_known = self.is_reviewed() || matches!(quadrant, Quadrant::Tp | Quadrant::Fp);
        is_known.then(|| self.count(quadrant))
    }

    /// The pairs that were counted.
    pub fn pairs(&self) -> u32 {
        self.0.iter().sum()
    }

    /// Whether misses and true negatives were looked for in any pair.
    pub fn is_reviewed(&self) -> bool {
        self.pairs() > self.of(Outcome::UnreviewedHit) + self.of(Outcome::UnreviewedFalseAlarm)
    }

    /// The positive pairs that recall is about.
    pub fn support(&self) -> u32 {
        self.of(Outcome::Hit) + self.of(Outcome::Miss) + self.of(Outcome::Misplaced)
    }

    /// With 0/0 undefined, as a matrix shows them.
    pub fn rates(&self) -> Rates {
        self.rates_with(None, None)
    }

    /// With 0/0 as 0, as the papers' tables have them. What no pair speaks to stays undefined.
    pub fn table_rates(&self) -> Rates {
        self.rates_with((self.pairs() > 0).then_some(0.0), self.is_reviewed().then_some(0.0))
    }

    fn rates_with(&self, no_precision: Option<f64>, no_rate: Option<f64>) -> Rates {
        let (tp, tn) = (self.of(Outcome::Hit), self.of(Outcome::Clear));
        let fp = self.of(Outcome::FalseAlarm) + self.of(Outcome::Misplaced);
        let misses = self.support() - tp;
        let hits = tp + self.of(Outcome::UnreviewedHit);
        let alarms = hits + fp + self.of(Outcome::UnreviewedFalseAlarm);
        let rate = |part, whole| ratio(part, whole).or(no_rate);
        let (recall, specificity) = (rate(tp, tp + misses), rate(tn, tn + fp));
        Rates::from_fn(|metric| match metric {
            Metric::Precision => ratio(hits, alarms).or(no_precision),
            Metric::Recall => recall,
            Metric::Specificity => specificity,
            Metric::Fpr => rate(fp, tn + fp),
            Metric::F1 => rate(2 * tp, 2 * tp + fp + misses),
            Metric::Accuracy => rate(tp + tn, tp + tn + fp + misses),
            Metric::YoudenJ => Some(recall? + specificity? - 1.0),
        })
    }

    fn of(&self, outcome: Outcome) -> u32 {
        self.0[outcome as usize]
    }
}

impl FromIterator<Outcome> for Confusion {
    fn from_iter<T: IntoIterator<Item = Outcome>>(outcomes: T) -> Self {
        let mut confusion = Self::default();
        outcomes.into_iter().for_each(|outcome| confusion.add(outcome, 1));
        confusion
    }
}

impl<'a> Sum<&'a Self> for Confusion {
    fn sum<I: Iterator<Item = &'a Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self(std::array::from_fn(|at| sum.0[at] + one.0[at])))
    }
}
