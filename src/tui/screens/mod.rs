//! The screens, a folder each.

mod triage;
mod validate;

use super::tab::{Tab, tab};

/// In any order: the header has its own.
#[rustfmt::skip]
pub(super) fn all() -> Vec<Box<dyn Tab>> {
    vec![
        tab::<triage::Triage>(),
        tab::<validate::Validate>(),
    ]
}
