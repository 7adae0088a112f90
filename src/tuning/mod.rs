//! Detect Llama's pipeline (Ince et al.): labels by vote, training sets, and two trainers.
//!
//! solscope trains nothing itself. It hands a set to TRL or to OpenAI, and follows the loss.

mod curve;
pub mod openai;
pub mod set;
pub mod trl;
pub mod vote;

pub use curve::{Curve, Point};

/// What a trainer tells while it works.
#[derive(Clone, Copy, Debug)]
pub enum News<'a> {
    Notice(&'a str),
    /// The trainer has started, and has taken no step yet.
    Loading,
    Loss(&'a Curve),
}

pub type Tell<'a> = &'a dyn Fn(News);
