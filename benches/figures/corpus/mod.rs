//! Figures of corpus.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
