//! Facts about code, and a rule for each class.
//!
//! `syntax` parses a file, `facts` works out what its functions do, each of the `rules` looks for
//! its class in those facts, and an [`Examination`] answers questions from what they found.

mod analyser;
mod context;
mod examination;
mod facts;
mod outline;
mod rules;
mod syntax;

pub use analyser::{Analyser, Excerpt};
pub use context::Slice;
pub use examination::{Examination, Site};
pub use outline::{Function, Outline};
