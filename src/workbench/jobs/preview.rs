//! Exactly what a model would be sent, as text for a person.

use std::fmt::Write;

use anyhow::Result;

use super::RunOrder;
use crate::{
    domain::{AttemptKey, Contract, Prompt, Step},
    engine::{Request, Shape},
    protocol::{Material, Task},
    workbench::Workbench,
};

impl Workbench {
    /// For each of an order's contracts, the requests of its first run. No model is needed.
    pub fn preview(
        &self,
        order: &RunOrder,
    ) -> Result<impl Iterator<Item = (Contract, Vec<(String, Request)>)>> {
        let protocol = self.protocol_for(order)?;
        let text = "‹the stored prose›".into();
        let prose = order.prose_of.is_some().then(|| Step {
            name: Step::DETECTION.into(),
            text,
            ..Step::default()
        });
        Ok(self.selected(order)?.into_iter().map(move |contract| {
            let key = AttemptKey { system: "".into(), contract: contract.path.clone(), run: 1 };
            let material = &Material::of(&contract, &self.corpus, &self.analyser);
            let requests = protocol.preview(&Task {
                key,
                material,
                earlier: Vec::new(),
                prose: prose.clone(),
            });
            (contract, requests)
        }))
    }
}

/// A request under a heading for each of its parts. Control characters are left as they are.
pub fn request_text(step: &str, request: &Request) -> String {
    let mut text = prompt_text(step, &request.prompt);
    let _ = match &request.shape {
        Shape::Free => Ok(()),
        Shape::Json(schema) => writeln!(text, "── {step} · schema\n{schema}\n"),
        Shape::Choice(words) => writeln!(text, "── {step} · one of\n{}\n", words.join(", ")),
    };
    text
}

/// The same for a stored step's prompt.
pub fn prompt_text(step: &str, prompt: &Prompt) -> String {
    match prompt {
        Prompt::Raw(text) => format!("── {step} · raw\n{text}\n\n"),
        Prompt::Chat(messages) => {
            messages.iter().map(|m| format!("── {step} · {}\n{}\n\n", m.role, m.content)).collect()
        }
    }
}
