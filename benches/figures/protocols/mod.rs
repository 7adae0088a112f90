//! Figures of protocols.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use solscope::{
    corpus::{self, Corpus, Scope},
    domain::{AttemptKey, Contract, Ending, Prompt, Sampling},
    engine::{self, Engine, Event, Request, Shape},
    evidence::Analyser,
    host::{http::runtime, presets::Presets, settings::Settings},
    protocol::{Cast, Choices, Listener, Material, Part, Protocol, Task},
};
use tokio_util::sync::CancellationToken;

use crate::{Bench, Figure, support::models};

pub const FIGURES: &[Figure] = &[("grounded-ranking", ranking)];

const CONTRACTS: usize = 8;
const LEAST_TOKENS: u32 = 1000;
/// Bytes without comments. The smaller cannot have enough tokens, and the larger take minutes.
const SIZES: std::ops::Range<usize> = 2500..10_000;

/// The time until `grounded` has its sites ranked, rules included, against reading the contract alone.
fn ranking(bench: &Bench) -> Result<()> {
    let presets = Presets::prompts().under(None);
    let taxonomy = Arc::new(presets.taxonomy("dasp")?);
    let location = corpus::locate(&bench.data("smartbugs")?)?;
    let corpus = Arc::new(Corpus::open(&location, &taxonomy, None, &Scope::default())?);
    let settings = ["open", "explain"].map(|step| (step.into(), "0".into())).into();
    let protocol = Protocol::load(
        &presets,
        "grounded",
        taxonomy,
        &Choices { settings, ..Choices::default() },
    )?;
    let model = models::smollm2().display().to_string();
    let engine =
        runtime().block_on(engine::open(&model, &Settings::load()?, &models::options()))?;
    read(&*engine, "Warms the model up.")?;

    let mut contracts = Vec::from_iter(corpus.contracts());
    contracts.retain(|contract| SIZES.contains(&corpus.view(contract).text.len()));
    contracts.sort_by_key(|contract| &contract.content);
    let (mut reading, mut ranking, mut ratios) = (Duration::ZERO, Duration::ZERO, Vec::new());
    for contract in contracts {
        // The engine keeps prefixes, so the reading starts with what no other does.
        let (tokens, read) =
            read(&*engine, &format!("{}{}", &contract.content[..2], corpus.view(contract).text))?;
        if tokens < LEAST_TOKENS {
            continue;
        }
        let (sites, ranked) = rank(&protocol, &engine, contract, &corpus)?;
        let ratio = ranked.div_duration_f64(read);
        println!(
            "{tokens:5} tokens, {sites:2} sites: read in {read:.1?}, ranked in {ranked:.1?}, {ratio:.2}x"
        );
        (reading, ranking) = (reading + read, ranking + ranked);
        ratios.push(ratio);
        if ratios.len() == CONTRACTS {
            break;
        }
    }
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    let overall = ranking.div_duration_f64(reading);
    println!(
        "SmolLM2-135M, {} contracts: {overall:.2}x the time of reading, at worst {worst:.2}x (target 1.5x)",
        ratios.len()
    );
    Ok(())
}

fn read(engine: &dyn Engine, text: &str) -> Result<(u32, Duration)> {
    let sampling =
        Sampling { temperature: 0.0, top_p: 1.0, seed: 0, max_tokens: 1, thinking: false };
    let started = Instant::now();
    let mut stream = engine.generate(Request {
        prompt: Prompt::Raw(text.into()),
        sampling,
        shape: Shape::Free,
        stop: Vec::new(),
    });
    loop {
        if let Event::Done(outcome) = stream.blocking_recv().context("the model stopped")? {
            return Ok((outcome.timings.prompt_tokens, started.elapsed()));
        }
    }
}

fn rank(
    protocol: &Protocol,
    engine: &Arc<dyn Engine>,
    contract: &Contract,
    corpus: &Arc<Corpus>,
) -> Result<(usize, Duration)> {
    let started = Instant::now();
    let material = &Material::of(contract, corpus, &Analyser::new(corpus.clone()));
    let key = AttemptKey { system: "bench".into(), contract: contract.path.clone(), run: 1 };
    let task = Task { key, material, earlier: Vec::new(), prose: None };
    let listener = Listener { hear: &|_, _| {}, cancel: &CancellationToken::new() };
    let attempt = runtime().block_on(protocol.attempt(
        &task,
        &Cast::from([(Part::Model, engine.clone())]),
        listener,
    ));
    ensure!(attempt.ending == Ending::Answered, "{}: {:?}", contract.path, attempt.problem);
    Ok((attempt.findings.len(), started.elapsed()))
}
