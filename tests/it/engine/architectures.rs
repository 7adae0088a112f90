//! Forks, batches and restored prefixes give the logits of a fresh single run.

use serde_json::Value;
use solscope::{
    domain::Prompt,
    engine::{
        GPU_BACKEND,
        worker::{Cache, Feed, Model, Seq, Token},
    },
};

use super::{filler, load};
use crate::support::{
    Home,
    models::{ARCHITECTURES, tiny},
};

/// Rounding stays below this, and a lost or mixed-up cache moves logits by more than 0.1.
/// A GPU uses flash attention, which rounds more.
const TOLERANCE: f32 = if GPU_BACKEND.is_some() { 3e-2 } else { 1e-2 };
const PREFIX: usize = 700;
const STEPS: usize = 24;

fn tokens(model: &Model, seed: u64, length: usize) -> Vec<Token> {
    let tokens = model.tokens(&Prompt::Raw(filler(seed, length)), false).unwrap();
    tokens[tokens.len() - length..].to_vec()
}

fn read(cache: &mut Cache, seq: Seq, tokens: &[Token]) -> Vec<f32> {
    let mut logits = Vec::new();
    for chunk in tokens.chunks(100) {
        let outputs = cache.decode(&[Feed { seq, tokens: chunk.to_vec(), outputs: 1 }]).unwrap();
        logits = cache.logits(outputs[0]).to_vec();
    }
    logits
}

/// The logits after each token of `tail`, in a context that has seen nothing else.
fn fresh(model: &Model, prefix: &[Token], tail: &[Token]) -> Vec<Vec<f32>> {
    let mut cache = Cache::new(model).unwrap();
    let seq = cache.open(&[]).unwrap();
    read(&mut cache, seq, prefix);
    tail.iter().map(|&token| read(&mut cache, seq, &[token])).collect()
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    assert!(a.iter().chain(b).all(|logit| logit.is_finite()));
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn five_forks_in_one_batch_beside_another_prompt_match_fresh_runs() {
    for architecture in ARCHITECTURES.into_iter().chain(["mamba2"]) {
        let model = load(architecture, |_| ());
        let (prefix, other) = (tokens(&model, 1, PREFIX), tokens(&model, 2, STEPS * 10));
        let tails: Vec<_> = (10..15).map(|seed| tokens(&model, seed, STEPS)).collect();
        let expected: Vec<_> = tails.iter().map(|tail| fresh(&model, &prefix, tail)).collect();

        let mut cache = Cache::new(&model).unwrap();
        let mut forks = vec![cache.open(&prefix).unwrap()];
        read(&mut cache, forks[0], &prefix);
        forks.extend((1..5).map(|_| cache.open(&prefix).unwrap()));
        let stranger = cache.open(&[]).unwrap();
        let mut worst: f32 = 0.0;
        for (step, chunk) in other.chunks(10).enumerate() {
            let next = |(&seq, tail): (&Seq, &Vec<Token>)| Feed {
                seq,
                tokens: vec![tail[step]],
                outputs: 1,
            };
            let mut feeds: Vec<Feed> = forks.iter().zip(&tails).map(next).collect();
            feeds.push(Feed { seq: stranger, tokens: chunk.to_vec(), outputs: 0 });
            for (output, expected) in cache.decode(&feeds).unwrap().into_iter().zip(&expected) {
                worst = worst.max(distance(cache.logits(output), &expected[step]));
            }
        }
        assert_eq!(cache.work().tokens, PREFIX + STEPS * 15);
        assert!(worst < TOLERANCE, "{architecture}: {worst}");

        let mut changed = prefix.clone();
        changed[350..400].copy_from_slice(&other[..50]);
        let moved = distance(&fresh(&model, &changed, &tails[0][..1])[0], &expected[0][0]);
        assert!(moved > 0.1, "{architecture} ignores what lies far back: {moved}");
    }
}

#[test]
fn a_prefix_comes_back_from_the_shelf_into_a_used_cache() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |_| ());
        let (prefix, tail) = (tokens(&model, 1, PREFIX), tokens(&model, 3, 4));
        let mut cache = Cache::new(&model).unwrap();
        for prompt in [&prefix, &tokens(&model, 2, 300)] {
            let seq = cache.open(&[]).unwrap();
            read(&mut cache, seq, prompt);
            cache.shelve(seq).unwrap();
            cache.close(seq, prompt.len());
        }
        cache.sweep().unwrap();

        let seq = cache.open(&prefix).unwrap();
        assert_eq!(cache.len(seq), PREFIX, "{architecture}");
        let off = distance(&read(&mut cache, seq, &tail), &fresh(&model, &prefix, &tail)[3]);
        assert!(off < TOLERANCE, "{architecture}: {off}");
    }
}

#[test]
fn part_of_a_sequence_is_forked_only_where_that_is_exact() {
    for architecture in ARCHITECTURES {
        let model = load(architecture, |_| ());
        let whole = tokens(&model, 1, PREFIX);
        let mut cache = Cache::new(&model).unwrap();
        let first = cache.open(&[]).unwrap();
        read(&mut cache, first, &whole);

        let seq = cache.open(&whole[..300]).unwrap();
        let forked = cache.len(seq);
        assert_eq!(forked, if architecture == "deepseek2" { 300 } else { 0 }, "{architecture}");
        let logits = read(&mut cache, seq, &whole[forked..301]);
        let off = distance(&logits, &fresh(&model, &whole[..300], &whole[300..301])[0]);
        assert!(off < TOLERANCE, "{architecture}: {off}");
    }
}

#[test]
fn two_step_runs_on_each_through_the_real_binary() {
    for architecture in ARCHITECTURES {
        let home = Home::new();
        home.write("src/Jar.sol", "contract Jar { function take() public {} }");
        let model = tiny(architecture);
        let ran = home.run(&format!(
            "run src --protocol two-step --runs 8 --max-tokens 600 --model '{}'",
            model.display()
        ));
        assert!(!ran.err.contains("llama_"), "llama.cpp's log is on the screen: {}", ran.err);
        assert!(home.read(".home/cache/solscope.log").contains("llama_model_loader"));

        home.ok("export src -o all.jsonl");
        let lines = home.read("all.jsonl");
        let attempts: Vec<Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(attempts.len(), 8, "{architecture}: {}", ran.err);
        assert!(attempts.iter().all(|attempt| attempt["status"] != "failed"), "{}", ran.err);
        let both_steps =
            |attempt: &Value| attempt["steps"][1]["timings"]["tokens"].as_u64() > Some(0);
        assert!(attempts.iter().any(both_steps), "{architecture}");
    }
}
