//! Guesses how an answer goes on where it quotes the prompt or itself.
//!
//! A guess is computed in the same batch as the token before it, and then held against what the
//! sampler really draws. It saves steps, and never changes the answer.

use super::Token;

/// A shorter match says too little about what follows.
const SHORTEST_MATCH: usize = 6;
const LONGEST_MATCH: usize = 24;
/// A wrong guess costs about half of what a right one saves, so guesses stay this much shorter
/// than the match behind them.
const MATCH_PER_GUESS: usize = 3;

/// What followed the longest earlier occurrence of the last tokens.
pub fn look_up(tokens: &[Token]) -> &[Token] {
    let Some(last) = tokens.last() else { return &[] };
    let matched = |end: usize| {
        let pairs = tokens[..end].iter().rev().zip(tokens.iter().rev());
        pairs.take(LONGEST_MATCH).take_while(|(a, b)| a == b).count()
    };
    let ends = (1..tokens.len()).filter(|&end| tokens[end - 1] == *last);
    match ends.map(|end| (matched(end), end)).max() {
        Some((length, end)) if length >= SHORTEST_MATCH => {
            &tokens[end..tokens.len().min(end + length / MATCH_PER_GUESS)]
        }
        _ => &[],
    }
}
