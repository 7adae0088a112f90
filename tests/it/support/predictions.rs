//! The engine's next-token probabilities, against what `scripts/peft_reference.py` printed.

use serde::Deserialize;
use solscope::{
    domain::{Prompt, Sampling},
    engine::{self, Event, Request, Shape},
    host::{http::runtime, settings::Settings},
};

use super::models::options;

#[derive(Deserialize)]
pub struct Predictions(Vec<Case>);

#[derive(Deserialize)]
struct Case {
    prompt: String,
    words: Vec<String>,
    base: Vec<f64>,
    tuned: Vec<f64>,
}

/// The largest difference in any word's probability.
#[derive(Debug, Default)]
pub struct Gaps {
    pub to_base: f64,
    pub to_tuned: f64,
}

impl Predictions {
    pub fn gaps(&self, model: &str) -> Gaps {
        let settings = Settings { threads: Some(1), ..Settings::default() };
        let engine = runtime().block_on(engine::open(model, &settings, &options())).unwrap();
        let mut gaps = Gaps::default();
        for Case { prompt, words, base, tuned } in &self.0 {
            let mut stream = engine.generate(Request {
                prompt: Prompt::Raw(prompt.clone()),
                sampling: Sampling {
                    temperature: 0.0,
                    top_p: 1.0,
                    seed: 0,
                    max_tokens: 8,
                    thinking: false,
                },
                shape: Shape::Choice(words.clone()),
                stop: Vec::new(),
            });
            let Some(Event::Done(outcome)) = std::iter::from_fn(|| stream.blocking_recv()).last()
            else {
                panic!("the stream did not end");
            };
            let ours = outcome.probabilities.unwrap_or_else(|| panic!("{:?}", outcome.problem));
            let gap = |theirs: &[f64]| {
                ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
            };
            gaps = Gaps {
                to_base: gaps.to_base.max(gap(base)),
                to_tuned: gaps.to_tuned.max(gap(tuned)),
            };
        }
        gaps
    }
}
