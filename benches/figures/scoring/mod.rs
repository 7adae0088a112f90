//! Figures of scoring.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
