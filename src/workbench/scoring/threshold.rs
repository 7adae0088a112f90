//! How well a critic must think of a finding for it to count.

use std::fmt;

use crate::domain::Scores;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Threshold {
    /// Correctness is at least this.
    AtLeast(u8),
    /// Correctness is above this.
    Above(u8),
    /// Correctness and the final score both are.
    BothAbove(u8),
}

impl Threshold {
    /// The rows of Detect Llama's Table 1, carried on to both ends of the scale.
    pub const SWEEP: [Self; 12] = [
        Self::AtLeast(0),
        Self::AtLeast(1),
        Self::Above(1),
        Self::Above(2),
        Self::Above(3),
        Self::Above(4),
        Self::Above(5),
        Self::BothAbove(5),
        Self::Above(6),
        Self::Above(7),
        Self::Above(8),
        Self::Above(9),
    ];

    pub(super) fn passes(self, scores: Scores) -> bool {
        match self {
            Self::AtLeast(least) => scores.correctness >= least.into(),
            Self::Above(bound) => scores.correctness > bound.into(),
            Self::BothAbove(bound) => scores.correctness.min(scores.overall()) > bound.into(),
        }
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::AtLeast(least) => format!("c ≥ {least}"),
            Self::Above(bound) => format!("c > {bound}"),
            Self::BothAbove(bound) => format!("c, f > {bound}"),
        })
    }
}
