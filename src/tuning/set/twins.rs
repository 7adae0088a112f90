//! Near-duplicates, found in linear time. Most deployed contracts are copies with another name,
//! and a copy on each side of a split would let a model score by memory.

use std::{collections::HashMap, sync::LazyLock};

use regex::bytes::Regex;

const HASHES: usize = 128;
/// Two sketches are compared only if they are equal in a whole band.
const BAND: usize = 4;
const SHINGLE: usize = 5;
/// The share of their shingles that twins have in common.
const SIMILARITY: f64 = 0.7;
/// Boilerplate fills a few buckets with unrelated contracts; this keeps the work in them linear.
const COMPARED: usize = 32;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)"[^"\n]*"|'[^'\n]*'|[\w$]+|\S"#).expect("the pattern is valid")
});

/// What is kept of a contract's code: a fixed size, however long that is.
pub struct Sketch {
    /// A MinHash of its runs of tokens.
    least: [u32; HASHES],
    /// Equal for two contracts that differ only in names, literals and layout.
    shape: u64,
}

impl Sketch {
    pub fn of(code: &str) -> Self {
        let (mut tokens, mut names, mut shape) = (Vec::new(), HashMap::new(), 0);
        for token in TOKEN.find_iter(code.as_bytes()).map(|found| found.as_bytes()) {
            let (text, role) = match token[0] {
                b'"' | b'\'' | b'0'..=b'9' => (1, 1),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => {
                    let (text, next) = (hash(token.iter().map(|&b| b.into())), 256 + names.len());
                    (text, *names.entry(text).or_insert(next) as u64)
                }
                other => (other.into(), other.into()),
            };
            tokens.push(text);
            shape = hash([shape, role]);
        }
        let shingles = tokens.windows(SHINGLE.min(tokens.len()).max(1));
        Self { least: min_hash(shingles.map(|shingle| hash(shingle.iter().copied()))), shape }
    }

    fn is_twin(&self, other: &Self) -> bool {
        let equal = self.least.iter().zip(&other.least).filter(|(a, b)| a == b).count();
        equal as f64 >= SIMILARITY * HASHES as f64
    }
}

/// One pass: each shingle falls in one bin, and an empty bin borrows from the next full one.
fn min_hash(shingles: impl Iterator<Item = u64>) -> [u32; HASHES] {
    let mut bins = [u32::MAX; HASHES];
    for shingle in shingles {
        let bin = &mut bins[shingle as usize % HASHES];
        *bin = (*bin).min((shingle >> 32) as u32);
    }
    std::array::from_fn(|at| {
        let mut onwards = (at..at + HASHES).map(|bin| bins[bin % HASHES]);
        onwards.find(|&least| least != u32::MAX).unwrap_or(0)
    })
}

/// The same on every machine and in every version, so that a seed keeps its split.
fn hash(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0x9e37_79b9_7f4a_7c15, |state, part| {
        let mixed = (state ^ part).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ (mixed >> 31)
    })
}

/// Indices of the sketches, in groups: a twin's twin is in the same group.
pub fn groups(sketches: &[&Sketch]) -> Vec<Vec<usize>> {
    let mut groups = Groups((0..sketches.len()).collect());
    let mut shapes = HashMap::new();
    for (at, sketch) in sketches.iter().enumerate() {
        groups.unite(at, *shapes.entry(sketch.shape).or_insert(at));
    }
    for band in (0..HASHES).step_by(BAND) {
        let mut buckets: HashMap<&[u32], Vec<usize>> = HashMap::new();
        for (at, sketch) in sketches.iter().enumerate() {
            let bucket = buckets.entry(&sketch.least[band..band + BAND]).or_default();
            for &other in bucket.iter().rev().take(COMPARED) {
                if groups.root(at) != groups.root(other) && sketch.is_twin(sketches[other]) {
                    groups.unite(at, other);
                }
            }
            bucket.push(at);
        }
    }
    let mut members = vec![Vec::new(); sketches.len()];
    (0..sketches.len()).for_each(|at| members[groups.root(at)].push(at));
    members.retain(|group| !group.is_empty());
    members
}

/// A union-find: each index holds its parent.
struct Groups(Vec<usize>);

impl Groups {
    fn root(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}
