//! The Hugging Face hub, and the cache that all its clients share.

mod api;
mod cache;
pub mod choose;
mod fetch;

use std::{env, fmt};

use anyhow::{Error, Result, ensure};
use serde::Deserialize;

pub use api::Hub;
pub use cache::{Cache, converted_folder};

/// `OWNER/NAME`, safe to put in a path or a URL.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Repository(String);

impl Repository {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Repository {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        let plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let valid = name.split_once('/').is_some_and(|(owner, name)| plain(owner) && plain(name));
        ensure!(valid, "`{name}` is no repository; write hf:OWNER/REPO or hf:OWNER/REPO:QUANT");
        Ok(Self(name))
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Files of one commit.
#[derive(Clone, Debug)]
pub struct Download {
    pub repository: Repository,
    cache: Cache,
    commit: String,
    files: Vec<RemoteFile>,
}

#[derive(Clone, Debug)]
struct RemoteFile {
    path: String,
    bytes: u64,
    /// The SHA-256 of a large file, or the Git object id of a small one.
    hash: String,
}

impl Download {
    pub fn names(&self) -> Vec<String> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    pub fn only(mut self, names: &[String]) -> Self {
        self.files.retain(|file| names.contains(&file.path));
        self
    }

    pub fn bytes_left(&self) -> u64 {
        self.files.iter().map(|file| file.bytes.saturating_sub(self.cache.held(&file.hash))).sum()
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
