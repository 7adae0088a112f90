//! What a person asks of a model while triaging: a critique, or the answer to a question.

use anyhow::{Context, Result, bail};
use minijinja::{Value, context};

use super::{Listener, Material, read, steps::scores_of, templates::Templates};
use crate::{
    domain::{Critique, Ending, Finding, Message, Prompt, Role, Sampling, Step, Taxonomy},
    engine::{Engine, Request, Shape},
    host::presets::Presets,
};

const SYSTEM: &str = "protocols/grounded/auditor.j2";
const CRITIQUE: &str = "asides/critique.j2";
const SCORES: &str = "asides/scores.j2";
const SCHEMA: &str = "asides/scores.schema.j2";
const QUESTION: &str = "asides/question.j2";
const EXPLAIN: &str = "asides/explain.j2";

const SAMPLING: Sampling =
    Sampling { temperature: 0.0, top_p: 1.0, seed: 0, max_tokens: 512, thinking: false };

pub struct Asides(Templates);

/// Who is asked, and about what.
#[derive(Clone, Copy)]
pub struct Aside<'a> {
    pub engine: &'a dyn Engine,
    pub material: &'a Material,
    pub taxonomy: &'a Taxonomy,
    /// One with no title stands for selected lines.
    pub finding: &'a Finding,
    pub listener: Listener<'a>,
}

impl Asides {
    /// The step in which a criticism or an answer streams.
    pub const PROSE: &str = "prose";

    pub fn load(presets: &Presets) -> Result<Self> {
        let mut templates = Templates::new()?;
        for name in [SYSTEM, CRITIQUE, SCORES, SCHEMA, QUESTION, EXPLAIN] {
            templates.add(presets, name)?;
        }
        Ok(Self(templates))
    }

    /// The question that asks for prose on a finding.
    pub fn explanation(&self) -> Result<String> {
        self.0.render(EXPLAIN, &context! {})
    }

    pub async fn answer(&self, aside: Aside<'_>, question: &str) -> Result<String> {
        Ok(self.prose(aside, QUESTION, context! { question }).await?.1)
    }

    /// The criticism comes first and as prose, so that it can be read as it streams.
    pub async fn critique(&self, aside: Aside<'_>) -> Result<Critique> {
        let (mut messages, criticism) = self.prose(aside, CRITIQUE, context! {}).await?;
        messages.extend([
            Message { role: Role::Assistant, content: criticism.clone() },
            Message { role: Role::User, content: self.0.render(SCORES, &context! {})? },
        ]);
        let shape = Shape::Json(self.0.schema(SCHEMA, &context! {})?);
        let step = aside.ask("scores", messages, shape).await;
        let scores = read::json(&usable(step)?).as_ref().and_then(scores_of);
        Ok(Critique { critic: aside.engine.info().name.clone(), criticism, scores, upheld: None })
    }

    /// Shows the whole contract or, if that is too long, the function alone.
    async fn prose(
        &self,
        aside: Aside<'_>,
        template: &str,
        own: Value,
    ) -> Result<(Vec<Message>, String)> {
        let Aside { material, finding, .. } = aside;
        let own = context! { finding => material.finding(finding, aside.taxonomy), ..own };
        let messages = |code: Value| {
            let variables = context! { ..own.clone(), ..code };
            anyhow::Ok(vec![
                Message { role: Role::System, content: self.0.render(SYSTEM, &variables)? },
                Message { role: Role::User, content: self.0.render(template, &variables)? },
            ])
        };
        let mut sent = messages(material.whole())?;
        let mut step = aside.ask(Self::PROSE, sent.clone(), Shape::Free).await;
        if step.ending == Ending::TooLong && !finding.place.lines.is_empty() {
            sent = messages(material.around(&finding.place, &material.examination.slices()))?;
            step = aside.ask(Self::PROSE, sent.clone(), Shape::Free).await;
        }
        let text = Some(usable(step)?).filter(|text| !text.is_empty());
        Ok((sent, text.context("the answer is empty")?))
    }
}

impl Aside<'_> {
    async fn ask(self, name: &str, messages: Vec<Message>, shape: Shape) -> Step {
        let request =
            Request { prompt: Prompt::Chat(messages), sampling: SAMPLING, shape, stop: Vec::new() };
        self.listener.ask(self.engine, name, request).await.step
    }
}

/// A person can use an answer that did not end, as long as it says so.
fn usable(step: Step) -> Result<String> {
    let text = step.text.trim();
    match step.ending {
        Ending::Answered => Ok(text.into()),
        Ending::Truncated | Ending::Looped if !text.is_empty() => {
            Ok(format!("{text}… [{}]", step.ending))
        }
        ending => bail!("{}", step.problem.unwrap_or_else(|| ending.to_string())),
    }
}
