//! A contract as lines of training data. Every word comes from the `detect-llama` protocol.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    domain::ClassId,
    protocol::{DetectLlama, Example, Lesson},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// Instruction, input and output
    #[default]
    Alpaca,
    /// Chat messages, for detection only
    #[value(alias = "chat")]
    Openai,
    /// The rendered prompt and its completion, as TRL takes them
    Trl,
}

pub struct Lines<'a> {
    pub template: &'a DetectLlama,
    pub style: Style,
    pub detect_only: bool,
}

impl Lines<'_> {
    pub fn lessons(&self) -> &'static [Lesson] {
        match self.detect_only || self.style == Style::Openai {
            true => &[Lesson::Detect],
            false => &[Lesson::Detect, Lesson::Generate],
        }
    }

    pub fn of(&self, code: &str, present: &[ClassId]) -> Result<String> {
        let line =
            |&lesson| Ok(format!("{}\n", self.json(self.template.example(lesson, code, present)?)));
        self.lessons().iter().map(line).collect()
    }

    /// The most that an example holds beside its contract, by `measure`.
    pub fn overhead(&self, all: &[ClassId], measure: impl Fn(&str) -> usize) -> Result<usize> {
        let mut most = 0;
        for (&lesson, present) in
            self.lessons().iter().flat_map(|lesson| [(lesson, all), (lesson, &[])])
        {
            let Example { prompt, output, .. } = self.template.example(lesson, "", present)?;
            most = most.max(measure(&prompt) + measure(&output));
        }
        // The first and last tokens, and the seams around the contract.
        Ok(most + 4)
    }

    fn json(&self, Example { instruction, input, output, prompt }: Example) -> Value {
        match self.style {
            Style::Alpaca => json!({"instruction": instruction, "input": input, "output": output}),
            Style::Trl => json!({"prompt": prompt, "completion": output}),
            Style::Openai => json!({"messages": [
                {"role": "system", "content": instruction},
                {"role": "user", "content": input},
                {"role": "assistant", "content": output},
            ]}),
        }
    }
}
