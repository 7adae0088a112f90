//! Draws a token from exactly the distribution that temperature and top-p define.
//!
//! Each token gets Gumbel noise from a hash of seed, position and token, and the highest sum wins.
//! So an answer does not depend on what was drawn for drafts or refused by a grammar, rounding
//! in the logits changes it only at a near tie, and nothing is sorted or exponentiated.

use std::f32::consts::LN_2;

use super::Token;
use crate::domain::Sampling;

#[derive(Clone, Copy, Debug)]
pub struct Sampler(pub Sampling);

impl Sampler {
    /// The token at a position of the answer, or `None` if no logit is a finite number.
    pub fn pick(&self, logits: &[f32], position: usize) -> Option<Token> {
        let temperature = self.0.temperature.max(0.0);
        let floor = if self.has_nucleus() { self.nucleus_floor(logits) } else { f32::MIN };
        let stream = mix(mix(self.0.seed) ^ position as u64);
        let (mut best, mut best_score) = (None, f32::NEG_INFINITY);
        for (token, &logit) in logits.iter().enumerate() {
            let bits = mix(stream.wrapping_add((token as u64).wrapping_mul(GOLDEN))) >> 11;
            // The noise is at most -ln(uniform), which the leading zeros bound without a logarithm.
            let most_noise = (bits.leading_zeros() - 10) as f32 * LN_2;
            if logit >= floor && logit + temperature * most_noise > best_score {
                let uniform = (bits as f64 + 0.5) / (1_u64 << 53) as f64;
                let score = logit - temperature * (-(-uniform).ln_1p()).ln() as f32;
                if score > best_score {
                    (best, best_score) = (Some(Token::new(token as i32)), score);
                }
            }
        }
        best
    }

    /// Whether top-p leaves tokens out, so that refusing one changes the chances of the rest.
    pub(super) fn has_nucleus(&self) -> bool {
        self.0.top_p < 1.0 && self.0.temperature > 0.0
    }

    /// The lowest logit within the nucleus.
    fn nucleus_floor(&self, logits: &[f32]) -> f32 {
        let Sampling { temperature, top_p, .. } = self.0;
        let total = log_sum_exp(logits, temperature);
        // All tokens below this together have less than what top-p leaves out.
        let negligible = total + temperature * ((1.0 - top_p) / logits.len() as f32).ln();
        let mut likely: Vec<f32> = logits.iter().copied().filter(|&l| l >= negligible).collect();
        likely.sort_unstable_by(|a, b| b.total_cmp(a));
        let mut mass = 0.0;
        let last = likely.into_iter().find(|logit| {
            mass += f64::from((logit - total) / temperature).exp();
            mass >= f64::from(top_p)
        });
        last.unwrap_or(negligible)
    }
}

/// The logit at which a token would have probability 1.
pub(super) fn log_sum_exp(logits: &[f32], temperature: f32) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f64 = logits.iter().map(|logit| f64::from(((logit - top) / temperature).exp())).sum();
    top + temperature * sum.ln() as f32
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's output function.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(GOLDEN);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
