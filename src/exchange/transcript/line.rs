//! One line's keys, taken as people's scripts write them.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    domain::{
        ContentHash, Critique, Ending, Place, Reader, Severity, Step, System, Taxonomy, Verdicts,
    },
    protocol::read::number,
};

pub struct Line {
    pub system: System,
    pub contract: String,
    pub run: u32,
    pub content: Option<ContentHash>,
    pub context: Option<ContentHash>,
    pub status: Option<Ending>,
    pub problem: Option<String>,
    pub reader: Option<Reader>,
    pub verdicts: Option<Map<String, Value>>,
    /// With the `detection` and `analysis` texts in them.
    pub steps: Vec<Step>,
    pub findings: Option<Vec<GivenFinding>>,
}

/// A finding as solscope writes it, or with only a function, a quote or lines for its place.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GivenFinding {
    pub class: Option<String>,
    pub title: Option<String>,
    pub reason: String,
    pub place: Option<Place>,
    pub lines: Vec<u32>,
    pub function: Option<String>,
    pub quote: Option<String>,
    pub severity: Option<Severity>,
    pub rank: Option<f64>,
    pub rule: Option<String>,
    pub critiques: Vec<Critique>,
}

impl Line {
    /// `taxonomy` stands where the line names none.
    pub fn of(value: Value, taxonomy: &str) -> Result<Self> {
        let Value::Object(keys) = value else { bail!("a transcript's line is a JSON object") };
        let lowered = keys.into_iter().map(|(key, value)| (key.trim().to_lowercase(), value));
        let mut keys = Keys(lowered.collect());
        let system = keys.system(taxonomy)?;
        let mut steps: Vec<Step> = keys.take("steps")?.unwrap_or_default();
        for name in [Step::DETECTION, Step::ANALYSIS] {
            let Some(text) = keys.take(name)? else { continue };
            match steps.iter_mut().find(|step| step.name == name) {
                Some(step) => step.text = text,
                None => steps.push(bare_step(name, &system, text)),
            }
        }
        Ok(Self {
            contract: keys.name("contract")?.context("it names no `contract`")?,
            run: keys.run()?,
            content: keys.take("content")?,
            context: keys.take("context_hash")?,
            status: keys.status()?,
            problem: keys.take("problem")?,
            reader: keys.take("reader")?,
            verdicts: keys.take("verdicts")?,
            findings: keys.take("findings")?,
            steps,
            system,
        })
    }

    pub fn text(&self, step: &str) -> Option<&str> {
        self.steps.iter().find(|known| known.name == step).map(|step| step.text.as_str())
    }
}

/// A step of which a transcript gives only the text. Who analysed it, the line does not say.
pub fn bare_step(name: &str, system: &System, text: String) -> Step {
    let model = if name == Step::DETECTION { system.model.clone() } else { String::new() };
    Step { name: name.into(), model, text, ..Step::default() }
}

struct Keys(Map<String, Value>);

impl Keys {
    /// `null` is the same as no key.
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.0.swap_remove(key).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| anyhow!("`{key}`: {error}"))
    }

    fn name(&mut self, key: &str) -> Result<Option<String>> {
        let name = self.take::<String>(key)?;
        Ok(name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()))
    }

    fn system(&mut self, taxonomy: &str) -> Result<System> {
        let (name, model) = (self.name("system")?, self.name("model")?);
        let name = name.or_else(|| model.clone()).context("it names no `model`")?;
        Ok(System {
            model: model.unwrap_or_else(|| name.clone()),
            name,
            kind: self.take("kind")?.unwrap_or_default(),
            protocol: self.name("protocol")?,
            taxonomy: self.name("taxonomy")?.unwrap_or_else(|| taxonomy.into()),
            prompt_hash: self.name("prompt_hash")?,
            settings: self.take("settings")?.unwrap_or_default(),
            prose_of: self.take("prose_of")?,
            card: self.take("card")?,
        })
    }

    fn run(&mut self) -> Result<u32> {
        let Some(run) = self.take::<Value>("run")? else { return Ok(1) };
        let whole = number(&run).filter(|run| run.fract() == 0.0 && (0.0..1e9).contains(run));
        Ok(whole.with_context(|| format!("`run` is {run}, not the number of a run"))? as u32)
    }

    fn status(&mut self) -> Result<Option<Ending>> {
        let Some(status) = self.name("status")? else { return Ok(None) };
        let status = status.to_lowercase().replace('-', "_");
        serde_json::from_value(status.into()).map_err(|error| anyhow!("`status`: {error}"))
    }
}

/// The verdicts as given, and the names among them that are no class. `null` is no verdict.
pub fn verdicts(
    given: &Map<String, Value>,
    taxonomy: &Taxonomy,
) -> Result<(Verdicts, Vec<String>)> {
    let (mut verdicts, mut strangers) = (Verdicts::new(), Vec::new());
    for (name, value) in given {
        let Some(class) = taxonomy.named(name) else {
            strangers.push(name.clone());
            continue;
        };
        let flagged = match (value, number(value)) {
            (Value::Null, _) => continue,
            (Value::Bool(flagged), _) => *flagged,
            (_, Some(0.0)) => false,
            (_, Some(1.0)) => true,
            _ => bail!("the verdict for {name} is {value}, not 0 or 1"),
        };
        let before = verdicts.insert(class.id.clone(), flagged);
        ensure!(before != Some(!flagged), "`verdicts` gives {} both 0 and 1", class.id);
    }
    ensure!(
        strangers.len() < given.len() || given.is_empty(),
        "{} has no class `{}`; name the transcript's taxonomy with --taxonomy",
        taxonomy.name,
        strangers.join("`, `")
    );
    Ok((verdicts, strangers))
}
