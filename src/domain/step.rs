use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

/// One request to one model, and what came of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// As its protocol calls it.
    pub name: String,
    pub model: String,
    /// The SHA-256 of a local model's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_hash: Option<String>,
    /// Absent, like the sampling and timings, where an import does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Prompt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampling: Option<Sampling>,
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub thinking: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timings: Option<Timings>,
    pub ending: Ending,
    /// One sentence on why it was not answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Step {
    /// The step whose text is a system's own account of the contract.
    pub const DETECTION: &str = "detection";
    /// The step that turns that account into verdicts.
    pub const ANALYSIS: &str = "analysis";
}

/// All of it is data: no part is ever read as a control token or a template.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Prompt {
    Chat(Vec<Message>),
    /// Continued as it stands, with no chat template.
    Raw(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
}

/// There is no top-k, min-p or penalty: the papers use none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    #[serde(deserialize_with = "finite")]
    pub temperature: f32,
    #[serde(deserialize_with = "finite")]
    pub top_p: f32,
    pub seed: u64,
    pub max_tokens: u32,
    #[serde(default)]
    pub thinking: bool,
}

/// A number too large for an `f32` would become infinity.
fn finite<'de, D: serde::Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    let number = Some(f32::deserialize(from)?).filter(|number| number.is_finite());
    number.ok_or_else(|| serde::de::Error::custom("a temperature or top-p is too large"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Timings {
    pub prompt_tokens: u32,
    pub tokens: u32,
    /// From the start of work on the request, not from its place in a queue.
    pub first_token_ms: u32,
    pub total_ms: u32,
}

impl Timings {
    pub fn tokens_per_second(self) -> Option<f64> {
        let ms = self.total_ms.saturating_sub(self.first_token_ms);
        (ms > 0 && self.tokens > 1).then(|| f64::from(self.tokens - 1) * 1000.0 / f64::from(ms))
    }
}

/// How a step or an attempt ended. Only an answered attempt has verdicts.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    #[default]
    Answered,
    Failed,
    Looped,
    Truncated,
    #[serde(alias = "too long")]
    #[strum(to_string = "too long")]
    TooLong,
    Unreadable,
    Cancelled,
}

impl Ending {
    /// Whether this is the model's own result, which asking again would only repeat.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Failed | Self::Cancelled)
    }
}
