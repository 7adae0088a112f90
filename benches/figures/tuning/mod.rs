//! Figures of tuning.

mod build;
mod train;

use crate::Figure;

pub const FIGURES: &[Figure] = &[("tuning-build", build::measure), (train::NAME, train::measure)];
