use serde::Deserialize;

use super::ClassId;

/// The classes that a protocol asks about and a dataset is labelled with.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Taxonomy {
    /// The stem of its file.
    #[serde(skip)]
    pub id: String,
    pub name: String,
    #[serde(rename = "class")]
    pub classes: Vec<Class>,
}

/// A kind of vulnerability.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub id: ClassId,
    /// As prompts give it.
    pub name: String,
    /// For a narrow column.
    pub short: Option<String>,
    /// Other names, which prompts list.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Further names that are read in answers and label files, and never sent.
    #[serde(default)]
    pub spellings: Vec<String>,
    #[serde(default)]
    pub swc: Vec<u16>,
    /// How many tools must agree for a vote to label a contract with it.
    pub votes: Option<u8>,
    /// The evidence rule that examines it, where that is not named like the class.
    pub rule: Option<String>,
}

impl Class {
    pub fn short(&self) -> &str {
        self.short.as_deref().unwrap_or(&self.name)
    }

    pub fn rule(&self) -> &str {
        self.rule.as_deref().unwrap_or(&self.id)
    }

    /// Everything that it is called, its own names first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.id.as_str(), &self.name, self.short()]
            .into_iter()
            .chain(self.aliases.iter().map(String::as_str))
            .chain(self.spellings.iter().map(String::as_str))
    }
}

impl Taxonomy {
    pub fn class(&self, id: &str) -> Option<&Class> {
        self.classes.iter().find(|class| *class.id == *id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &ClassId> {
        self.classes.iter().map(|class| &class.id)
    }

    /// The class with exactly this name, alias or SWC id, whatever its case and punctuation.
    pub fn named(&self, name: &str) -> Option<&Class> {
        let wanted = || letters(name);
        let swc = wanted().collect::<String>();
        let swc: Option<u16> = swc.strip_prefix("swc").and_then(|n| n.parse().ok());
        self.class(name).or_else(|| {
            self.classes.iter().find(|class| {
                class.names().any(|known| letters(known).eq(wanted()))
                    || swc.is_some_and(|swc| class.swc.contains(&swc))
            })
        })
    }
}

fn letters(name: &str) -> impl Iterator<Item = char> + '_ {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}
