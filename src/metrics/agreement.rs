//! How far those who give 0s and 1s agree.

use super::{mean, ratio};

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;

/// A 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// Wilson's score interval for a proportion. `None` without a trial.
pub fn wilson(successes: u32, trials: u32) -> Option<Interval> {
    let (p, n) = (ratio(successes, trials)?, f64::from(trials));
    let scale = 1.0 + Z * Z / n;
    let centre = (p + Z * Z / (2.0 * n)) / scale;
    let reach = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt() / scale;
    Some(Interval { low: (centre - reach).clamp(0.0, p), high: (centre + reach).clamp(p, 1.0) })
}

/// Agreement beyond chance. `None` where chance alone explains all of it.
fn beyond_chance(observed: f64, chance: f64) -> Option<f64> {
    (chance < 1.0).then(|| (observed - chance) / (1.0 - chance))
}

/// Gwet's AC1, where `yes` is the share of all answers that are 1.
fn ac1(observed: f64, yes: f64) -> Option<f64> {
    beyond_chance(observed, 2.0 * yes * (1.0 - yes))
}

/// Two raters' answers on the same items. Collect it from `(first, second)` pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Agreement {
    pub both: u32,
    pub first_only: u32,
    pub second_only: u32,
    pub neither: u32,
}

impl Agreement {
    pub fn add(&mut self, first: bool, second: bool) {
        *match (first, second) {
            (true, true) => &mut self.both,
            (true, false) => &mut self.first_only,
            (false, true) => &mut self.second_only,
            (false, false) => &mut self.neither,
        } += 1;
    }

    pub fn items(&self) -> u32 {
        self.agreed() + self.first_only + self.second_only
    }

    pub fn agreed(&self) -> u32 {
        self.both + self.neither
    }

    /// Percent agreement, from 0 to 1.
    pub fn share(&self) -> Option<f64> {
        ratio(self.agreed(), self.items())
    }

    pub fn interval(&self) -> Option<Interval> {
        wilson(self.agreed(), self.items())
    }

    /// Cohen's. `None` also where both raters only ever gave one and the same answer.
    pub fn kappa(&self) -> Option<f64> {
        let (first, second) = self.yes()?;
        beyond_chance(self.share()?, first * second + (1.0 - first) * (1.0 - second))
    }

    /// Gwet's, which stays meaningful where nearly every answer is the same.
    pub fn ac1(&self) -> Option<f64> {
        let (first, second) = self.yes()?;
        ac1(self.share()?, (first + second) / 2.0)
    }

    /// The share of 1s from each rater.
    fn yes(&self) -> Option<(f64, f64)> {
        let share = |only| ratio(self.both + only, self.items());
        share(self.first_only).zip(share(self.second_only))
    }
}

impl FromIterator<(bool, bool)> for Agreement {
    fn from_iter<T: IntoIterator<Item = (bool, bool)>>(pairs: T) -> Self {
        let mut agreement = Self::default();
        pairs.into_iter().for_each(|(first, second)| agreement.add(first, second));
        agreement
    }
}

/// Agreement among any number of raters, such as a system's runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consistency {
    /// Those with two answers or more. No other item counts.
    pub items: usize,
    /// The share of items on which all answers are the same.
    pub unanimous: f64,
    /// The chance that two answers on one item are the same.
    pub pairwise: f64,
    /// Fleiss's.
    pub kappa: Option<f64>,
    pub ac1: Option<f64>,
}

impl Consistency {
    /// From the number of 1s and of 0s that each item got.
    pub fn of(votes: impl IntoIterator<Item = (u32, u32)>) -> Option<Self> {
        let votes = votes.into_iter().filter(|(yes, no)| yes + no > 1);
        let votes: Vec<_> = votes.map(|(yes, no)| (f64::from(yes), f64::from(no))).collect();
        let over_items = |of: fn(f64, f64) -> f64| mean(votes.iter().map(|&(y, n)| of(y, n)));
        let pairwise = over_items(|y, n| 1.0 - 2.0 * y * n / ((y + n) * (y + n - 1.0)))?;
        let yes = over_items(|y, n| y / (y + n))?;
        Some(Self {
            items: votes.len(),
            unanimous: over_items(|y, n| f64::from(y * n == 0.0))?,
            pairwise,
            kappa: beyond_chance(pairwise, yes * yes + (1.0 - yes) * (1.0 - yes)),
            ac1: ac1(pairwise, yes),
        })
    }
}
