//! Files that are built into the program, each of which a user's file of the same name replaces.

use std::{collections::BTreeSet, fs, path::PathBuf};

use anyhow::{Result, anyhow, ensure};
use include_dir::{Dir, include_dir};
use serde::de::DeserializeOwned;

use super::{files, folders};
use crate::domain::{Taxonomy, WrongCall, text};

static PROMPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");
static THEMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

/// A built-in folder, under the user's.
#[derive(Clone, Debug)]
pub struct Presets {
    name: &'static str,
    built_in: &'static Dir<'static>,
    own: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Preset {
    /// What an error calls the file.
    pub origin: String,
    pub text: String,
}

impl Preset {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        files::parse_toml(&self.origin, &self.text)
    }

    /// `file:line`, for a byte of it.
    pub fn place(&self, at: usize) -> String {
        format!("{}:{}", self.origin, text::line_at(&self.text, at))
    }
}

impl Presets {
    pub fn prompts() -> Self {
        Self::new("prompts", &PROMPTS)
    }

    pub fn themes() -> Self {
        Self::new("themes", &THEMES)
    }

    fn new(name: &'static str, built_in: &'static Dir) -> Self {
        let own = folders::config().ok().map(|config| config.join(name));
        Self { name, built_in, own }
    }

    /// The same built-in files under another folder, or under none.
    pub fn under(self, own: Option<PathBuf>) -> Self {
        Self { own, ..self }
    }

    pub fn read(&self, file: &str) -> Result<Option<Preset>> {
        let own = self.own.as_ref().map(|own| own.join(file));
        match own.filter(|path| path.is_file()) {
            Some(path) => Ok(Some(Preset {
                origin: path.display().to_string(),
                text: text::unix_lines(&files::read_text(&path, files::MIB)?).into(),
            })),
            None => Ok(self.built_in(file)),
        }
    }

    pub fn built_in(&self, file: &str) -> Option<Preset> {
        Some(Preset {
            origin: format!("{}/{file}", self.name),
            text: text::unix_lines(self.built_in.get_file(file)?.contents_utf8()?).into(),
        })
    }

    /// The names of what `folder` holds, without extensions. `""` is the top.
    pub fn list(&self, folder: &str) -> BTreeSet<String> {
        let built_in = match folder {
            "" => Some(self.built_in),
            _ => self.built_in.get_dir(folder),
        };
        let built_in = built_in.into_iter().flat_map(|dir| dir.entries());
        let own = self.own.iter().flat_map(|own| fs::read_dir(own.join(folder)));
        built_in
            .map(|entry| entry.path().to_owned())
            .chain(own.flatten().flatten().map(|entry| entry.path()))
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
            .filter(|name| !name.starts_with('.'))
            .collect()
    }

    pub fn taxonomy(&self, id: &str) -> Result<Taxonomy> {
        let file = self.read(&format!("taxonomies/{id}.toml"))?.ok_or_else(|| {
            let known = Vec::from_iter(self.list("taxonomies")).join(", ");
            WrongCall(format!("there is no taxonomy `{id}`; choose from {known}"))
        })?;
        let taxonomy = Taxonomy { id: id.into(), ..file.parse()? };
        ensure!(!taxonomy.classes.is_empty(), "{}:1: it has no class", file.origin);
        let mut seen = BTreeSet::new();
        if let Some(twice) = taxonomy.ids().find(|id| !seen.insert(*id)) {
            let named = |text: &str| text.starts_with("id") && text.contains(twice.as_str());
            let line = (1..).zip(file.text.lines()).filter(|(_, text)| named(text.trim())).last();
            let line = line.map_or(1, |(line, _)| line);
            return Err(anyhow!("{}:{line}: class `{twice}` stands twice", file.origin));
        }
        Ok(taxonomy)
    }
}
