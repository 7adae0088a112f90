//! Figures of projects, datasets and other tools' reports.

mod large;
mod leaks;
pub mod project;
mod reports;

use crate::Figure;

pub const FIGURES: &[Figure] = &[
    ("corpus-leaks", leaks::measure),
    ("corpus-tool-reports", reports::measure),
    ("corpus-large-project", large::measure),
];
