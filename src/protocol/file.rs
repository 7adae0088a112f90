//! `protocol.toml`: its format, and the steps that it comes to under given settings.

use std::{collections::BTreeMap, ops::RangeInclusive};

use anyhow::{Context, Result, anyhow, bail, ensure};
use minijinja::Value;
use serde::{Deserialize, Serialize};
use strum::Display;
use toml::Spanned;

use super::templates::{self, Templates};
use crate::host::presets::{Preset, Presets};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    #[serde(default)]
    pub about: String,
    pub runs: Option<std::num::NonZeroU32>,
    #[serde(default)]
    pub settings: BTreeMap<String, Spanned<Setting>>,
    #[serde(rename = "step")]
    pub steps: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected true, false, a number or a string")]
pub enum Setting {
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
}

/// A value as it stands or, in quotes, an expression over the settings.
type Formula = Option<Spanned<Setting>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    name: Spanned<String>,
    reads: Reads,
    #[serde(default)]
    model: Part,
    when: Formula,
    system: Option<Spanned<String>>,
    prompt: Option<Spanned<String>>,
    schema: Option<Spanned<String>>,
    #[serde(default)]
    raw: bool,
    #[serde(default)]
    stop: Vec<String>,
    #[serde(default)]
    by_function: bool,
    times: Formula,
    temperature: Formula,
    top_p: Formula,
    max_tokens: Formula,
    keep: Option<Spanned<String>>,
}

/// What a step's answer is read as. Each has a file in `steps`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reads {
    Prose,
    Verdicts,
    List,
    Findings,
    Scores,
    Rulings,
    Sites,
    Explanations,
    Random,
}

/// The part that a model plays in a protocol.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    #[default]
    Model,
    Analyzer,
    Critic,
}

/// A step with its formulas worked out. Its JSON goes into the protocol's digest.
#[derive(Clone, Debug, Serialize)]
pub struct Stage {
    pub name: String,
    pub reads: Reads,
    pub part: Part,
    pub system: Option<String>,
    pub prompt: Option<String>,
    pub schema: Option<String>,
    pub raw: bool,
    pub stop: Vec<String>,
    pub by_function: bool,
    pub times: usize,
    pub temperature: f32,
    pub top_p: f32,
    pub max_tokens: u32,
    pub thinking: bool,
    pub keep: Option<String>,
    /// `file:line` of its name, and of its `keep`.
    #[serde(skip)]
    pub place: String,
    #[serde(skip)]
    pub keep_place: String,
}

impl Setting {
    /// `text` as a setting of this one's type.
    pub fn like(&self, text: &str) -> Result<Self> {
        Ok(match self {
            Self::Flag(_) => Self::Flag(text.parse().ok().context("true or false")?),
            Self::Whole(_) => Self::Whole(text.parse().ok().context("a whole number")?),
            Self::Number(_) => {
                Self::Number(text.parse().ok().filter(|n: &f64| n.is_finite()).context("a number")?)
            }
            Self::Text(_) => Self::Text(text.into()),
        })
    }

    pub fn value(&self) -> Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Whole(number) => (*number).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.into(),
        }
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Whole(number) => number.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// Works out the steps of one file.
pub struct Loader<'a> {
    pub presets: &'a Presets,
    pub file: &'a Preset,
    /// The file's path within the prompts folder.
    pub path: &'a str,
    pub settings: Value,
    pub templates: &'a mut Templates,
}

impl Loader<'_> {
    /// `None` for a step that the settings leave out.
    pub fn stage(&mut self, entry: Entry) -> Result<Option<Stage>> {
        if self.value(&entry.when)?.is_some_and(|when| !when.is_true()) {
            return Ok(None);
        }
        let place = self.place(&entry.name);
        ensure!(
            entry.prompt.is_some() || entry.reads == Reads::Random,
            "{place}: this step needs a `prompt`"
        );
        ensure!(!entry.raw || entry.system.is_none(), "{place}: a raw prompt has no `system`");
        Ok(Some(Stage {
            reads: entry.reads,
            part: entry.model,
            system: self.template(&entry.system)?,
            prompt: self.template(&entry.prompt)?,
            schema: self.template(&entry.schema)?,
            raw: entry.raw,
            by_function: entry.by_function,
            times: self.number("times", &entry.times, 1.0, 0.0..=100.0)? as usize,
            temperature: self.number("temperature", &entry.temperature, 0.0, 0.0..=2.0)? as f32,
            top_p: self.number("top_p", &entry.top_p, 1.0, 0.0..=1.0)? as f32,
            max_tokens: self.number("max_tokens", &entry.max_tokens, 1024.0, 1.0..=1e6)? as u32,
            thinking: false,
            keep_place: entry.keep.as_ref().map_or_default(|keep| self.place(keep)),
            keep: entry.keep.map(Spanned::into_inner),
            name: entry.name.into_inner(),
            stop: entry.stop,
            place,
        }))
    }

    fn place<T>(&self, value: &Spanned<T>) -> String {
        self.file.place(value.span().start)
    }

    fn template(&mut self, name: &Option<Spanned<String>>) -> Result<Option<String>> {
        let Some(name) = name else { return Ok(None) };
        let path = templates::path(name.get_ref(), self.path);
        self.templates.add(self.presets, &path).with_context(|| self.place(name))?;
        Ok(Some(path))
    }

    fn value(&self, formula: &Formula) -> Result<Option<Value>> {
        let Some(formula) = formula else { return Ok(None) };
        match formula.get_ref() {
            Setting::Text(expression) => self.templates.evaluate(expression, &self.settings),
            literal => Ok(literal.value()),
        }
        .map(Some)
        .with_context(|| self.place(formula))
    }

    fn number(
        &self,
        key: &str,
        formula: &Formula,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Result<f64> {
        let (Some(value), Some(formula)) = (self.value(formula)?, formula) else {
            return Ok(default);
        };
        let (place, (least, most)) = (self.place(formula), range.clone().into_inner());
        let number =
            f64::try_from(value.clone()).map_err(|_| anyhow!("{place}: `{key}` is no number"))?;
        if !range.contains(&number) {
            bail!("{place}: `{key}` comes to {value}, and must be from {least} to {most}");
        }
        Ok(number)
    }
}
