//! What every report comes down to, before it meets the contracts.

use std::ops::Range;

use crate::{
    domain::{Severity, Span},
    exchange::report::Stated,
};

/// One tool's work.
#[derive(Debug, Default)]
pub struct Run {
    pub tool: String,
    pub version: Option<String>,
    /// The files that it says it analysed, whether or not it found anything in them.
    pub files: Vec<String>,
    pub claims: Vec<Claim>,
    /// Why it did not finish.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub rule: String,
    /// What else the rule is called or tagged with, such as `SWC-107`.
    pub names: Vec<String>,
    /// The rule, if there is no other.
    pub title: Option<String>,
    pub reason: String,
    pub severity: Option<Severity>,
    pub quote: Option<String>,
    /// The main one first.
    pub sites: Vec<Site>,
    /// In a report that solscope wrote.
    pub stated: Option<Stated>,
}

/// A place in a file. Lines outrank offsets, which hold only for the same line endings.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub file: String,
    pub lines: Option<Span>,
    pub bytes: Option<Range<usize>>,
    pub characters: Option<Range<usize>>,
}

impl Site {
    pub fn at(file: impl Into<String>, lines: Option<Span>) -> Self {
        Self { file: file.into(), lines, ..Self::default() }
    }
}

/// The compiler's `offset:length`, or `offset:length:file`.
pub fn source_range(text: &str) -> Option<Range<usize>> {
    let mut numbers = text.split(':').map(|number| number.parse::<usize>().ok());
    let (start, length) = (numbers.next()??, numbers.next()??);
    Some(start..start.saturating_add(length))
}

/// A tool's own word for it.
pub fn severity(word: &str) -> Option<Severity> {
    match word.to_lowercase().as_str() {
        "informational" | "optimization" => Some(Severity::Info),
        word => word.parse().ok(),
    }
}
