use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ContentHash, ContractPath};

/// One source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contract {
    pub path: ContractPath,
    /// Lines end in `\n` alone, so a file hashes alike however it was saved.
    pub text: Arc<str>,
    pub content: ContentHash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Solidity,
    Vyper,
}

impl Contract {
    pub fn new(path: impl Into<ContractPath>, text: &str) -> Self {
        let text = super::text::unix_lines(text);
        Self { path: path.into(), content: ContentHash::of(&text), text: text.into() }
    }

    pub fn language(&self) -> Language {
        match self.path.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("vy") => Language::Vyper,
            _ => Language::Solidity,
        }
    }

    /// The lines of `span` that exist, each with its number.
    pub fn lines(&self, span: Span) -> impl Iterator<Item = (u32, &str)> {
        (1..)
            .zip(self.text.lines())
            .skip_while(move |(line, _)| *line < span.first)
            .take_while(move |(line, _)| *line <= span.last)
    }
}

/// Finds the file that an `import` names.
pub trait Imports: Send + Sync {
    fn resolve(&self, from: &ContractPath, import: &str) -> Option<Contract>;
}

/// For a contract that stands alone.
pub struct NoImports;

impl Imports for NoImports {
    fn resolve(&self, _: &ContractPath, _: &str) -> Option<Contract> {
        None
    }
}

/// Lines of a file, counted from 1, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "(u32, u32)", into = "(u32, u32)")]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub fn new(a: u32, b: u32) -> Self {
        Self { first: a.min(b), last: a.max(b) }
    }

    pub fn line(line: u32) -> Self {
        Self::new(line, line)
    }

    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

impl From<(u32, u32)> for Span {
    fn from((a, b): (u32, u32)) -> Self {
        Self::new(a, b)
    }
}

impl From<Span> for (u32, u32) {
    fn from(span: Span) -> Self {
        (span.first, span.last)
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}
