//! Cuts code into pieces that a style sheet can colour.

use std::sync::LazyLock;

use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::Excerpt;
use crate::domain::Language;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The style sheet's class for each of the grammar's scopes.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let classes = [
        ("comment", "comment"),
        ("string", "string"),
        ("constant", "constant"),
        ("keyword.operator", ""),
        ("keyword", "keyword"),
        ("storage", "keyword"),
        ("support.type", "constant"),
        ("entity.name", "name"),
    ];
    classes
        .into_iter()
        .filter_map(|(scope, class)| Some((Scope::new(scope).ok()?, class)))
        .collect()
});

/// A text and its class, which is empty for plain text.
pub type Piece = (&'static str, String);

/// The pieces of each line.
pub fn pieces(code: &Excerpt) -> Vec<Vec<Piece>> {
    let syntax = SYNTAXES.find_syntax_by_extension(match code.language {
        Language::Solidity => "sol",
        Language::Vyper => "vy",
    });
    let syntax = syntax.unwrap_or_else(|| SYNTAXES.find_syntax_plain_text());
    let mut all = Vec::new();
    for run in code.lines.chunk_by(|_, below| !below.after_gap) {
        let (mut state, mut scopes) = (ParseState::new(syntax), ScopeStack::new());
        for line in run {
            let pieces = cut(&format!("{}\n", line.text), &mut state, &mut scopes);
            all.push(pieces.unwrap_or_else(|| vec![("", line.text.clone())]));
        }
    }
    all
}

fn cut(line: &str, state: &mut ParseState, scopes: &mut ScopeStack) -> Option<Vec<Piece>> {
    let changes = state.parse_line(line, &SYNTAXES).ok()?;
    let mut pieces: Vec<Piece> = Vec::new();
    for (text, change) in ScopeRegionIterator::new(&changes, line) {
        scopes.apply(change).ok()?;
        let known = |scope: &Scope| CLASSES.iter().find(|(known, _)| known.is_prefix_of(*scope));
        let class = scopes.as_slice().iter().rev().find_map(known).map_or("", |(_, class)| class);
        let text = text.trim_end_matches('\n');
        match pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((last, so_far)) if *last == class => so_far.push_str(text),
            _ => pieces.push((class, text.into())),
        }
    }
    Some(pieces)
}
