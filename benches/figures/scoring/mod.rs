//! Figures of scoring.

mod compare;
mod recorded;
pub mod speed;

use crate::Figure;

pub const FIGURES: &[Figure] = &[
    ("scoring-thesis", recorded::thesis),
    ("scoring-grounded", recorded::grounded),
    ("scoring-speed", speed::fifty_thousand),
    ("scoring-compare", compare::four_panes),
];
