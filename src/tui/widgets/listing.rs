//! A contract cut into lines, and then into tokens of a few kinds that a theme can style.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use ratatui::style::Style;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::{
    domain::{Contract, Language},
    tui::Theme,
};

/// A longer line stays plain: the grammars take quadratic time on one.
const LONGEST_LINE: usize = 1000;
/// Deeper nesting than this ends the highlighting.
const DEEPEST: usize = 200;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Plain,
    Comment,
    Keyword,
    Type,
    Function,
    String,
    Number,
    Builtin,
}

/// The first prefix that fits a scope decides.
static TOKENS: LazyLock<Vec<(Scope, Token)>> = LazyLock::new(|| {
    let prefixes = [
        ("comment", Token::Comment),
        ("string", Token::String),
        ("constant.numeric", Token::Number),
        ("constant.language", Token::Number),
        ("keyword.operator", Token::Plain),
        ("keyword", Token::Keyword),
        ("storage.modifier", Token::Keyword),
        ("storage.type.function", Token::Keyword),
        ("storage.type.contract", Token::Keyword),
        ("storage", Token::Type),
        ("constant.type", Token::Type),
        ("support.type", Token::Type),
        ("entity.name.function", Token::Function),
        ("variable.function", Token::Function),
        ("support.function", Token::Function),
        ("entity", Token::Type),
        ("variable.language", Token::Builtin),
        ("support", Token::Builtin),
    ];
    prefixes
        .into_iter()
        .filter_map(|(prefix, token)| Some((Scope::new(prefix).ok()?, token)))
        .collect()
});

/// Where each token of a line ends.
type Tokens = Vec<(usize, Token)>;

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
            let range = start..start + line.strip_suffix('\n').unwrap_or(line).len();
            start += line.len();
            range
        };
        let lines = contract.text.split_inclusive('\n').map(range).collect();
        Self { contract, lines, tokens: Arc::default() }
    }

    /// Slow, so for `Effects::compute`. `progress` is given the lines so far, ever less often,
    /// and says whether to go on.
    pub fn highlighted(mut self, mut progress: impl FnMut(&Self) -> bool) -> Self {
        let extension = match self.contract.language() {
            Language::Solidity => "sol",
            Language::Vyper => "vy",
        };
        let Some(syntax) = SYNTAXES.find_syntax_by_extension(extension) else { return self };
        let mut parser = ParseState::new(syntax);
        let mut scopes = ScopeStack::new();
        let mut tokens = Vec::with_capacity(self.len());
        for line in self.contract.text.clone().split_inclusive('\n') {
            tokens.push(tokenise(line, &mut parser, &mut scopes).unwrap_or_default());
            if scopes.len() > DEEPEST {
                break;
            }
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
        self.lines.get(index).map_or("", |range| &self.contract.text[range.clone()])
    }

    pub(super) fn spans(&self, index: usize, theme: &Theme) -> Vec<(&str, Style)> {
        let line = self.line(index);
        let mut start = 0;
        let mut spans = Vec::new();
        for &(end, token) in self.tokens.get(index).into_iter().flatten() {
            let end = end.min(line.len());
            spans.push((&line[start..end], token.style(theme)));
            start = end;
        }
        spans.push((&line[start..], Style::new()));
        spans
    }
}

fn tokenise(line: &str, parser: &mut ParseState, scopes: &mut ScopeStack) -> Option<Tokens> {
    if line.len() > LONGEST_LINE {
        return None;
    }
    let mut tokens = Tokens::new();
    let mut close = |end: usize, scopes: &ScopeStack| {
        let token = Token::of(scopes);
        match tokens.last_mut() {
            Some((last, _)) if *last >= end => {}
            Some((last, kind)) if *kind == token => *last = end,
            _ => tokens.push((end, token)),
        }
    };
    for (at, operation) in parser.parse_line(line, &SYNTAXES).ok()? {
        close(at, scopes);
        scopes.apply(&operation).ok()?;
    }
    close(line.len(), scopes);
    Some(tokens)
}

impl Token {
    fn of(scopes: &ScopeStack) -> Self {
        let token = |scope: &Scope| TOKENS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        scopes.as_slice().iter().rev().find_map(token).map_or(Self::Plain, |(_, token)| *token)
    }

    fn style(self, theme: &Theme) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Comment => theme.comment,
            Self::Keyword => theme.keyword,
            Self::Type => theme.types,
            Self::Function => theme.function,
            Self::String => theme.string,
            Self::Number => theme.number,
            Self::Builtin => theme.builtin,
        }
    }
}
