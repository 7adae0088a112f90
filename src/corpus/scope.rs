//! Which of a project's contracts are under audit.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobSet};

use super::{foundry::Foundry, source::tidy};
use crate::{
    domain::ContractPath,
    host::files::{self, MIB},
};

// Globs over contracts' paths. A folder stands for all that it holds, and a glob with no `/`
// matches at any depth. (A doc comment here would become the help of every command that takes it.)
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct Scope {
    /// Only the files that match this glob, even if they are tests or dependencies
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    pub include: Vec<String>,
    /// Leave out the files that match this glob
    #[arg(long, value_name = "GLOB", value_parser = glob)]
    pub exclude: Vec<String>,
    /// The only contracts to read into memory. The rest keep their labels.
    #[arg(skip)]
    pub only: Option<BTreeSet<ContractPath>>,
}

fn glob(text: &str) -> Result<String, String> {
    let written = [text.to_owned()];
    Globs::new(&written).map(|_| text.into()).map_err(|error| error.root_cause().to_string())
}

impl Scope {
    /// This scope over that of the project's `scope.txt`: a line for each glob, `!` to exclude.
    pub(super) fn over_file(&self, base: &Path) -> Result<Self> {
        let mut scope = self.clone();
        let file = base.join("scope.txt");
        if !file.is_file() {
            return Ok(scope);
        }
        let text = files::read_text(&file, MIB)?;
        for line in text.split(['\r', '\n']).map(str::trim) {
            match line.strip_prefix('!') {
                _ if line.is_empty() || line.starts_with('#') => {}
                _ if !self.include.is_empty() => {}
                Some(glob) => scope.exclude.push(glob.into()),
                None => scope.include.push(line.into()),
            }
        }
        Ok(scope)
    }
}

pub struct Globs<'a> {
    written: &'a [String],
    /// Two for each that is written: itself, and all that it holds.
    set: GlobSet,
}

impl<'a> Globs<'a> {
    pub fn new(written: &'a [String]) -> Result<Self> {
        let mut set = GlobSet::builder();
        for glob in written {
            let anywhere = !glob.trim().trim_end_matches(['/', '\\']).contains(['/', '\\']);
            let path = match tidy(glob) {
                path if path.is_empty() => "**".into(),
                path if anywhere => format!("**/{path}"),
                path => path,
            };
            for pattern in [path.clone(), format!("{path}/**")] {
                let built = GlobBuilder::new(&pattern).literal_separator(true).build();
                set.add(built.with_context(|| format!("the scope's `{glob}` is not a glob"))?);
            }
        }
        Ok(Self { written, set: set.build()? })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// The globs that match none of `paths`.
    pub fn idle<'p>(&self, paths: impl Iterator<Item = &'p ContractPath>) -> Vec<&'a str> {
        let mut used = vec![false; self.written.len()];
        for at in paths.flat_map(|path| self.set.matches(path.as_str())) {
            used[at / 2] = true;
        }
        let idle = self.written.iter().zip(used).filter(|(_, used)| !used);
        idle.map(|(glob, _)| glob.as_str()).collect()
    }
}

/// What is out of scope unless the user says otherwise.
pub struct Defaults<'a> {
    pub base: &'a Path,
    pub foundry: Option<Foundry>,
}

impl Defaults<'_> {
    pub fn is_dependency(&self, folder: &str) -> bool {
        let (parent, name) = folder.rsplit_once('/').unwrap_or(("", folder));
        let has = |folder: &str, file: &str| self.base.join(folder).join(file).exists();
        match &self.foundry {
            _ if name == "node_modules" => true,
            Some(foundry) if foundry.libs.iter().any(|lib| lib == folder) => true,
            // A Foundry project further down.
            _ if name == "lib" && !parent.is_empty() => has(parent, "foundry.toml"),
            // Elsewhere `lib/` may as well hold the project's own libraries.
            _ if parent == "lib" => {
                [".git", "foundry.toml", "package.json"].iter().any(|file| has(folder, file))
            }
            _ => false,
        }
    }

    pub fn is_test_or_script(&self, path: &str) -> bool {
        let folders = path.rsplit_once('/').map_or_default(|(folders, _)| folders);
        let under =
            |folder: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        path.ends_with(".t.sol")
            || path.ends_with(".s.sol")
            || folders.split('/').any(|folder| matches!(folder, "test" | "tests"))
            || ["script", "scripts"].into_iter().any(under)
            || self.foundry.iter().flat_map(|foundry| &foundry.tooling).any(|folder| under(folder))
    }
}
