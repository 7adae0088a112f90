//! Writes files whose names came over the network into one folder, and nowhere else.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::is_contract;

const LONGEST_NAME: usize = 120;
const DEEPEST: usize = 16;

/// A folder that appears whole or not at all.
pub struct Draft {
    draft: TempDir,
    folder: PathBuf,
    /// In lower case, for file systems that ignore it.
    taken: HashSet<String>,
}

impl Draft {
    pub fn of(folder: &Path) -> Result<Self> {
        let parent = folder.parent().unwrap_or(folder);
        let draft = fs::create_dir_all(parent).and_then(|()| TempDir::new_in(parent));
        let draft = draft.with_context(|| format!("cannot write in {}", parent.display()))?;
        Ok(Self { draft, folder: folder.into(), taken: HashSet::new() })
    }

    /// Writes a source under a path as near to `name` as is safe, and gives that path.
    pub fn add_source(&mut self, name: &str, content: &[u8]) -> Result<String> {
        let (folders, file) = safe_path(name);
        let mut path = format!("{folders}{file}");
        let mut number = self.taken.len();
        while !self.taken.insert(path.to_lowercase()) {
            number += 1;
            path = format!("{folders}{number}-{file}");
        }
        self.add(&path, content).map(|()| path)
    }

    /// `path` is solscope's own choice.
    pub fn add(&self, path: &str, content: &[u8]) -> Result<()> {
        let file = self.draft.path().join(path);
        fs::create_dir_all(file.parent().unwrap_or(&file))
            .and_then(|()| fs::write(&file, content))
            .with_context(|| format!("cannot write {}", self.folder.join(path).display()))
    }

    pub fn finish(self) -> Result<PathBuf> {
        match fs::rename(self.draft.path(), &self.folder) {
            // Another process may have finished first.
            Err(error) if !self.folder.is_dir() => {
                Err(error).with_context(|| format!("cannot write {}", self.folder.display()))
            }
            _ => Ok(self.folder),
        }
    }
}

/// The folders, each with its slash, and the file. Only a source has a source's extension, so no
/// file can be configuration, or stand where a folder must. None is hidden.
fn safe_path(name: &str) -> (String, String) {
    let parts = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
    let mut parts: Vec<_> = parts.map(safe_name).collect();
    let is_source = |name: &str| is_contract(name.as_ref()) || name.ends_with(".vyi");
    let file = parts.pop().unwrap_or_else(|| "Contract".into());
    let file = if is_source(&file) { file } else { file + ".sol" };
    let is_file = |name: &str| {
        is_source(name) || [".toml", ".txt", ".json", ".csv"].iter().any(|end| name.ends_with(end))
    };
    let folder =
        |name: &String| format!("{name}{}/", if is_file(&name.to_lowercase()) { "_" } else { "" });
    (parts[parts.len().saturating_sub(DEEPEST)..].iter().map(folder).collect(), file)
}

fn safe_name(part: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "._-@+ ()".contains(c);
    let part = &part[part.ceil_char_boundary(part.len().saturating_sub(LONGEST_NAME))..];
    let name: String = part.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    // Windows drops dots and spaces from the end of a name, which would make `..` of `.. `.
    match name.trim_end_matches(['.', ' ']) {
        "" => "_".into(),
        name if name.starts_with('.') => format!("_{name}"),
        name => name.into(),
    }
}
