//! From a model's name to something that can be asked.

use std::{path::PathBuf, sync::Arc};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Engine, Footprint, local::Local, remote::Remote};
use crate::{
    host::settings::Settings,
    models::{self, Memory, Spec},
};

#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// The solscope binary that serves as a worker, where that is not the running program.
    pub program: Option<PathBuf>,
    pub trial: Trial,
}

/// Switches for measuring a local engine. The product leaves them all off.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// No batching across requests. Prefixes are still kept.
    pub one_at_a_time: bool,
    pub no_drafts: bool,
    /// Every free-form answer runs to its token limit, so that contenders do equal work.
    pub full_length: bool,
}

/// Opens a served model, or loads a local one; it never downloads.
/// Dropping the last reference ends a local model's worker and frees all its memory.
pub async fn open(
    name: &str,
    settings: &Settings,
    options: &OpenOptions,
) -> Result<Arc<dyn Engine>> {
    let spec = Spec::parse(name, settings)?;
    Ok(match spec.endpoint() {
        Some(endpoint) => Arc::new(Remote::new(&spec.name, endpoint)?),
        None => Arc::new(Local::open(spec, settings, options).await?),
    })
}

/// The bytes that a model takes while it works on contracts of a usual size. A served one takes none.
pub fn estimate(name: &str, settings: &Settings) -> Result<u64> {
    let spec = Spec::parse(name, settings)?;
    if spec.endpoint().is_some() {
        return Ok(0);
    }
    Ok(Footprint::of(&models::require(&spec)?.header).usual())
}

/// The bytes that a model could take now.
pub fn free_memory() -> u64 {
    Memory::now().free
}
