//! The screens, a folder each.

mod compare;
mod metrics;
mod models;
mod triage;
mod validate;

use super::tab::{Tab, tab};

/// In any order: the header has its own.
#[rustfmt::skip]
pub(super) fn all() -> Vec<Box<dyn Tab>> {
    vec![
        tab::<compare::Compare>(),
        tab::<metrics::Metrics>(),
        tab::<models::Models>(),
        tab::<triage::Triage>(),
        tab::<validate::Validate>(),
    ]
}
