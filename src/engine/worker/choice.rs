//! The probability of each of a few words as the start of the answer.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::{Model, Token, sampler::log_sum_exp};

/// A branch with less than this share of the probability found so far is not followed.
const NEGLIGIBLE: f64 = 1e-3;

/// One step is enough unless two words begin with the same token.
pub struct Choice {
    words: Vec<String>,
    /// Each way to write a word, with the word's index.
    spellings: BTreeSet<(Vec<Token>, usize)>,
    masses: Vec<f64>,
    /// Beginnings that several words share, with their probabilities. The last is being read.
    branches: Vec<(Vec<Token>, f64)>,
}

impl Choice {
    pub fn of(model: &Model, words: &[String]) -> Result<Self> {
        ensure!(!words.is_empty() && words.iter().all(|w| !w.is_empty()), "a choice needs words");
        let mut spellings = BTreeMap::new();
        // A word as given outranks another word's variant.
        for spell in [capitalised, str::to_uppercase, str::to_lowercase, str::to_owned] {
            for (index, word) in words.iter().enumerate() {
                for space in ["", " "] {
                    let text = format!("{space}{}", spell(word));
                    spellings.insert(model.continuation(&text, false), index);
                }
            }
        }
        Ok(Self {
            words: words.to_vec(),
            spellings: spellings.into_iter().collect(),
            masses: vec![0.0; words.len()],
            branches: vec![(Vec::new(), 1.0)],
        })
    }

    /// The most tokens that it may add to the prompt.
    pub fn depth(&self) -> usize {
        self.spellings.iter().map(|(tokens, _)| tokens.len()).max().unwrap_or(1)
    }

    /// Takes the logits after the current branch, and gives the next branch to read, if any.
    pub fn weigh(&mut self, logits: &[f32]) -> Option<&[Token]> {
        let (begun, mass) = self.branches.pop()?;
        let mut followers: BTreeMap<Option<Token>, BTreeSet<usize>> = BTreeMap::new();
        for (tokens, word) in &self.spellings {
            if let Some(rest) = tokens.strip_prefix(&begun[..]) {
                followers.entry(rest.first().copied()).or_default().insert(*word);
            }
        }
        let total = log_sum_exp(logits, 1.0);
        let chance = |token: Token| f64::from(logits[token.0 as usize] - total).exp();
        let going_on: f64 = followers.keys().flatten().copied().map(chance).sum();
        for (next, words) in followers {
            let mass = mass * next.map_or((1.0 - going_on).max(0.0), chance);
            match next {
                Some(next) if words.len() > 1 => {
                    self.branches.push(([&begun[..], &[next]].concat(), mass));
                }
                _ => words.iter().for_each(|&word| self.masses[word] += mass),
            }
        }
        let found: f64 = self.masses.iter().sum();
        self.branches.retain(|(_, mass)| *mass > found * NEGLIGIBLE);
        self.branches.last().map(|(tokens, _)| &tokens[..])
    }

    /// The likeliest word, and every word's share. `None` where the logits were no numbers.
    pub fn result(&self) -> Option<(&str, Vec<f64>)> {
        let total: f64 = self.masses.iter().sum();
        let (word, _) = self.words.iter().zip(&self.masses).max_by(|a, b| a.1.total_cmp(b.1))?;
        (total > 0.0).then(|| (&word[..], self.masses.iter().map(|mass| mass / total).collect()))
    }
}

fn capitalised(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + rest
}
