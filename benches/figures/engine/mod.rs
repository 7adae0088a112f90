//! Figures of engine.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
