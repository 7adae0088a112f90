//! A contract cut into lines, and then into tokens that a theme can style.

use std::{ops::Range, sync::Arc};

use ratatui::style::Style;

use crate::{
    domain::Contract,
    exchange::highlight::{Highlighter, Token, Tokens},
    tui::Theme,
};

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Listing {
    pub contract: Contract,
    lines: Arc<[Range<usize>]>,
    /// For the lines from the top that have been highlighted.
    tokens: Arc<[Tokens]>,
}

impl Listing {
    /// Plain text, at once.
    pub fn plain(contract: Contract) -> Self {
        let mut start = 0;
        let range = |line: &str| {
            let range = start..start + line.trim_suffix('\n').len();
            start += line.len();
            range
        };
        let lines = contract.text.split_inclusive('\n').map(range).collect();
        Self { contract, lines, tokens: Arc::default() }
    }

    /// Slow, so for `Effects::compute`. `progress` is given the lines so far, ever less often,
    /// and says whether to go on.
    pub fn highlighted(mut self, mut progress: impl FnMut(&Self) -> bool) -> Self {
        let mut highlighter = Highlighter::new(self.contract.language());
        let mut tokens = Vec::with_capacity(self.len());
        for line in self.contract.text.clone().split_inclusive('\n') {
            tokens.push(highlighter.line(line));
            if tokens.len() >= 128 && tokens.len().is_power_of_two() {
                self.tokens = tokens.as_slice().into();
                if !progress(&self) {
                    break;
                }
            }
        }
        Self { tokens: tokens.into(), ..self }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Counted from 0.
    pub fn line(&self, index: usize) -> &str {
        self.lines.get(index).map_or_default(|range| &self.contract.text[range.clone()])
    }

    pub(super) fn spans(&self, index: usize, theme: &Theme) -> Vec<(&str, Style)> {
        let parts = Token::cut(self.line(index), self.tokens.get(index).map_or(&[], Vec::as_slice));
        parts.into_iter().map(|(token, text)| (text, style(token, theme))).collect()
    }
}

fn style(token: Token, theme: &Theme) -> Style {
    match token {
        Token::Plain => Style::new(),
        Token::Comment => theme.comment,
        Token::Keyword => theme.keyword,
        Token::Type => theme.types,
        Token::Function => theme.function,
        Token::String => theme.string,
        Token::Number => theme.number,
        Token::Builtin => theme.builtin,
    }
}
