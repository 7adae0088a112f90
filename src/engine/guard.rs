//! Notices an answer that has stopped saying anything new.

use std::collections::{HashMap, VecDeque};

/// Text is compared in overlapping stretches of this many characters.
const STRETCH: usize = 32;
/// Tables and headings repeat a space or a dash this often in good faith.
const LONGEST_RULING: usize = 300;
const HASH_BASE: u64 = 0x0000_0100_0000_01b3;

/// Says when a streamed answer is degenerate. How the text is cut into pieces does not matter.
#[derive(Clone, Debug)]
pub struct LoopGuard {
    stretch: VecDeque<char>,
    hash: u64,
    times_seen: HashMap<u64, u32>,
    symptoms: [Symptom; 2],
    last: char,
    repeats: usize,
    /// How many digits the line has, while it has nothing else.
    leading_digits: Option<usize>,
    looped: bool,
}

/// `needed` of the last `window` stretches had each been seen `times` times before.
#[derive(Clone, Debug)]
struct Symptom {
    times: u32,
    window: usize,
    needed: usize,
    recent: VecDeque<bool>,
    stale: usize,
}

impl Default for LoopGuard {
    fn default() -> Self {
        let stutter = Symptom::new(24, 400, 260);
        let repeated_paragraphs = Symptom::new(3, 1500, 1425);
        Self {
            stretch: VecDeque::new(),
            hash: 0,
            times_seen: HashMap::new(),
            symptoms: [stutter, repeated_paragraphs],
            last: '\n',
            repeats: 0,
            leading_digits: Some(0),
            looped: false,
        }
    }
}

impl LoopGuard {
    /// Why an answer that the guard stopped has no verdict.
    pub const PROBLEM: &str = "the answer kept repeating itself";

    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next piece, and says whether the answer has looped by now.
    pub fn push(&mut self, text: &str) -> bool {
        self.looped = self.looped || text.chars().any(|c| self.counts(c) && self.observe(c));
        self.looped
    }

    /// Leaves out rulings, and the numbers of list items, which would hide a repeated item.
    fn counts(&mut self, c: char) -> bool {
        self.repeats = if c == self.last { self.repeats + 1 } else { 0 };
        self.last = c;
        self.leading_digits = match c {
            '\n' => Some(0),
            '0'..='9' => self.leading_digits.map(|digits| digits + 1),
            _ => None,
        };
        let numbering = matches!(self.leading_digits, Some(1..=4));
        let ruling = self.repeats > 0 && c != '\n' && !c.is_alphanumeric();
        !(numbering || ruling) || self.repeats > LONGEST_RULING
    }

    fn observe(&mut self, c: char) -> bool {
        self.hash = self.hash.wrapping_mul(HASH_BASE).wrapping_add(c.into());
        self.stretch.push_back(c);
        if self.stretch.len() > STRETCH {
            let oldest = self.stretch.pop_front().map_or(0, u64::from);
            let weight = const { HASH_BASE.wrapping_pow(STRETCH as u32) };
            self.hash = self.hash.wrapping_sub(oldest.wrapping_mul(weight));
        }
        let times = self.times_seen.entry(self.hash).or_default();
        let before = std::mem::replace(times, *times + 1);
        self.symptoms.iter_mut().any(|symptom| symptom.shows(before))
    }
}

impl Symptom {
    fn new(times: u32, window: usize, needed: usize) -> Self {
        Self { times, window, needed, recent: VecDeque::new(), stale: 0 }
    }

    fn shows(&mut self, times_seen: u32) -> bool {
        let stale = times_seen >= self.times;
        self.recent.push_back(stale);
        self.stale += usize::from(stale);
        if self.recent.len() > self.window && self.recent.pop_front() == Some(true) {
            self.stale -= 1;
        }
        self.stale >= self.needed
    }
}
