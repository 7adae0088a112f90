//! The sampler draws from the distribution that a protocol names.

use solscope::{domain::Sampling, engine::worker::Sampler};

const LOGITS: [f32; 6] = [1.0, 2.0, f32::NEG_INFINITY, 0.0, -2.5, 1.5];
const DRAWS: usize = 40_000;

fn sampler(temperature: f32, top_p: f32, seed: u64) -> Sampler {
    Sampler(Sampling { temperature, top_p, seed, max_tokens: 1, thinking: false })
}

#[track_caller]
fn assert_draws(draw: impl Fn(usize) -> usize, weights: [f64; 6]) {
    let mut counts = [0.0; 6];
    (0..DRAWS).for_each(|n| counts[draw(n)] += 1.0);
    for (count, weight) in counts.into_iter().zip(weights) {
        let expected = DRAWS as f64 * weight / weights.iter().sum::<f64>();
        assert!((count - expected).abs() <= 4.0 * expected.sqrt(), "{counts:?}");
    }
}

fn weights(temperature: f64) -> [f64; 6] {
    LOGITS.map(|logit| (f64::from(logit) / temperature).exp())
}

#[test]
fn draws_follow_the_softmax_over_positions_and_over_seeds() {
    assert_draws(|n| sampler(0.7, 1.0, 1).pick(&LOGITS, n).unwrap().0 as usize, weights(0.7));
    assert_draws(
        |n| sampler(1.5, 1.0, n as u64).pick(&LOGITS, 0).unwrap().0 as usize,
        weights(1.5),
    );
}

#[test]
fn top_p_keeps_the_smallest_set_that_reaches_it() {
    let mut kept = weights(1.0);
    (kept[3], kept[4]) = (0.0, 0.0);
    assert_draws(|n| sampler(1.0, 0.8, 1).pick(&LOGITS, n).unwrap().0 as usize, kept);
}

#[test]
fn a_long_tail_keeps_its_share() {
    let mut logits = vec![0.0; 1001];
    logits[0] = 1000_f32.ln();
    let head = (0..2000).filter(|&n| sampler(1.0, 1.0, 1).pick(&logits, n).unwrap().0 == 0).count();
    assert!((910..1090).contains(&head), "{head}");
}

#[test]
fn temperature_zero_is_greedy_and_no_number_is_no_token() {
    assert_draws(
        |n| sampler(0.0, 0.5, 1).pick(&LOGITS, n).unwrap().0 as usize,
        [0., 1., 0., 0., 0., 0.],
    );
    assert_eq!(sampler(0.7, 1.0, 1).pick(&[f32::NAN, f32::NEG_INFINITY], 0), None);
}
