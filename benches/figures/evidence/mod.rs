//! Figures of evidence.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
