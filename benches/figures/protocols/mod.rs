//! Figures of protocols.

use crate::Figure;

pub const FIGURES: &[Figure] = &[];
