//! What `foundry.toml` and `remappings.txt` say of a project.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::Deserialize;

use super::source::tidy;
use crate::host::files::{self, MIB};

#[derive(Clone, Debug)]
pub struct Foundry {
    /// The folders that hold dependencies.
    pub libs: Vec<String>,
    /// The folders that hold tests and scripts.
    pub tooling: Vec<String>,
    remappings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    profile: BTreeMap<String, Profile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Profile {
    src: Option<String>,
    test: Option<String>,
    script: Option<String>,
    libs: Option<Vec<String>>,
    remappings: Vec<String>,
}

impl Default for Foundry {
    fn default() -> Self {
        Profile::default().into()
    }
}

impl From<Profile> for Foundry {
    fn from(profile: Profile) -> Self {
        let libs = profile.libs.unwrap_or_else(|| vec!["lib".into(), "dependencies".into()]);
        // Some projects keep their tests beside their sources.
        let sources = tidy(profile.src.as_deref().unwrap_or("src"));
        let apart = |folder: &String| !Path::new(&sources).starts_with(folder);
        let folders = |named: Vec<String>| named.iter().map(|f| tidy(f)).filter(apart).collect();
        Self {
            libs: folders(libs),
            tooling: folders(profile.test.into_iter().chain(profile.script).collect()),
            remappings: profile.remappings,
        }
    }
}

impl Foundry {
    /// The default profile, if `folder` is a Foundry project.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join("foundry.toml");
        let config: Option<Config> = if file.is_file() { files::read_toml(&file)? } else { None };
        Ok(config.map(|mut config| config.profile.remove("default").unwrap_or_default().into()))
    }
}

/// `context:prefix=target`, as the compiler takes it.
#[derive(Clone, Debug)]
pub struct Remapping {
    pub context: String,
    pub prefix: String,
    pub target: String,
}

impl Remapping {
    fn parse(line: &str) -> Option<Self> {
        let (name, target) = line.split_once('=')?;
        let (context, prefix) = name.split_once(':').unwrap_or(("", name));
        let [context, prefix, target] = [context, prefix, target].map(|s| s.trim().to_owned());
        (!prefix.is_empty()).then_some(Self { context, prefix, target })
    }

    /// What `import` becomes in the file `from`.
    pub fn apply(&self, from: &str, import: &str) -> Option<String> {
        let rest = import.strip_prefix(&self.prefix).filter(|_| from.starts_with(&self.context))?;
        // Foundry supplies a missing slash.
        let slash = if self.prefix.ends_with('/') { "/" } else { "" };
        Some(format!("{}{slash}{rest}", self.target))
    }
}

/// The remappings that `folder` states, the most specific first.
pub fn remappings(folder: &Path, foundry: &Foundry) -> Result<Vec<Remapping>> {
    let file = folder.join("remappings.txt");
    let text = file.is_file().then(|| files::read_text(&file, MIB)).transpose()?;
    let lines = text.iter().flat_map(|text| text.split(['\r', '\n']));
    let lines = lines.chain(foundry.remappings.iter().map(String::as_str));
    let mut all: Vec<_> = lines.filter_map(Remapping::parse).collect();
    all.sort_by_key(|it| std::cmp::Reverse((it.context.len(), it.prefix.len())));
    Ok(all)
}
