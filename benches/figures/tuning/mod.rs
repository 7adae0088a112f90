//! Figures of tuning.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
