//! The layout and variables of `huggingface_hub`'s cache.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{Repository, variable};
use crate::host::files;

/// One repository's part of the cache.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    locks: PathBuf,
}

impl Cache {
    pub fn of(repository: &Repository) -> Result<Self> {
        let name = format!("models--{}", repository.as_str().replace('/', "--"));
        let root = root()?;
        Ok(Self { folder: root.join(&name), locks: root.join(".locks").join(name) })
    }

    pub fn repositories() -> Vec<Repository> {
        let mut names: Vec<String> =
            (root().into_iter().flat_map(fs::read_dir).flatten().flatten())
                .filter_map(|folder| folder.file_name().into_string().ok())
                .filter_map(|name| Some(name.strip_prefix("models--")?.replacen("--", "/", 1)))
                .collect();
        names.sort();
        names.into_iter().filter_map(|name| name.try_into().ok()).collect()
    }

    /// That of `main` first. Another client may have moved `main` on and fetched only a README.
    pub fn snapshots(&self) -> Vec<PathBuf> {
        let main = fs::read_to_string(self.folder.join("refs/main")).unwrap_or_default();
        let all = fs::read_dir(self.folder.join("snapshots")).into_iter().flatten().flatten();
        let mut all: Vec<PathBuf> = all.map(|entry| entry.path()).collect();
        all.sort_by_key(|snapshot| (!snapshot.ends_with(main.trim()), snapshot.clone()));
        all
    }

    pub(super) fn snapshot(&self, commit: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit)
    }

    pub(super) fn blob(&self, hash: &str) -> PathBuf {
        self.folder.join("blobs").join(hash)
    }

    pub(super) fn partial(&self, hash: &str) -> PathBuf {
        self.blob(hash).with_extension("incomplete")
    }

    /// How many bytes of a file are here.
    pub(super) fn held(&self, hash: &str) -> u64 {
        let file = fs::metadata(self.blob(hash)).or_else(|_| fs::metadata(self.partial(hash)));
        file.map_or(0, |file| file.len())
    }

    /// The file that clients lock while they download a blob.
    pub(super) fn lock_file(&self, hash: &str) -> io::Result<fs::File> {
        fs::create_dir_all(&self.locks)?;
        fs::create_dir_all(self.folder.join("blobs"))?;
        fs::File::options().create(true).append(true).open(self.locks.join(format!("{hash}.lock")))
    }

    /// Makes a whole blob appear in a snapshot under its name.
    pub(super) fn link(&self, commit: &str, path: &str, hash: &str) -> io::Result<()> {
        let link = self.snapshot(commit).join(path);
        if link.exists() {
            return Ok(());
        }
        fs::create_dir_all(link.parent().unwrap_or(Path::new("")))?;
        cfg_select! {
            unix => {
                let up = "../".repeat(2 + path.matches('/').count());
                std::os::unix::fs::symlink(format!("{up}blobs/{hash}"), link)
            }
            _ => fs::hard_link(self.blob(hash), link),
        }
    }

    pub(super) fn set_main(&self, commit: &str) -> Result<()> {
        files::write_text(&self.folder.join("refs/main"), commit)
    }
}

/// The hub's place for what a library makes of a download.
pub fn converted_folder() -> Result<PathBuf> {
    let assets = folder("HF_ASSETS_CACHE").map_or_else(|| home().map(|it| it.join("assets")), Ok);
    Ok(assets?.join("solscope/converted"))
}

pub(super) fn token() -> Option<String> {
    let stored = || {
        let path = folder("HF_TOKEN_PATH").or_else(|| Some(home().ok()?.join("token")))?;
        fs::read_to_string(path).ok()
    };
    let token = variable("HF_TOKEN").or_else(stored)?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

fn root() -> Result<PathBuf> {
    let named = folder("HF_HUB_CACHE").or_else(|| folder("HUGGINGFACE_HUB_CACHE"));
    named.map_or_else(|| Ok(home()?.join("hub")), Ok)
}

/// `~/.cache` on every system, as the Python client has it.
fn home() -> Result<PathBuf> {
    let cache = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    (folder("HF_HOME").or_else(|| Some(cache()?.join("huggingface"))))
        .context("there is no home folder; set HF_HOME")
}

fn folder(name: &str) -> Option<PathBuf> {
    let path = variable(name)?;
    match path.strip_prefix("~/") {
        Some(rest) => Some(env::home_dir()?.join(rest)),
        None => Some(path.into()),
    }
}
