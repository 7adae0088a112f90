//! Source text as tokens, without comments or white space.
//!
//! Anchors are digests of these tokens and sessions store them, so how text is cut can never change.

use std::{ops::Range, sync::Arc};

use crate::domain::{Language, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Mark,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    start: usize,
    end: usize,
    line: u32,
}

#[derive(Debug)]
pub struct Tokens {
    source: Arc<str>,
    all: Vec<Token>,
}

/// Longest first.
const OPERATORS: [&str; 27] = [
    ">>>=", ">>>", "<<=", ">>=", "...", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "**", "<<",
    ">>", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=>", ":=", "->",
];

impl Tokens {
    pub fn of(source: Arc<str>, language: Language) -> Self {
        let mut all = Vec::with_capacity(source.len() / 6);
        let (mut start, mut line) = (0, 1);
        while start < source.len() {
            let (kind, length) = cut(&source[start..], language);
            let end = start + length;
            all.extend(kind.map(|kind| Token { kind, start, end, line }));
            if matches!(kind, None | Some(Kind::Text)) {
                line += source[start..end].matches('\n').count() as u32;
            }
            start = end;
        }
        Self { source, all }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Empty past the end.
    pub fn text(&self, index: usize) -> &str {
        self.all.get(index).map_or("", |token| &self.source[token.start..token.end])
    }

    pub fn texts(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        range.map(|index| self.text(index))
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.all.get(index).map(|token| token.kind)
    }

    pub fn line(&self, index: usize) -> u32 {
        self.all.get(index).or(self.all.last()).map_or(1, |token| token.line)
    }

    pub fn starts_its_line(&self, index: usize) -> bool {
        let before = self.all.get(index).map(|token| &self.source[..token.start]);
        before.is_some_and(|before| before.is_empty() || before.ends_with('\n'))
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        Span::new(self.line(range.start), self.line(range.end.saturating_sub(1).max(range.start)))
    }

    pub fn within(&self, span: Span) -> Range<usize> {
        self.all.partition_point(|token| token.line < span.first)
            ..self.all.partition_point(|token| token.line <= span.last)
    }

    /// The index after the bracket that closes the one at `open`, or the end.
    pub fn past_group(&self, open: usize) -> usize {
        let mut depth = 0;
        for index in open..self.count() {
            depth += nesting(self.text(index));
            if depth <= 0 {
                return index + 1;
            }
        }
        self.count()
    }
}

pub fn nesting(token: &str) -> i32 {
    match token.as_bytes() {
        [b'(' | b'[' | b'{'] => 1,
        [b')' | b']' | b'}'] => -1,
        _ => 0,
    }
}

/// The kind and length of what `rest` starts with. Comments and white space have no kind.
fn cut(rest: &str, language: Language) -> (Option<Kind>, usize) {
    let until = |end: &str, from: usize| {
        rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
    };
    let bytes = rest.as_bytes();
    match (language, bytes) {
        (_, [b' ' | b'\n' | b'\t', ..]) => (None, run(bytes, |b| b.is_ascii_whitespace())),
        (Language::Solidity, [b'/', b'/', ..]) | (Language::Vyper, [b'#', ..]) => {
            (None, until("\n", 1))
        }
        (Language::Solidity, [b'/', b'*', ..]) => (None, until("*/", 2)),
        (Language::Vyper, [b'"', b'"', b'"', ..]) => (None, until("\"\"\"", 3)),
        (_, [b'"' | b'\'', ..]) => (Some(Kind::Text), quoted(bytes)),
        (_, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => {
            (Some(Kind::Number), run(bytes, |b| is_word(b) || b == b'.'))
        }
        (_, [first, ..]) if is_word(*first) => (Some(Kind::Word), run(bytes, is_word)),
        (_, [_, b'=' | b'>' | b'<' | b'&' | b'|' | b'+' | b'-' | b'*' | b'.', ..]) => {
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            (Some(Kind::Mark), operator.map_or(1, |operator| operator.len()))
        }
        _ => {
            let first = rest.chars().next().unwrap_or(' ');
            let blank = first.is_whitespace() || first == '\u{feff}';
            ((!blank).then_some(Kind::Mark), first.len_utf8())
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn run(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
}

/// A string that is never closed ends with its line.
fn quoted(bytes: &[u8]) -> usize {
    let mut escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'\n' => return at,
            _ if byte == bytes[0] => return at + 1,
            _ => {}
        }
    }
    bytes.len()
}
