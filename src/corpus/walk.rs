//! Lists the contract files under a folder.

use std::{
    collections::VecDeque,
    fs::{self, DirEntry},
    path::Path,
};

use anyhow::{Result, bail};

use super::source::is_contract;
use crate::domain::ContractPath;

const MOST_FOLDERS: usize = 20_000;
const MOST_ENTRIES: usize = 300_000;

#[derive(Default)]
pub struct Found {
    pub own: Vec<ContractPath>,
    pub dependencies: Vec<ContractPath>,
    pub problems: Vec<String>,
}

/// Skips what is hidden, and follows no link to a folder, so it cannot loop.
///
/// `is_dependency` is asked of folders, by their path within `base`.
pub fn walk(base: &Path, is_dependency: impl Fn(&str) -> bool) -> Result<Found> {
    let mut problems = Vec::new();
    let mut installed = Vec::new();
    let mut own = Walk::new(base, vec![String::new()]);
    let finished = own.run(&mut problems, |folder| {
        let set_aside = is_dependency(folder);
        installed.extend(set_aside.then(|| folder.to_owned()));
        !set_aside
    });
    if !finished {
        let too_many = format!(
            "{} holds more than the limit of {MOST_FOLDERS} folders or {MOST_ENTRIES} files; \
             open the project's own folder",
            base.display()
        );
        if !own.files.is_empty() {
            bail!(too_many);
        }
        return Ok(Found { problems: vec![too_many], ..Found::default() });
    }
    // Dependencies are only counted, so neither their number nor their faults stop anything.
    let mut dependencies = Walk::new(base, installed);
    dependencies.run(&mut Vec::new(), |_| true);
    problems.sort();
    Ok(Found { own: own.files, dependencies: dependencies.files, problems })
}

struct Walk<'a> {
    base: &'a Path,
    waiting: VecDeque<String>,
    files: Vec<ContractPath>,
}

impl<'a> Walk<'a> {
    fn new(base: &'a Path, folders: Vec<String>) -> Self {
        Self { base, waiting: folders.into(), files: Vec::new() }
    }

    /// Whether it came to the end within the limits.
    fn run(&mut self, problems: &mut Vec<String>, mut enter: impl FnMut(&str) -> bool) -> bool {
        let (mut folders, mut entries) = (0, 0);
        while let Some(folder) = self.waiting.pop_front() {
            folders += 1;
            let path = self.base.join(&folder);
            let listed = fs::read_dir(&path).inspect_err(|error| {
                problems.push(format!("cannot list {}: {error}", path.display()));
            });
            for entry in listed.into_iter().flatten().flatten() {
                entries += 1;
                if folders > MOST_FOLDERS || entries > MOST_ENTRIES {
                    return false;
                }
                problems.extend(self.visit(&folder, &entry, &mut enter).err());
            }
        }
        true
    }

    fn visit(
        &mut self,
        folder: &str,
        entry: &DirEntry,
        enter: &mut impl FnMut(&str) -> bool,
    ) -> Result<(), String> {
        let name = entry.file_name();
        let Ok(kind) = entry.file_type() else { return Ok(()) };
        let matters = !kind.is_file() || is_contract(name.as_ref());
        if !matters || name.as_encoded_bytes().starts_with(b".") {
            return Ok(());
        }
        let left_out = |why: &str| format!("{} was left out: {why}", entry.path().display());
        let name = name.to_str().ok_or_else(|| left_out("its name is not Unicode"))?;
        let path = if folder.is_empty() { name.into() } else { format!("{folder}/{name}") };
        if kind.is_dir() {
            self.waiting.extend(enter(&path).then_some(path));
        } else if kind.is_file() || self.links_to_contract(&entry.path()).map_err(left_out)? {
            self.files.push(path.into());
        }
        Ok(())
    }

    /// An error where the user would miss what the link leads to.
    fn links_to_contract(&self, link: &Path) -> Result<bool, &'static str> {
        let target = dunce::canonicalize(link).ok();
        let inside = target.as_ref().is_some_and(|target| target.starts_with(self.base));
        match target {
            Some(target) if target.is_dir() && !inside => Err("it is a link out of the project"),
            Some(target) if target.is_dir() => Ok(false),
            _ if !is_contract(link) => Ok(false),
            None => Err("it is a link to nothing"),
            Some(_) if !inside => Err("it is a link out of the project"),
            Some(target) if target.is_file() && is_contract(&target) => Ok(true),
            Some(_) => Err("it is not a contract file"),
        }
    }
}
