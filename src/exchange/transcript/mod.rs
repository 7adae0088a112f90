//! Transcripts: one attempt to a line, as JSON. `docs/formats.md` describes the keys.

mod answer;
mod line;
mod read;
mod write;

pub use read::{Reading, Unknown, recognises};
pub use write::write;
