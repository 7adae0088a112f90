//! Prompt templates. A mistake in one is named by its file and line.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::{Context, Result, anyhow, ensure};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, syntax::SyntaxConfig};
use regex::Regex;

use crate::{
    domain::digest,
    host::presets::{Preset, Presets},
};

#[derive(Debug)]
pub struct Templates {
    environment: Environment<'static>,
    /// By their paths within the prompts folder.
    files: BTreeMap<String, Preset>,
}

impl Templates {
    pub fn new() -> Result<Self> {
        let mut environment = Environment::new();
        environment
            .set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_debug(true);
        environment.set_path_join_callback(|name, parent| path(name, parent).into());
        environment.add_filter("spelled", |n: usize| word(CARDINALS, n));
        environment.add_filter("ordinal", |n: usize| word(ORDINALS, n));
        Ok(Self { environment, files: BTreeMap::new() })
    }

    /// Reads a template and all that it includes, so that the digest covers them.
    pub fn add(&mut self, presets: &Presets, name: &str) -> Result<()> {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"']+)["']"#)
                .expect("the pattern is valid")
        });
        if self.files.contains_key(name) {
            return Ok(());
        }
        let inside =
            !name.contains(['\\', ':']) && name.split('/').all(|p| !matches!(p, "" | ".."));
        ensure!(inside, "`{name}` is outside the prompts folder");
        let file = presets.read(name)?.with_context(|| format!("there is no template `{name}`"))?;
        self.files.insert(name.into(), file.clone());
        let added = self.environment.add_template_owned(name.to_owned(), file.text.clone());
        added.map_err(|error| self.mistake(&error))?;
        for found in INCLUDE.captures_iter(&file.text) {
            let at = || file.place(found.get_match().start());
            self.add(presets, &path(&found[1], name)).with_context(at)?;
        }
        Ok(())
    }

    pub fn render(&self, name: &str, variables: &Value) -> Result<String> {
        let text = self.environment.get_template(name).and_then(|t| t.render(variables));
        text.map_err(|error| self.mistake(&error))
    }

    pub fn schema(&self, name: &str, variables: &Value) -> Result<serde_json::Value> {
        serde_json::from_str(&self.render(name, variables)?).map_err(|error| {
            anyhow!("{}:{}: it does not render to JSON: {error}", self.origin(name), error.line())
        })
    }

    pub fn evaluate(&self, expression: &str, variables: &Value) -> Result<Value> {
        let value = self.environment.compile_expression(expression).and_then(|e| e.eval(variables));
        let value = value.map_err(|error| anyhow!("{}", what(&error)))?;
        ensure!(!value.is_undefined(), "`{expression}` is no setting");
        Ok(value)
    }

    pub fn uses(&self, variable: &str) -> bool {
        let mut templates = self.environment.templates();
        templates.any(|(_, template)| template.undeclared_variables(false).contains(variable))
    }

    pub fn digest(&self) -> String {
        digest(self.files.iter().flat_map(|(name, file)| [name, &file.text]))
    }

    fn origin<'a>(&'a self, name: &'a str) -> &'a str {
        self.files.get(name).map_or(name, |file| &file.origin)
    }

    fn mistake(&self, error: &minijinja::Error) -> anyhow::Error {
        // An error in an included file arrives wrapped in one for each file that includes it.
        let causes = std::iter::successors(Some(error), |error| {
            std::error::Error::source(*error)?.downcast_ref::<minijinja::Error>()
        });
        let error = causes.last().unwrap_or(error);
        let origin = self.origin(error.name().unwrap_or_default());
        anyhow!("{origin}:{}: {}", error.line().unwrap_or(1), what(error))
    }
}

fn what(error: &minijinja::Error) -> String {
    let source = error.template_source().zip(error.range()).and_then(|(all, at)| all.get(at));
    match (error.detail(), source) {
        (Some(detail), _) => format!("{}: {detail}", error.kind()),
        (None, Some(source)) => format!("{}: `{source}`", error.kind()),
        (None, None) => error.kind().to_string(),
    }
}

/// A name with no slash stands beside the file that names it; any other is within the prompts folder.
pub fn path(name: &str, named_in: &str) -> String {
    match named_in.rsplit_once('/') {
        Some((folder, _)) if !name.contains('/') => format!("{folder}/{name}"),
        _ => name.into(),
    }
}

const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve";
const ORDINALS: &str =
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";

fn word(words: &str, n: usize) -> String {
    words.split(' ').nth(n).map_or_else(|| n.to_string(), str::to_owned)
}
