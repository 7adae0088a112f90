//! The engine against llama-server and against itself: one GGUF, the same threads and token counts.

use std::sync::Arc;

use anyhow::Result;
use solscope::engine::{Engine, Trial};

use super::{
    local,
    server::Server,
    workload::{Done, Workload},
};
use crate::Bench;

const ROUNDS: usize = 3;
const FULL: Trial = Trial { full_length: true, one_at_a_time: false, no_drafts: false };
/// The fastest that we found on two cores. `LLAMA_SERVER_FLAGS` tries others.
const BEST_FLAGS: &str = "-np 5 -c 15360 -fa on";

type Contender<'a> = (&'a str, &'a dyn Fn() -> Result<Arc<dyn Engine>>);

pub fn two_step(bench: &Bench) -> Result<()> {
    let tokens = Some([256, 64]);
    race(bench, &Workload { protocol: "two-step", contracts: vec![71], runs: 5, tokens })
}

pub fn gptlens(bench: &Bench) -> Result<()> {
    let tokens = Some([96, 64]);
    race(bench, &Workload { protocol: "gptlens", contracts: (69..74).collect(), runs: 1, tokens })
}

/// Answers end as they will here, since one that is forced to go on repeats itself.
pub fn drafts(bench: &Bench) -> Result<()> {
    let without = || local(Trial { no_drafts: true, ..Trial::default() });
    let workload =
        Workload { protocol: "gptlens", contracts: (70..73).collect(), runs: 1, tokens: None };
    let contenders: [Contender; _] =
        [("solscope", &|| local(Trial::default())), ("without drafts", &without)];
    compare(bench, &workload, &contenders)
}

fn race(bench: &Bench, workload: &Workload) -> Result<()> {
    let flags = std::env::var("LLAMA_SERVER_FLAGS").unwrap_or(BEST_FLAGS.into());
    let contenders: [Contender; _] = [
        ("solscope", &|| local(FULL)),
        ("solscope, one at a time", &|| local(Trial { one_at_a_time: true, ..FULL })),
        ("llama-server, one at a time", &|| Server::start("", 1)),
        (&format!("llama-server {flags}"), &|| Server::start(&flags, 5)),
    ];
    compare(bench, workload, &contenders)
}

/// Loading is not timed. The contenders take turns, and each one's fastest round counts.
/// The ratio is of the time for each token written.
fn compare(bench: &Bench, workload: &Workload, contenders: &[Contender]) -> Result<()> {
    let mut rounds = Vec::from_iter(contenders.iter().map(|_| Vec::new()));
    for _ in 0..ROUNDS {
        for ((_, start), rounds) in contenders.iter().zip(&mut rounds) {
            rounds.push(workload.run(bench, &start()?)?);
        }
    }
    let mut first = None;
    for ((name, _), mut rounds) in contenders.iter().zip(rounds) {
        rounds.sort_by_key(|done| done.time / done.tokens);
        let Done { time, prompt_tokens: read, tokens: written } = rounds[0];
        let (seconds, slowest) = (time.as_secs_f64(), rounds[ROUNDS - 1].time.as_secs_f64());
        let pace = seconds / f64::from(written);
        let ratio = pace / *first.get_or_insert(pace);
        println!(
            "{name:<40}{seconds:6.1} s (slowest {slowest:.1}) {ratio:5.2}x  {read} tokens in, {written} out"
        );
    }
    Ok(())
}
