//! A protocol, read from its files and checked before any model is asked.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Context, Result, anyhow, ensure};
use minijinja::{Value, context};

use super::{
    file::{File, Loader, Part, Reads, Setting, Stage},
    material::Material,
    steps::Opinion,
    templates::Templates,
    variables,
};
use crate::{
    domain::{Message, Prompt, Role, Sampling, Taxonomy, WrongCall, digest},
    engine::{Request, Shape},
    host::presets::{Preset, Presets},
};

/// What a step may spend on thinking, beyond its own limit.
const THINKING_TOKENS: u32 = 4096;

/// What a user may change without editing a protocol's files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// Values for its `[settings]`, as typed.
    pub settings: BTreeMap<String, String>,
    pub seed: u64,
    /// Replaces the limit of every step that writes more than a word.
    pub max_tokens: Option<u32>,
    pub thinking: bool,
}

#[derive(Debug)]
pub struct Protocol {
    pub name: String,
    pub about: String,
    /// How many runs its authors made.
    pub runs: u32,
    /// Every setting, as it stands after the user's choices.
    pub settings: BTreeMap<String, String>,
    pub(super) seed: u64,
    pub(super) taxonomy: Arc<Taxonomy>,
    pub(super) stages: Vec<Stage>,
    templates: Templates,
    shows_context: bool,
    /// What every template sees: the settings and the classes.
    variables: Value,
}

impl Protocol {
    pub fn names(presets: &Presets) -> Vec<String> {
        let is_one = |name: &String| !matches!(presets.read(&path(name)), Ok(None));
        presets.list("protocols").into_iter().filter(is_one).collect()
    }

    pub fn load(
        presets: &Presets,
        name: &str,
        taxonomy: Arc<Taxonomy>,
        choices: &Choices,
    ) -> Result<Self> {
        let path = path(name);
        let preset =
            presets.read(&path)?.filter(|_| !name.contains(['/', '\\'])).ok_or_else(|| {
                let known = Self::names(presets).join(", ");
                WrongCall(format!("there is no protocol `{name}`; choose from {known}"))
            })?;
        let file: File = preset.parse()?;
        let settings = settings(name, &preset, &file, choices)?;
        let values = Value::from_pairs(settings.iter().map(|(key, value)| (key, value.value())));
        let mut templates = Templates::new()?;
        let mut loader = Loader {
            presets,
            file: &preset,
            path: &path,
            settings: values.clone(),
            templates: &mut templates,
        };
        let mut stages = Vec::new();
        for entry in file.steps {
            stages.extend(loader.stage(entry)?.map(|stage| choices.apply(stage)));
        }
        let protocol = Self {
            name: name.into(),
            about: file.about,
            runs: file.runs.map_or(1, u32::from),
            settings: settings.into_iter().map(|(key, value)| (key, value.to_string())).collect(),
            seed: choices.seed,
            variables: context! { classes => variables::classes(&taxonomy.classes), ..values },
            taxonomy,
            stages,
            shows_context: templates.uses("context"),
            templates,
        };
        ensure!(!protocol.stages.is_empty(), "{}:1: it has no step", preset.origin);
        (0..protocol.stages.len()).try_for_each(|index| protocol.check(index))?;
        Ok(protocol)
    }

