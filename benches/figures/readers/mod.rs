//! Figures of readers.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
