//! A real protocol on SmartBugs, with answers of a fixed length.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use futures_util::future::join_all;
use serde_json::json;
use solscope::{
    corpus::{self, Corpus, Scope},
    domain::{AttemptKey, Ending, Step},
    engine::{Engine, EngineInfo, Event, Outcome, Request, Shape, Stream},
    evidence::Analyser,
    host::{http, presets::Presets},
    protocol::{Choices, Listener, Material, Protocol, Task},
};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::Bench;

pub struct Workload {
    pub protocol: &'static str,
    /// Ranks by length among the 142 contracts, the shortest first.
    pub contracts: Vec<usize>,
    pub runs: u32,
    /// Of the first step's answer and of the second's. Without them, answers end as they will.
    pub tokens: Option<[u32; 2]>,
}

pub struct Done {
    pub time: Duration,
    pub prompt_tokens: u32,
    pub tokens: u32,
}

impl Workload {
    pub fn run(&self, bench: &Bench, engine: &Arc<dyn Engine>) -> Result<Done> {
        let taxonomy = Arc::new(Presets::prompts().taxonomy("dasp")?);
        let location = corpus::locate(&bench.data("smartbugs")?)?;
        let corpus = Arc::new(Corpus::open(&location, &taxonomy, None, &Scope::default())?);
        let analyser = Analyser::new(corpus.clone());
        let mut contracts = Vec::from_iter(corpus.contracts());
        contracts.sort_by_cached_key(|contract| corpus.view(contract).text.len());
        let contracts = Vec::from_iter(self.contracts.iter().map(|&rank| contracts[rank]));
        let materials =
            Vec::from_iter(contracts.iter().map(|c| Material::of(c, &corpus, &analyser)));

        let choices = Choices { max_tokens: Some(256), ..Choices::default() };
        let protocol = Protocol::load(&Presets::prompts(), self.protocol, taxonomy, &choices)?;
        let cast = protocol.parts().into_iter().zip(0..).map(|(part, step)| match self.tokens {
            Some(tokens) => {
                (part, Arc::new(Fixed(engine.clone(), tokens[step])) as Arc<dyn Engine>)
            }
            None => (part, engine.clone()),
        });
        let cast = cast.collect();
        let mut tasks = Vec::new();
        for (contract, material) in contracts.iter().zip(&materials) {
            tasks.extend((1..=self.runs).map(|run| {
                let key =
                    AttemptKey { system: "bench".into(), contract: contract.path.clone(), run };
                Task { key, material, earlier: Vec::new(), prose: None }
            }));
        }
        let listener = Listener { hear: &|_, _| (), cancel: &CancellationToken::new() };
        let start = Instant::now();
        let attempts = tasks.iter().map(|task| protocol.attempt(task, &cast, listener));
        let attempts = http::runtime().block_on(join_all(attempts));
        let timings =
            attempts.iter().flat_map(|attempt| &attempt.steps).flat_map(|step: &Step| step.timings);
        Ok(Done {
            time: start.elapsed(),
            prompt_tokens: timings.clone().map(|timings| timings.prompt_tokens).sum(),
            tokens: timings.map(|timings| timings.tokens).sum(),
        })
    }
}

/// Cuts every answer off at the same length, and lets the protocol go on as if it were whole.
struct Fixed(Arc<dyn Engine>, u32);

impl Engine for Fixed {
    fn info(&self) -> &EngineInfo {
        self.0.info()
    }

    fn generate(&self, mut request: Request) -> Stream {
        request.sampling.max_tokens = self.1;
        let mut stand_in = None;
        if let Shape::Json(schema) = &mut request.shape
            && let Some(findings) = schema.pointer_mut("/properties/findings")
        {
            findings["minItems"] = findings["maxItems"].clone();
            stand_in = Some(findings_of(&request));
        }
        let (mut inner, (events, stream)) = (self.0.generate(request), mpsc::unbounded_channel());
        http::runtime().spawn(async move {
            let mut text = String::new();
            while let Some(event) = inner.recv().await {
                match event {
                    Event::Text(piece) => text += &piece,
                    Event::Done(outcome) => {
                        let _ = events.send(Event::Text(stand_in.take().unwrap_or(text.clone())));
                        let _ = events
                            .send(Event::Done(Outcome { ending: Ending::Answered, ..outcome }));
                    }
                    _ => {}
                }
            }
        });
        stream
    }
}

/// Half an auditor's JSON cannot be criticised, so every contender's critic gets these three claims.
fn findings_of(request: &Request) -> String {
    let prompt = json!(request.prompt);
    let lines = prompt[0]["content"].as_str().unwrap_or_default().lines();
    let findings = lines.filter(|line| line.ends_with(';')).rev().take(3).map(|line| {
        let reason = "Anyone can reach this statement, and so take what belongs to other users.";
        json!({"function": "", "code": line.trim(), "reason": reason, "vulnerability": "Access control"})
    });
    json!({"findings": Vec::from_iter(findings)}).to_string()
}
