use serde::{Deserialize, Serialize};

use super::{AttemptKey, ContentHash, SystemId, Verdicts};

/// What a person reads in a system's prose: the verdicts that its analyzer should have given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validation {
    pub attempt: AttemptKey,
    /// The prose that was read. It holds for every analysis of that prose, and for no other.
    pub prose: ContentHash,
    pub verdicts: Verdicts,
    /// Decides between raters who disagree. Their own validations stay.
    #[serde(default)]
    pub settles: bool,
    /// Picked for looking suspicious and not by chance, so it feeds no estimate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repair: bool,
}

/// A seeded random sample of one system's attempts, stored so that every rater gets the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub system: SystemId,
    pub seed: u64,
    pub items: Vec<AttemptKey>,
}
