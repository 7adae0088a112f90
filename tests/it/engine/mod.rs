//! The local engine, on real GGUF files.

mod architectures;
mod batching;
mod guard;
mod prompts;
mod sampling;
mod shapes;
mod streams;
mod worker;

use std::{collections::BTreeMap, path::Path, sync::Arc};

use solscope::{
    domain::{Message, Prompt, Role, Sampling},
    engine::{
        self, Engine, Event, Outcome, Request, Shape, Stream, Trial,
        worker::{Load, Model, RequestId, Scheduler},
    },
    host::{http, settings::Settings},
    models::{self, Spec},
};

use crate::support::models::{options, tiny};

const FULL_LENGTH: Trial = Trial { full_length: true, one_at_a_time: false, no_drafts: false };

#[derive(Debug, Default)]
struct Reply {
    text: String,
    thinking: String,
    outcome: Outcome,
}

impl Reply {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(text) => self.text += &text,
            Event::Thinking(text) => self.thinking += &text,
            Event::Done(outcome) => self.outcome = outcome,
            Event::Reading { .. } | Event::Restart => {}
        }
    }

    fn of(mut stream: Stream) -> Self {
        let mut reply = Self::default();
        let mut ends = 0;
        while let Some(event) = stream.blocking_recv() {
            ends += usize::from(matches!(event, Event::Done(_)));
            reply.take(event);
        }
        assert_eq!(ends, 1);
        reply
    }
}

fn settings() -> Settings {
    Settings { threads: Some(1), ..Settings::default() }
}

fn open(file: &Path, trial: Trial) -> anyhow::Result<Arc<dyn Engine>> {
    let options = engine::OpenOptions { trial, ..options() };
    http::runtime().block_on(engine::open(file.to_str().unwrap(), &settings(), &options))
}

/// A tiny model inside the test's own process, where batches do not depend on timing.
fn load(architecture: &str, adjust: impl FnOnce(&mut Load)) -> Model {
    llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default().with_logs_enabled(false));
    let spec = Spec::parse(tiny(architecture).to_str().unwrap(), &settings()).unwrap();
    let mut load =
        Load::of(&models::require(&spec).unwrap(), &settings(), Trial::default()).unwrap();
    adjust(&mut load);
    Model::load(load).unwrap()
}

/// Submits all at once, and works until all are done.
fn work(scheduler: &mut Scheduler, requests: &[Request]) -> Vec<Reply> {
    let mut replies = BTreeMap::<RequestId, Reply>::new();
    for (request, id) in requests.iter().zip(0..) {
        scheduler.submit(RequestId(id), request);
    }
    while !scheduler.is_idle() {
        for (id, event) in [scheduler.admit().unwrap(), scheduler.step().unwrap()].concat() {
            replies.entry(id).or_default().take(event);
        }
    }
    assert_eq!(replies.len(), requests.len());
    replies.into_values().collect()
}

fn alone(model: &Model, request: &Request) -> Reply {
    work(&mut Scheduler::new(model).unwrap(), std::slice::from_ref(request)).remove(0)
}

fn user(content: &str) -> Prompt {
    Prompt::Chat(vec![Message { role: Role::User, content: content.into() }])
}

fn ask(content: &str, seed: u64, max_tokens: u32) -> Request {
    let sampling = Sampling { temperature: 0.7, top_p: 1.0, seed, max_tokens, thinking: false };
    Request { prompt: user(content), sampling, shape: Shape::Free, stop: Vec::new() }
}

fn choose(content: &str, words: &[&str]) -> Request {
    let words = words.iter().map(|&word| word.into()).collect();
    Request { shape: Shape::Choice(words), ..ask(content, 0, 8) }
}

/// Seeded text in which no stretch comes twice. To a tiny model, each byte is a token.
fn filler(seed: u64, bytes: usize) -> String {
    let blocks = (0..).map(|block| solscope::domain::digest([format!("{seed} {block}")]));
    blocks.flat_map(String::into_bytes).take(bytes).map(char::from).collect()
}
