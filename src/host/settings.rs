//! The user's `settings.toml`. It is read from their config folder and nowhere else,
//! so nothing inside an audited project can name an endpoint.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{files, folders};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub rater: Option<String>,
    /// The model that the workbench starts with.
    pub model: Option<String>,
    pub theme: Option<String>,
    /// For local models. `SOLSCOPE_THREADS` outranks it; the default is one for each physical core.
    pub threads: Option<u16>,
    /// Served models, by the name that `--model` takes.
    pub endpoints: BTreeMap<String, Endpoint>,
    /// Overrides for local models, by name.
    pub models: BTreeMap<String, ModelSettings>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// Servers that all hold the model.
    pub urls: Vec<String>,
    /// What the server calls the model, where that is not the endpoint's name.
    pub model: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// Requests in flight at each URL.
    pub concurrency: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// A Jinja file to use in place of the model's own chat template.
    pub template: Option<PathBuf>,
    /// The most tokens that a prompt and its answer may have.
    pub context: Option<u32>,
    pub gpu_layers: Option<u32>,
}

impl Settings {
    pub fn path() -> Result<PathBuf> {
        Ok(folders::config()?.join("settings.toml"))
    }

    pub fn load() -> Result<Self> {
        let path = Self::path()?;
        let mut settings: Self = files::read_toml(&path)?.unwrap_or_default();
        let folder = path.parent().unwrap_or(Path::new(""));
        for model in settings.models.values_mut() {
            model.template = model.template.take().map(|file| folder.join(file));
        }
        if let Ok(threads) = std::env::var("SOLSCOPE_THREADS") {
            let threads = threads.parse().ok().filter(|&n| n > 0);
            settings.threads = Some(threads.context("SOLSCOPE_THREADS is not a number above 0")?);
        }
        Ok(settings)
    }
}
