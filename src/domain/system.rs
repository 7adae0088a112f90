use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{SystemId, digest};

/// What gets a row of scores: a model under a protocol, or an imported tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct System {
    /// `MODEL/PROTOCOL` for a run; for an import, what the file calls it.
    pub name: String,
    pub kind: SystemKind,
    /// The model's or the tool's name. Never holds a key.
    pub model: String,
    pub protocol: Option<String>,
    pub taxonomy: String,
    /// A digest of all else that decides the answers: prompts, settings, weights, helper models.
    pub prompt_hash: Option<String>,
    /// The protocol's settings and helper models, for people to read.
    pub settings: BTreeMap<String, String>,
    /// The system whose stored prose this one only analyses.
    pub prose_of: Option<SystemId>,
    pub card: Option<ModelCard>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SystemKind {
    #[default]
    Model,
    Tool,
}

/// What a model's file says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelCard {
    /// As GGUF names it, such as `gemma3`.
    pub architecture: String,
    /// Such as `dense`, `MoE`, `recurrent` or `state space`.
    pub family: String,
    pub parameters: u64,
    pub quantisation: String,
    pub bytes: u64,
}

impl System {
    /// Made of the keys that a transcript carries, so that export and import keep it.
    pub fn id(&self) -> SystemId {
        let id = digest([
            self.name.as_str(),
            &self.model,
            self.protocol.as_deref().unwrap_or_default(),
            &self.taxonomy,
            self.prompt_hash.as_deref().unwrap_or_default(),
        ]);
        id[..16].into()
    }
}
