//! Lists the contract files under a folder.

use std::{
    collections::VecDeque,
    fs::{self, DirEntry},
    path::Path,
};

use anyhow::{Result, bail};

use super::source::is_contract;
use crate::domain::ContractPath;

/// Well above any project, and low enough that a home folder is given up on within seconds.
const LIMITS: Limits = Limits { folders: 20_000, entries: MOST_FILES };
pub const MOST_FILES: usize = 300_000;

#[derive(Clone, Copy)]
struct Limits {
    folders: usize,
    entries: usize,
}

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
    walk_within(LIMITS, base, is_dependency)
}

fn walk_within(limits: Limits, base: &Path, is_dependency: impl Fn(&str) -> bool) -> Result<Found> {
    let mut problems = Vec::new();
    let mut installed = Vec::new();
    let mut own = Walk::new(limits, base, vec![String::new()]);
    let finished = own.run(&mut problems, |folder| {
        let set_aside = is_dependency(folder);
        installed.extend(set_aside.then(|| folder.to_owned()));
        !set_aside
    });
    if !finished {
        let Limits { folders, entries } = limits;
        let too_many = format!(
            "{} holds more than the limit of {folders} folders or {entries} files; \
             open the project's own folder",
            base.display()
        );
        if !own.files.is_empty() {
            bail!(too_many);
        }
        return Ok(Found { problems: vec![too_many], ..Found::default() });
    }
    // Dependencies are only counted, so neither their number nor their faults stop anything.
    let mut dependencies = Walk::new(limits, base, installed);
    dependencies.run(&mut Vec::new(), |_| true);
    problems.sort();
    Ok(Found { own: own.files, dependencies: dependencies.files, problems })
}

struct Walk<'a> {
    limits: Limits,
    base: &'a Path,
    waiting: VecDeque<String>,
    files: Vec<ContractPath>,
}

impl<'a> Walk<'a> {
    fn new(limits: Limits, base: &'a Path, folders: Vec<String>) -> Self {
        Self { limits, base, waiting: folders.into(), files: Vec::new() }
    }

    /// Whether it came to the end within the limits.
    fn run(&mut self, problems: &mut Vec<String>, mut enter: impl FnMut(&str) -> bool) -> bool {
        let (mut folders, mut entries) = (0, 0);
        while let Some(folder) = self.waiting.pop_front() {
            folders += 1;
            if folders > self.limits.folders {
                return false;
            }
            let path = self.base.join(&folder);
            let listed = fs::read_dir(&path).inspect_err(|error| {
                problems.push(format!("cannot list {}: {error}", path.display()));
            });
            for entry in listed.into_iter().flatten().flatten() {
                entries += 1;
                if entries > self.limits.entries {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_past_a_limit_is_refused_unless_it_shows_no_contract() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir_all(home.path().join("a/b/c/d")).unwrap();
        let within = |folders, entries, installed: &str| {
            walk_within(Limits { folders, entries }, home.path(), |folder| folder == installed)
        };
        assert!(within(4, 9, "").unwrap().problems[0].contains("the limit of 4 folders"));
        fs::write(home.path().join("A.sol"), "").unwrap();
        assert!(within(4, 9, "").is_err() && within(9, 4, "").is_err());
        assert_eq!(within(5, 5, "").unwrap().own.len(), 1);
        assert_eq!(within(2, 2, "a").unwrap().own.len(), 1);
    }
}
