//! From a tool's rule to a class, through `prompts/tools/rules.toml`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use indexmap::IndexMap;

use super::claim::Claim;
use crate::{
    domain::{ClassId, Taxonomy},
    host::presets::Presets,
};

const FILE: &str = "tools/rules.toml";

pub struct Rules<'a> {
    taxonomy: &'a Taxonomy,
    /// By tool and rule, each in lower-case letters and digits alone.
    listed: HashMap<(String, String), ClassId>,
    /// A report has many claims and few rules.
    seen: HashMap<(String, String, Vec<String>), Option<ClassId>>,
}

impl<'a> Rules<'a> {
    pub fn load(taxonomy: &'a Taxonomy) -> Result<Self> {
        let file = Presets::prompts().read(FILE)?.with_context(|| format!("{FILE} is missing"))?;
        let tools: IndexMap<String, IndexMap<String, Vec<String>>> = file.parse()?;
        let mut listed = HashMap::new();
        for (tool, classes) in tools {
            for (key, rules) in classes {
                let ruled = || taxonomy.classes.iter().find(|class| class.rule() == key);
                let Some(class) = taxonomy.class(&key).or_else(ruled) else { continue };
                for rule in rules {
                    listed.entry((plain(&tool), plain(&rule))).or_insert_with(|| class.id.clone());
                }
            }
        }
        Ok(Self { taxonomy, listed, seen: HashMap::new() })
    }

    pub fn class(&mut self, tool: &str, claim: &Claim) -> Option<ClassId> {
        let names = || std::iter::once(&claim.rule).chain(&claim.names);
        let listed = |tool: &str| {
            names().find_map(|name| self.listed.get(&(plain(tool), plain(name)))).cloned()
        };
        let named = |name: &String| {
            let swc = || self.taxonomy.named(name.get(name.find("SWC")?..)?.get(..7)?);
            self.taxonomy.named(name).or_else(swc).map(|class| class.id.clone())
        };
        let look_up = || listed(tool).or_else(|| listed("any")).or_else(|| names().find_map(named));
        let key = (tool.into(), claim.rule.clone(), claim.names.clone());
        self.seen.entry(key).or_insert_with(look_up).clone()
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
