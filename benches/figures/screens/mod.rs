//! Figures of screens.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
