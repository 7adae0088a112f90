use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use super::{ClassId, Span};

/// One claim about a contract.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// `None` outside the taxonomy: such a finding is kept and reported, and only stays out of the scores.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ClassId>,
    pub title: String,
    pub place: Place,
    pub reason: String,
    /// The code that the claim quotes, as it was quoted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// What its own protocol ranks it by, from 0 to 10.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<f64>,
    /// The id of the rule that raised it, for a tool's finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// From the critics of its own protocol. Later critiques are entries of the session.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub critiques: Vec<Critique>,
}

impl Finding {
    pub fn new(
        class: Option<ClassId>,
        title: impl Into<String>,
        place: Place,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            class,
            title: title.into(),
            place,
            reason: reason.into(),
            quote: None,
            severity: None,
            rank: None,
            rule: None,
            critiques: Vec::new(),
        }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let topic = match &self.class {
            Some(class) => Topic::Class(class.clone()),
            None => {
                let words: Vec<_> = self.title.split_whitespace().collect();
                Topic::Title(words.join(" ").to_lowercase().into())
            }
        };
        Fingerprint { topic, anchor: self.place.anchor.clone() }
    }
}

/// Where a finding is, in the text that its system saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The main place first. Empty for a finding that could not be placed.
    pub lines: Vec<Span>,
    pub anchor: Anchor,
}

/// The code that a finding is about, named so that moving or reformatting it changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Anchor {
    /// `Contract.function`, if the main place is inside one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<Arc<str>>,
    /// A digest of the tokens of that function; else of the main place's; else of the whole file's.
    #[serde(deserialize_with = "super::ids::shared")]
    pub code: Arc<str>,
    /// Tells apart places that are equal in both.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub ordinal: u32,
}

fn is_zero(ordinal: &u32) -> bool {
    *ordinal == 0
}

/// What a judgement attaches to. Findings that share one within a contract are the same bug.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    pub topic: Topic,
    pub anchor: Anchor,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Class(ClassId),
    Title(Arc<str>),
}

impl Fingerprint {
    pub fn class(&self) -> Option<&ClassId> {
        match &self.topic {
            Topic::Class(class) => Some(class),
            Topic::Title(_) => None,
        }
    }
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
    EnumString,
    EnumIter,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

/// A critic's opinion of a finding. It orders the list, and never stands in for a judgement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Critique {
    /// A model's name.
    pub critic: String,
    pub criticism: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Scores>,
    /// From a critic that is asked to confirm or reject.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upheld: Option<bool>,
}

/// GPTLens's three scores, each from 0 to 10.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub correctness: f64,
    pub severity: f64,
    pub profitability: f64,
}

impl Scores {
    /// GPTLens's ranking.
    pub fn overall(self) -> f64 {
        0.5 * self.correctness + 0.25 * self.severity + 0.25 * self.profitability
    }

    /// The mean over the critiques that have scores.
    pub fn mean<'a>(critiques: impl IntoIterator<Item = &'a Critique>) -> Option<Self> {
        let all: Vec<Self> = critiques.into_iter().filter_map(|c| c.scores).collect();
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        (!all.is_empty()).then(|| Self {
            correctness: mean(|s| s.correctness),
            severity: mean(|s| s.severity),
            profitability: mean(|s| s.profitability),
        })
    }
}
