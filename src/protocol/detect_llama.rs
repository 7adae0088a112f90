//! Detect Llama's four training styles, from the templates that `detect-llama` sends.

use anyhow::Result;
use minijinja::context;
use strum::Display;

use super::{templates::Templates, variables};
use crate::{
    domain::{ClassId, Taxonomy},
    host::presets::Presets,
};

pub struct DetectLlama {
    templates: Templates,
    taxonomy: Taxonomy,
}

/// Each has one style for a contract with vulnerabilities, and one for a contract without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Lesson {
    Detect,
    Generate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// As a chat, the system message.
    pub instruction: String,
    /// As a chat, the user's message.
    pub input: String,
    pub output: String,
    /// The two in Alpaca's form, up to where the output starts.
    pub prompt: String,
}

const PARTS: [&str; 4] = ["-instruction", "-input", "-output", ""];

impl DetectLlama {
    pub fn load(presets: &Presets, taxonomy: &Taxonomy) -> Result<Self> {
        let mut templates = Templates::new()?;
        for lesson in [Lesson::Detect, Lesson::Generate] {
            PARTS.iter().try_for_each(|part| templates.add(presets, &template(lesson, part)))?;
        }
        Ok(Self { templates, taxonomy: taxonomy.clone() })
    }

    /// `source` is the text of the contract's bare view.
    pub fn example(&self, lesson: Lesson, source: &str, present: &[ClassId]) -> Result<Example> {
        let classes = &self.taxonomy.classes;
        let variables = context! {
            classes => variables::classes(classes),
            present => variables::classes(classes.iter().filter(|class| present.contains(&class.id))),
            bare => source.trim_end(),
        };
        let [instruction, input, output, prompt] =
            PARTS.map(|part| self.templates.render(&template(lesson, part), &variables));
        Ok(Example { instruction: instruction?, input: input?, output: output?, prompt: prompt? })
    }
}

fn template(lesson: Lesson, part: &str) -> String {
    format!("protocols/detect-llama/{lesson}{part}.j2")
}
