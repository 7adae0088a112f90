use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{
    ClassId, ContentHash, ContractPath, Ending, Finding, Fingerprint, Scores, Step, SystemId,
};

/// A system's 0 or 1 per class. A class that is absent has no verdict.
pub type Verdicts = BTreeMap<ClassId, bool>;

/// One system, one contract, one run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AttemptKey {
    pub system: SystemId,
    pub contract: ContractPath,
    /// From 1.
    pub run: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub key: AttemptKey,
    /// The code that it saw.
    pub content: ContentHash,
    /// Names the parents and interfaces from other files that it was sent, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<ContentHash>,
    pub ending: Ending,
    /// One sentence on why it was not answered.
    pub problem: Option<String>,
    pub reader: Reader,
    pub verdicts: Verdicts,
    pub steps: Vec<Step>,
    pub findings: Vec<Finding>,
}

/// Where an attempt's verdicts came from.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reader {
    /// An import stated them.
    Given,
    /// Read from an analyzer model's answer.
    Analyzer,
    /// Read from the prose by the built-in reader.
    #[strum(to_string = "built-in")]
    BuiltIn,
    /// They follow from a structured answer or a tool's findings.
    Structured,
}

/// What scoring needs of an attempt. A session keeps all of these in memory, and the texts on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AttemptSummary {
    pub key: AttemptKey,
    pub content: ContentHash,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<ContentHash>,
    pub ending: Ending,
    pub reader: Reader,
    pub verdicts: Verdicts,
    /// Names the detection step's text, which analyses of the same prose share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prose: Option<ContentHash>,
    /// One for each finding, in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
}

/// What scoring needs of a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub fingerprint: Fingerprint,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank: Option<f64>,
    /// The mean over its own protocol's critics.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scores: Option<Scores>,
}

impl Attempt {
    pub fn step(&self, name: &str) -> Option<&Step> {
        self.steps.iter().find(|step| step.name == name)
    }

    /// The system's own account of the contract.
    pub fn prose(&self) -> Option<&str> {
        self.step(Step::DETECTION).map(|step| step.text.as_str())
    }

    pub fn summary(&self) -> AttemptSummary {
        let claim = |finding: &Finding| Claim {
            fingerprint: finding.fingerprint(),
            rank: finding.rank,
            scores: Scores::mean(&finding.critiques),
        };
        AttemptSummary {
            key: self.key.clone(),
            content: self.content.clone(),
            context: self.context.clone(),
            ending: self.ending,
            reader: self.reader,
            verdicts: self.verdicts.clone(),
            prose: self.prose().map(ContentHash::of),
            claims: self.findings.iter().map(claim).collect(),
        }
    }
}
