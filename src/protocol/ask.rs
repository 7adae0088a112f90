//! One request to one model, heard to its end.

use tokio_util::sync::CancellationToken;

use crate::{
    domain::{Ending, Step},
    engine::{Engine, Event, Outcome, Request},
};

/// Whoever waits for the answers.
#[derive(Clone, Copy)]
pub struct Listener<'a> {
    /// Is told the step's name, and what happened in it.
    pub hear: &'a (dyn Fn(&str, Heard) + Sync),
    pub cancel: &'a CancellationToken,
}

pub enum Heard<'a> {
    Asked(&'a Request),
    Event(Event),
}

pub(super) struct Answer {
    pub step: Step,
    pub probabilities: Option<Vec<f64>>,
}

impl Listener<'_> {
    pub(super) async fn ask(self, engine: &dyn Engine, name: &str, request: Request) -> Answer {
        let mut step = Step {
            name: name.into(),
            model: engine.info().name.clone(),
            model_hash: engine.info().hash.clone(),
            prompt: Some(request.prompt.clone()),
            sampling: Some(request.sampling),
            ..Step::default()
        };
        let outcome =
            self.cancel.run_until_cancelled(self.follow(engine, request, &mut step)).await;
        let outcome =
            outcome.unwrap_or_else(|| Outcome::unanswered(Ending::Cancelled, "it was stopped"));
        (self.hear)(name, Heard::Event(Event::Done(outcome.clone())));
        let Outcome { ending, problem, timings, probabilities } = outcome;
        Answer { step: Step { ending, problem, timings: Some(timings), ..step }, probabilities }
    }

    async fn follow(self, engine: &dyn Engine, request: Request, step: &mut Step) -> Outcome {
        (self.hear)(&step.name, Heard::Asked(&request));
        let mut stream = engine.generate(request);
        while let Some(event) = stream.recv().await {
            match &event {
                Event::Text(text) => step.text.push_str(text),
                Event::Thinking(text) => step.thinking.push_str(text),
                Event::Restart => (step.text, step.thinking) = Default::default(),
                Event::Reading { .. } => {}
                Event::Done(outcome) => return outcome.clone(),
            }
            (self.hear)(&step.name, Heard::Event(event));
        }
        Outcome::unanswered(Ending::Failed, "the model stopped without ending its answer")
    }
}