    /// The parts that need a model, in the order in which they are first asked.
    pub fn parts(&self) -> Vec<Part> {
        let asking = self.stages.iter().filter(|stage| stage.reads != Reads::Random);
        asking.map(|stage| stage.part).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Whether a prompt holds a contract's parents and interfaces from other files.
    pub fn shows_context(&self) -> bool {
        self.shows_context
    }

    /// The same protocol, to be run over prose that is stored already.
    pub fn over_stored_prose(mut self) -> Result<Self> {
        let reads: Vec<_> = self.stages.iter().map(|stage| stage.reads).collect();
        if !reads.starts_with(&[Reads::Prose, Reads::Verdicts]) {
            let name = &self.name;
            Err(WrongCall(format!("`{name}` has no analysis step to run again; `two-step` has")))?;
        }
        self.stages.remove(0);
        self.shows_context = false;
        Ok(self)
    }

    /// Changes with all that a user can change of the answers, other than the models. A release
    /// with better rules continues the same system, as it improves the evidence of old attempts.
    pub fn digest(&self) -> String {
        let asks_rules = self.stages.iter().any(|stage| stage.reads == Reads::Sites);
        let rules = self.taxonomy.classes.iter().map(|class| class.rule()).collect::<Vec<_>>();
        let classes = self.taxonomy.classes.iter().map(|class| {
            serde_json::json!([
                class.id,
                class.name,
                class.short(),
                class.aliases,
                class.swc.first()
            ])
        });
        let all = serde_json::json!({
            "stages": self.stages,
            "settings": self.settings,
            "seed": self.seed,
            "classes": Vec::from_iter(classes),
            "rules": asks_rules.then_some(rules),
        });
        digest([all.to_string(), self.templates.digest()])
    }

    pub(super) fn request(&self, stage: &Stage, variables: Value, seed: u64) -> Result<Request> {
        let variables = context! { ..variables, ..self.variables.clone() };
        let render = |name: &String| self.templates.render(name, &variables);
        let text = stage.prompt.as_ref().map(render).transpose()?.unwrap_or_default();
        let prompt = if stage.raw {
            Prompt::Raw(text)
        } else {
            let system = stage.system.as_ref().map(render).transpose()?;
            let system = system.map(|content| Message { role: Role::System, content });
            Prompt::Chat(
                system.into_iter().chain([Message { role: Role::User, content: text }]).collect(),
            )
        };
        let shape = match &stage.schema {
            _ if stage.reads == Reads::Sites => Shape::Choice(vec!["Yes".into(), "No".into()]),
            Some(schema) => Shape::Json(self.templates.schema(schema, &variables)?),
            None => Shape::Free,
        };
        let Stage { temperature, top_p, max_tokens, thinking, .. } = *stage;
        let sampling = Sampling { temperature, top_p, seed, max_tokens, thinking };
        Ok(Request { prompt, sampling, shape, stop: stage.stop.clone() })
    }

    /// Whether a finding stays in the verdicts, given what a step made of it.
    pub(super) fn keeps(&self, stage: &Stage, opinion: Opinion) -> Result<bool> {
        let Some(keep) = &stage.keep else { return Ok(true) };
        let variables = context! { ..opinion.variables(), ..self.variables.clone() };
        let kept =
            self.templates.evaluate(keep, &variables).with_context(|| stage.keep_place.clone());
        Ok(kept?.is_true())
    }

    /// Tries a step on a made-up contract, so that a mistake shows now and not hours into a run.
    fn check(&self, index: usize) -> Result<()> {
        let (before, stage) = (&self.stages[..index], &self.stages[index]);
        let Stage { name, place, reads, .. } = stage;
        ensure!(
            before.iter().all(|other| other.name != *name),
            "{place}: step `{name}` stands twice"
        );
        let (follows, opinion) = match reads {
            Reads::Verdicts => (before.iter().any(|other| other.reads == Reads::Prose), None),
            Reads::Scores => (index > 0, Some(Opinion::SAMPLE_SCORES)),
            Reads::Rulings => (index > 0, Some(Opinion::Upheld(true))),
            Reads::Explanations => (index > 0, None),
            Reads::Sites => (true, Some(Opinion::Probability(1.0))),
            Reads::Prose | Reads::List | Reads::Findings | Reads::Random => (true, None),
        };
        ensure!(follows, "{place}: no earlier step gives it anything to read `{reads}` from");
        let repeats = matches!(reads, Reads::Findings | Reads::Scores | Reads::Rulings);
        ensure!(!repeats || stage.times > 0, "{place}: `times` must be at least 1");
        match opinion {
            Some(opinion) => drop(self.keeps(stage, opinion)?),
            None => ensure!(stage.keep.is_none(), "{}: `{reads}` has no `keep`", stage.keep_place),
        }
        let text = match self.request(stage, Material::sample_variables(*reads), 0)?.prompt {
            Prompt::Raw(text) => text,
            Prompt::Chat(mut messages) => messages.pop().map(|it| it.content).unwrap_or_default(),
        };
        ensure!(stage.prompt.is_none() || !text.trim().is_empty(), "{place}: its prompt is empty");
        Ok(())
    }
}

impl Choices {
    fn apply(&self, mut stage: Stage) -> Stage {
        if !matches!(stage.reads, Reads::Sites | Reads::Random) {
            let own = stage.max_tokens + if self.thinking { THINKING_TOKENS } else { 0 };
            stage.max_tokens = self.max_tokens.unwrap_or(own);
            stage.thinking = self.thinking;
        }
        stage
    }
}

fn path(name: &str) -> String {
    format!("protocols/{name}/protocol.toml")
}

fn settings(
    name: &str,
    preset: &Preset,
    file: &File,
    choices: &Choices,
) -> Result<BTreeMap<String, Setting>> {
    let mut settings = BTreeMap::new();
    for (key, value) in &file.settings {
        if variables::NAMES.contains(&key.as_str()) {
            let place = preset.place(value.span().start);
            return Err(anyhow!("{place}: `{key}` is a variable of its own; rename the setting"));
        }
        settings.insert(key.clone(), value.get_ref().clone());
    }
    for (key, text) in &choices.settings {
        let known = Vec::from_iter(file.settings.keys().map(String::as_str)).join(", ");
        let unknown = || WrongCall(format!("`{name}` has no setting `{key}`; it has: {known}"));
        let setting = settings.get_mut(key).ok_or_else(unknown)?;
        let wrong = |kind| WrongCall(format!("setting `{key}` takes {kind}, not `{text}`"));
        *setting = setting.like(text).map_err(wrong)?;
    }
    Ok(settings)
}
