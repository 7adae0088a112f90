//! Code as tokens of a few kinds, which a terminal's theme or a page's style sheet can colour.

use std::sync::LazyLock;

use strum::Display;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::domain::Language;

/// A longer line stays plain: the grammars take quadratic time on one.
const LONGEST_LINE: usize = 1000;
/// Deeper nesting than this ends the highlighting.
const DEEPEST: usize = 200;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Token {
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

/// Where each token of a line ends. What follows the last is plain.
pub type Tokens = Vec<(usize, Token)>;

impl Token {
    /// The parts of `line`, which may have lost its line end since.
    pub fn cut<'a>(line: &'a str, tokens: &[(usize, Self)]) -> Vec<(Self, &'a str)> {
        let mut start = 0;
        let part = |&(end, token): &(usize, Self)| {
            let from = std::mem::replace(&mut start, end.min(line.len()));
            (from < start).then(|| (token, &line[from..start]))
        };
        tokens.iter().chain([&(line.len(), Self::Plain)]).filter_map(part).collect()
    }

    fn of(scopes: &ScopeStack) -> Self {
        let token = |scope: &Scope| TOKENS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        scopes.as_slice().iter().rev().find_map(token).map_or(Self::Plain, |(_, token)| *token)
    }
}

/// Takes a text's lines in order, each with its line end.
pub struct Highlighter {
    parser: ParseState,
    scopes: ScopeStack,
}

impl Highlighter {
    pub fn new(language: Language) -> Self {
        let syntax = SYNTAXES.find_syntax_by_extension(match language {
            Language::Solidity => "sol",
            Language::Vyper => "vy",
        });
        let syntax = syntax.unwrap_or_else(|| SYNTAXES.find_syntax_plain_text());
        Self { parser: ParseState::new(syntax), scopes: ScopeStack::new() }
    }

    /// Empty for a line that cannot be highlighted.
    pub fn line(&mut self, line: &str) -> Tokens {
        let within_limits = line.len() <= LONGEST_LINE && self.scopes.len() <= DEEPEST;
        within_limits.then(|| self.tokenise(line)).flatten().unwrap_or_default()
    }

    fn tokenise(&mut self, line: &str) -> Option<Tokens> {
        let mut tokens = Tokens::new();
        let mut close = |end: usize, scopes: &ScopeStack| {
            let token = Token::of(scopes);
            match tokens.last_mut() {
                Some((last, _)) if *last >= end => {}
                Some((last, kind)) if *kind == token => *last = end,
                _ => tokens.push((end, token)),
            }
        };
        for (at, operation) in self.parser.parse_line(line, &SYNTAXES).ok()? {
            close(at, &self.scopes);
            self.scopes.apply(&operation).ok()?;
        }
        close(line.len(), &self.scopes);
        Some(tokens)
    }
}
