use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

/// What the code itself says of a claim, weakest first.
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
    EnumString,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Grade {
    /// A necessary condition is missing from code that was fully understood.
    Refuted,
    Possible,
    Supported,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    #[serde(rename = "evidence")]
    pub grade: Grade,
    /// Ascending.
    pub lines: Vec<u32>,
    /// One line that an auditor would accept.
    pub reason: String,
}
