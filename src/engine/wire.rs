//! What solscope and its worker say to each other: one JSON value a line, first a [`Load`].

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Event, Footprint, Request, Trial};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RequestId(pub u64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Load {
    pub file: PathBuf,
    pub lora: Option<PathBuf>,
    pub footprint: Footprint,
    /// Jinja source to use in place of the model's own.
    pub template: Option<String>,
    pub context: Option<u32>,
    pub gpu_layers: Option<u32>,
    pub threads: usize,
    pub trial: Trial,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Order {
    Start(RequestId, Request),
    Cancel(RequestId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Report {
    Ready {
        context: u32,
        width: usize,
    },
    Event(RequestId, Event),
    /// The worker's last word.
    Failed(String),
}
