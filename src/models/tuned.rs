//! The models that `tune` has made, each a folder in the user's data.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    domain::ContentHash,
    host::{files, folders},
};

const RECORD: &str = "model.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuned {
    /// A model name: what the adapter is laid over, or the endpoint that was tuned.
    pub base: String,
    /// What an endpoint calls the result. A local model has an adapter in its folder instead.
    pub served_as: Option<String>,
    pub trained_on: Vec<ContentHash>,
}

impl Tuned {
    pub fn is_name(name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    }

    pub fn folder(name: &str) -> Result<PathBuf> {
        ensure!(
            Self::is_name(name),
            "`{name}` is no name for a model; use letters, digits and -_."
        );
        Ok(folders::data()?.join("models").join(name))
    }

    pub fn adapter(name: &str) -> Result<PathBuf> {
        Ok(Self::folder(name)?.join("adapter.gguf"))
    }

    pub fn read(name: &str) -> Result<Option<Self>> {
        let path = Self::folder(name).ok().map(|folder| folder.join(RECORD));
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        serde_json::from_str(&files::read_text(&path, 256 * files::MIB)?)
            .with_context(|| format!("{} is damaged", path.display()))
    }

    /// From here on, `name` is a model.
    pub fn save(&self, name: &str) -> Result<()> {
        let path = Self::folder(name)?.join(RECORD);
        files::write(&path, |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }

    pub fn names() -> Vec<String> {
        let folders =
            folders::data().into_iter().flat_map(|data| fs::read_dir(data.join("models")));
        let mut names: Vec<String> = (folders.flatten().flatten())
            .filter(|folder| folder.path().join(RECORD).is_file())
            .filter_map(|folder| folder.file_name().into_string().ok())
            .collect();
        names.sort();
        names
    }
}
