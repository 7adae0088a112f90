//! Where solscope keeps things. `SOLSCOPE_HOME` puts them all under one folder.

use std::{
    fs::DirBuilder,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use directories::ProjectDirs;

/// Settings, and the user's own prompts, themes and keys.
pub fn config() -> Result<PathBuf> {
    folder("config", |dirs| dirs.config_dir().into())
}

/// Sessions, datasets and tuned models: what cannot be made again for free.
pub fn data() -> Result<PathBuf> {
    folder("data", |dirs| dirs.data_local_dir().into())
}

/// What can be deleted.
pub fn cache() -> Result<PathBuf> {
    folder("cache", |dirs| dirs.cache_dir().into())
}

fn folder(name: &str, standard: fn(&ProjectDirs) -> PathBuf) -> Result<PathBuf> {
    match std::env::var_os("SOLSCOPE_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Ok(PathBuf::from(home).join(name)),
        None => ProjectDirs::from("", "", "solscope")
            .map(|dirs| standard(&dirs))
            .context("there is no home folder; set SOLSCOPE_HOME"),
    }
}

/// Makes a folder that only its owner can enter, for what holds clients' code.
pub fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
