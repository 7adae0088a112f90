//! One draw from a vocabulary as large as Gemma's or Qwen's.

use std::{hint::black_box, time::Instant};

use anyhow::Result;
use llama_cpp_2::{
    sampling::LlamaSampler,
    token::{data::LlamaTokenData, data_array::LlamaTokenDataArray},
};
use solscope::{
    domain::Sampling,
    engine::worker::{Sampler, Token},
};

use crate::Bench;

const VOCABULARY: usize = 250_000;
const DRAWS: usize = 50;

pub fn measure(_: &Bench) -> Result<()> {
    // Zipf's law, in a scrambled order.
    let logit = |token: usize| -1.5 * ((token * 7919 % VOCABULARY + 1) as f32).ln();
    let logits: Vec<f32> = (0..VOCABULARY).map(logit).collect();
    for top_p in [1.0, 0.9] {
        let sampler =
            Sampler(Sampling { temperature: 0.7, top_p, seed: 1, max_tokens: 1, thinking: false });
        let ours = time(|position| sampler.pick(&logits, position));
        let steps = [LlamaSampler::temp(0.7), LlamaSampler::top_p(top_p, 1), LlamaSampler::dist(1)];
        let mut chain = LlamaSampler::chain_simple(steps);
        let theirs = time(|_| {
            let all =
                logits.iter().zip(0..).map(|(&l, id)| LlamaTokenData::new(Token::new(id), l, 0.0));
            LlamaTokenDataArray::from_iter(all, false).with_sampler(&mut chain).selected_token()
        });
        println!("top-p {top_p}: {ours:.2} ms a token; llama.cpp's samplers {theirs:.2} ms");
    }
    Ok(())
}

fn time(mut draw: impl FnMut(usize) -> Option<Token>) -> f64 {
    let start = Instant::now();
    for position in 0..DRAWS {
        black_box(draw(position));
    }
    start.elapsed().as_secs_f64() * 1000.0 / DRAWS as f64
}
