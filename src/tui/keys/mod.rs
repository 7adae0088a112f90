//! The one key table: a shipped section for each screen, under the user's `keys.toml`.

mod key;

use anyhow::{Result, anyhow, bail};
use crossterm::event::KeyEvent;
use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

pub use key::Key;

use super::Motion;
use crate::{
    domain::text::{line_at, unix_lines},
    host::{files, folders},
};

/// The section whose keys work on every screen.
pub const SHARED: &str = "shared";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub keys: Vec<Key>,
    /// A word or two, for the bottom line.
    pub hint: String,
    pub help: String,
    /// Whether a blank line sets it off from the one before.
    #[serde(skip)]
    pub starts_group: bool,
}

pub type Section = IndexMap<String, Binding>;

#[derive(Debug)]
pub struct Keys {
    sections: IndexMap<String, Section>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a key in quotes, or a list of them")]
enum Spellings {
    One(String),
    Many(Vec<String>),
}

type UserKeys = IndexMap<Spanned<String>, IndexMap<Spanned<String>, Spellings>>;

impl Keys {
    /// `screens` are titles with their shipped sections.
    pub fn shipped<'a>(screens: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut sections = IndexMap::new();
        for (title, table) in screens.into_iter().chain([(SHARED, include_str!("shared.toml"))]) {
            let table = unix_lines(table);
            let bindings = as_written(files::parse_toml(&format!("keys of {title}"), &table)?);
            let grouped = |(action, binding): (Spanned<String>, Binding)| {
                let starts_group = table[..action.span().start].ends_with("\n\n");
                (action.into_inner(), Binding { starts_group, ..binding })
            };
            sections.insert(title.to_lowercase(), bindings.map(grouped).collect());
        }
        Ok(Self { sections })
    }

    /// Lays the user's file over the table, if they have one.
    pub fn with_users(mut self) -> Result<Self> {
        let path = folders::config()?.join("keys.toml");
        if path.exists() {
            self.remap(&path.display().to_string(), &files::read_text(&path, files::MIB)?)?;
        }
        Ok(self)
    }

    /// A key that the user gives to one action is taken from any other that had it by default.
    fn remap(&mut self, origin: &str, text: &str) -> Result<()> {
        let at = |name: &Spanned<String>| format!("{origin}:{}", line_at(text, name.span().start));
        let mut user = Vec::from_iter(files::parse_toml::<UserKeys>(origin, text)?);
        user.sort_by_key(|(title, _)| title.get_ref() != SHARED);
        for (title, actions) in user {
            if !self.sections.contains_key(title.get_ref()) {
                bail!(
                    "{}: there is no section `{title}`; choose from {}",
                    at(&title),
                    names(&self.sections)
                );
            }
            let mut given: Vec<(Key, String)> = Vec::new();
            for (action, spellings) in as_written(actions) {
                let keys = spellings.keys().map_err(|error| anyhow!("{}: {error}", at(&action)))?;
                if let Some((key, other)) = given.iter().find(|(key, _)| keys.contains(key)) {
                    bail!("{}: `{key}` is given to both `{other}` and `{action}`", at(&action));
                }
                given.extend(keys.iter().map(|key| (*key, action.get_ref().clone())));
                if title.get_ref() == SHARED {
                    self.sections.values_mut().for_each(|section| unbind(section, &keys));
                }
                let section = &mut self.sections[title.get_ref()];
                unbind(section, &keys);
                let known = names(section);
                let Some(binding) = section.get_mut(action.get_ref()) else {
                    bail!(
                        "{}: [{title}] has no action `{action}`; choose from {known}",
                        at(&action)
                    );
                };
                binding.keys = keys;
            }
        }
        Ok(())
    }

    pub fn section(&self, title: &str) -> Option<&Section> {
        self.sections
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(title))
            .map(|(_, section)| section)
    }

    pub fn sections(&self) -> impl Iterator<Item = (&str, &Section)> {
        self.sections.iter().map(|(name, section)| (name.as_str(), section))
    }

    /// What a key does in one section.
    pub fn action(&self, title: &str, key: KeyEvent) -> Option<&str> {
        let key = Key::from(key);
        let (action, _) =
            self.section(title)?.iter().find(|(_, binding)| binding.keys.contains(&key))?;
        Some(action)
    }

    pub fn motion(&self, key: KeyEvent) -> Option<Motion> {
        self.action(SHARED, key)?.parse().ok()
    }

    /// A screen's own action, or else a shared one.
    pub fn binding(&self, title: &str, action: &str) -> Option<&Binding> {
        [title, SHARED].into_iter().find_map(|title| self.section(title)?.get(action))
    }

    pub fn label(&self, title: &str, action: &str) -> String {
        let key = self.binding(title, action).and_then(|binding| binding.keys.first());
        key.map_or_else(|| format!("({action} has no key)"), Key::symbol)
    }
}

impl Spellings {
    fn keys(&self) -> Result<Vec<Key>> {
        match self {
            Self::One(key) => Ok(vec![key.parse()?]),
            Self::Many(keys) => keys.iter().map(|key| key.parse()).collect(),
        }
    }
}

/// The parser sorts a table by name.
fn as_written<T>(
    table: IndexMap<Spanned<String>, T>,
) -> impl Iterator<Item = (Spanned<String>, T)> {
    table.sorted_by(|a, _, b, _| a.span().start.cmp(&b.span().start))
}

fn unbind(section: &mut Section, keys: &[Key]) {
    section.values_mut().for_each(|binding| binding.keys.retain(|key| !keys.contains(key)));
}

fn names<T>(map: &IndexMap<String, T>) -> String {
    Vec::from_iter(map.keys().map(String::as_str)).join(", ")
}
