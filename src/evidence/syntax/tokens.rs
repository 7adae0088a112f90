//! Source text as tokens, without comments or white space.

use std::{ops::Range, sync::Arc};

pub use crate::domain::lexer::{Kind, nesting};
use crate::domain::{Language, Span, lexer};

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    line: u32,
}

#[derive(Debug)]
pub struct Tokens {
    source: Arc<str>,
    all: Box<[Token]>,
}

impl Tokens {
    pub fn of(source: Arc<str>, language: Language) -> Self {
        let mut all = Vec::with_capacity(source.len() / 6);
        let mut line = 1;
        for (kind, Range { start, end }) in lexer::pieces(&source, language) {
            if !matches!(kind, Kind::Comment | Kind::Blank) {
                all.push(Token { kind, start: start as u32, end: end as u32, line });
            }
            if matches!(kind, Kind::Comment | Kind::Blank | Kind::Text) {
                line += source[start..end].matches('\n').count() as u32;
            }
        }
        Self { source, all: all.into() }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Empty past the end.
    pub fn text(&self, index: usize) -> &str {
        self.all
            .get(index)
            .map_or_default(|token| &self.source[token.start as usize..token.end as usize])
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
        let before = self.all.get(index).map(|token| &self.source[..token.start as usize]);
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
