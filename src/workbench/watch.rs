//! Noticing, at no cost while nothing happens, that the session or the contracts have changed.

use std::{
    collections::{BTreeSet, VecDeque},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Workbench;

/// How many folders without contracts are watched.
const NEARBY: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Call [`Workbench::refresh`].
    Session,
    /// Call [`Workbench::reload`], after a pause: an editor saves in several steps.
    Files,
}

/// Watches until it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
}

impl Workbench {
    /// Watches the session, and the folders that hold contracts or may come to. Watch again
    /// around each reload, since folders come and go.
    pub fn watch(&self, changed: impl Fn(Change) + Send + 'static) -> Result<Watch> {
        let session = dunce::canonicalize(self.store.path())?;
        let mut folders = self.folders();
        folders.extend(session.parent().map(PathBuf::from));
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else { return };
            if event.need_rescan() || event.paths.contains(&session) {
                changed(Change::Session);
            }
            if event.need_rescan() || event.paths.iter().any(|path| bears_on_corpus(path)) {
                changed(Change::Files);
            }
        })
        .context("cannot watch for changed files")?;
        // One folder at a time: a recursive watch would walk all of `node_modules`.
        for folder in folders {
            if let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive) {
                tracing::warn!("cannot watch {}: {error}", folder.display());
            }
        }
        Ok(Watch { _watcher: watcher })
    }

    fn folders(&self) -> BTreeSet<PathBuf> {
        let Some(location) = &self.location else { return BTreeSet::new() };
        let root = location.root.as_path();
        let top = if root.is_dir() { root } else { root.parent().unwrap_or(root) };
        let mut folders = BTreeSet::from([top.to_owned()]);
        for file in self.corpus.contracts().iter().map(|contract| self.corpus.file(&contract.path))
        {
            for folder in file.ancestors().skip(1).take_while(|folder| folder.starts_with(top)) {
                if !folders.insert(folder.to_owned()) {
                    break;
                }
            }
        }
        if root.is_dir() {
            add_nearby(&mut folders);
        }
        folders
    }
}

/// Adds the folders within these, the nearest first: a new one is empty when it is noticed.
fn add_nearby(folders: &mut BTreeSet<PathBuf>) {
    let most = folders.len() + NEARBY;
    let mut unread = VecDeque::from_iter(folders.iter().cloned());
    while let Some(folder) = unread.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if folders.len() >= most {
                return;
            } else if is_folder && !is_hidden && folders.insert(entry.path()) {
                unread.push_back(entry.path());
            }
        }
    }
}

/// Contracts, what labels or scopes them, and folders.
fn bears_on_corpus(path: &Path) -> bool {
    let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
    let relevant = |extension: &std::ffi::OsStr| {
        ["sol", "vy", "csv", "txt", "toml"].iter().any(|e| extension == *e)
    };
    extension.is_none_or(|extension| relevant(&extension))
}
