//! What a path belongs to.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use strum::Display;

use super::{dataset, source::is_contract};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Layout {
    /// One contract, in no project.
    #[strum(to_string = "file")]
    File,
    #[strum(to_string = "folder")]
    Plain,
    Foundry,
    Hardhat,
    SmartBugs,
    ScrawlD,
    /// `contracts/` and `labels.csv`.
    #[strum(to_string = "labelled dataset")]
    Labelled,
}

/// All of its paths are absolute, and go through no link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The project's or the dataset's folder, or a file that stands alone. It names the session.
    pub root: PathBuf,
    pub layout: Layout,
    /// The taxonomy that a dataset is labelled in.
    pub taxonomy: Option<String>,
    /// The folder that contracts' paths start from.
    pub base: PathBuf,
    /// The path that was given: `root`, or something in it.
    pub given: PathBuf,
}

impl Location {
    pub(super) fn plain(folder: &Path) -> Self {
        Self {
            root: folder.into(),
            layout: Layout::Plain,
            taxonomy: None,
            base: folder.into(),
            given: folder.into(),
        }
    }
}

/// Finds the project or dataset around `path`, without listing or reading any contract.
pub fn locate(path: &Path) -> Result<Location> {
    let given =
        dunce::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(
        given.is_dir() || (given.is_file() && is_contract(&given)),
        "{} is neither a folder nor a .sol or .vy file",
        path.display()
    );
    for folder in given.ancestors().filter(|folder| folder.is_dir()) {
        // An installed package is not part of the project that installed it.
        if folder.ends_with("node_modules") {
            break;
        }
        if let Some(location) = rooted_at(folder, &given)? {
            return Ok(location);
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(match given.parent().filter(|_| given.is_file()) {
        Some(folder) => {
            Location { layout: Layout::File, base: folder.into(), ..Location::plain(&given) }
        }
        None => Location::plain(&given),
    })
}

fn rooted_at(root: &Path, given: &Path) -> Result<Option<Location>> {
    let location = Location { given: given.into(), ..Location::plain(root) };
    if let Some((layout, base)) = dataset::layout(root)
        && (given == root || given.starts_with(&base))
    {
        let base = match dunce::canonicalize(&base) {
            Ok(target) => inside(root, &base, target)?,
            Err(_) => base,
        };
        let taxonomy = dataset::taxonomy(root, layout);
        return Ok(Some(Location { layout, taxonomy, base, ..location }));
    }
    Ok(project_layout(root).map(|layout| Location { layout, ..location }))
}

fn inside(root: &Path, link: &Path, target: PathBuf) -> Result<PathBuf> {
    ensure!(
        target.starts_with(root),
        "{} is a link out of the dataset; open {} itself, with --labels",
        link.display(),
        target.display()
    );
    Ok(target)
}

fn project_layout(folder: &Path) -> Option<Layout> {
    let has = |file: &str| folder.join(file).is_file();
    if has("foundry.toml") {
        return Some(Layout::Foundry);
    }
    let scripts = ["js", "ts", "cjs", "mjs", "cts", "mts"];
    scripts.iter().any(|kind| has(&format!("hardhat.config.{kind}"))).then_some(Layout::Hardhat)
}
