//! Ways to ask a model, and to read its answer.

pub mod read;
