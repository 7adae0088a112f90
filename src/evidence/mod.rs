//! Facts about code, and a rule for each class.

mod analyser;
mod examination;
mod outline;
#[allow(dead_code)]
mod syntax;

pub use analyser::{Analyser, Excerpt};
pub use examination::{Examination, Site, Slice};
pub use outline::{Function, Outline};
