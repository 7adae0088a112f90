//! Scores, their tables and figures, and the screens that show them.

mod arithmetic;
mod tables;
