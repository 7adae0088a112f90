//! What every engine is asked, and how it answers.

use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use crate::domain::{Ending, ModelCard, Prompt, Sampling, Timings};

/// A model that can be asked.
///
/// Callers submit all that is ready at once. The engine batches it, and reads any prefix
/// that requests share only once.
pub trait Engine: Send + Sync {
    fn info(&self) -> &EngineInfo;

    /// Returns at once. Dropping the stream cancels the request.
    fn generate(&self, request: Request) -> Stream;
}

/// Ends with exactly one [`Event::Done`].
pub type Stream = mpsc::UnboundedReceiver<Event>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EngineInfo {
    /// Never holds a key.
    pub name: String,
    /// The SHA-256 of a local model's file.
    pub hash: Option<String>,
    pub card: Option<ModelCard>,
    /// The most tokens that a prompt and its answer may have, where that is known.
    pub context: Option<u32>,
    /// The hosts that code is sent to, where it leaves this machine.
    pub leaves_for: Vec<String>,
    /// How many requests keep it busy.
    pub width: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub prompt: Prompt,
    pub sampling: Sampling,
    pub shape: Shape,
    /// Texts that end the answer, and are no part of it.
    pub stop: Vec<String>,
}

/// What the answer must look like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Free,
    /// JSON that fits this schema.
    Json(serde_json::Value),
    /// One of these words, with the probability of each where the engine has them.
    Choice(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// How much of the prompt has been read, in tokens.
    Reading {
        done: u32,
        total: u32,
    },
    /// Whole characters of the answer.
    Text(String),
    Thinking(String),
    /// The server died midway: forget the text so far, another one starts again.
    Restart,
    Done(Outcome),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// One sentence on why it was not answered.
    pub problem: Option<String>,
    pub timings: Timings,
    /// For [`Shape::Choice`], in its order; they sum to 1.
    pub probabilities: Option<Vec<f64>>,
}

impl Outcome {
    pub fn unanswered(ending: Ending, problem: impl Into<String>) -> Self {
        Self { ending, problem: Some(problem.into()), ..Self::default() }
    }
}
