use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter};

use super::{ClassId, ContentHash, ContractPath, Fingerprint, Scores, Severity, Span};

/// A bug as a person saw it: what work on a finding attaches to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub contract: ContractPath,
    /// The code that was on the screen.
    pub content: ContentHash,
    pub fingerprint: Fingerprint,
    /// In that code.
    pub lines: Vec<Span>,
}

/// A person's word on a finding. Each replaces that rater's last, whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Judgement {
    /// `None` where there is only a note or scores so far.
    pub ruling: Option<Ruling>,
    pub note: String,
    pub scores: Option<Scores>,
    /// Goes with the scores.
    pub criticism: String,
    /// Decides between raters who disagree. Their own judgements stay.
    pub settles: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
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
pub enum Ruling {
    Confirmed,
    /// Rejected as untrue.
    Rejected,
    /// Rejected, saying nothing about truth.
    Duplicate,
    /// Rejected, saying nothing about truth.
    #[strum(to_string = "out of scope")]
    OutOfScope,
    Unsure,
}

impl Ruling {
    pub fn is_rejection(self) -> bool {
        matches!(self, Self::Rejected | Self::Duplicate | Self::OutOfScope)
    }
}

/// A person's changes to a finding. What is `None` stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Amendment {
    pub title: Option<String>,
    pub class: Option<ClassId>,
    pub severity: Option<Severity>,
    pub lines: Option<Vec<Span>>,
}

/// A follow-up question to a model, and its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FollowUp {
    pub contract: ContractPath,
    pub content: ContentHash,
    /// `None` for a question about selected lines.
    pub fingerprint: Option<Fingerprint>,
    pub lines: Vec<Span>,
    pub model: String,
    pub question: String,
    pub answer: String,
}
