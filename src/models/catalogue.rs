//! The models that solscope knows by name.

use std::sync::LazyLock;

use serde::Deserialize;

use super::hub::Repository;
use crate::domain::ModelCard;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalogue {
    pub default: String,
    #[serde(rename = "model")]
    pub models: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub about: String,
    pub repository: Repository,
    /// The weights that a trainer takes.
    pub checkpoint: Option<Repository>,
    #[serde(default)]
    pub talk: bool,
    pub card: ModelCard,
}

pub fn get() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
        toml::from_str(include_str!("catalogue.toml")).expect("the built-in catalogue parses")
    });
    &CATALOGUE
}

impl Catalogue {
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.models.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// A small model of each family.
    pub fn talk(&self) -> impl Iterator<Item = &Entry> {
        self.models.iter().filter(|entry| entry.talk)
    }
}
