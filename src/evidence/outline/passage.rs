//! Placing a claim that is made in prose.

use std::sync::LazyLock;

use regex::Regex;

use super::Outline;
use crate::domain::{Place, Span};

/// Mentions of one kind in a passage, past which no more are looked for.
const MAX_MENTIONS: usize = 32;

impl Outline {
    /// The place that `prose` names. `line_map` turns a line of the prompt into one of the file.
    ///
    /// Models miscount lines, so a function's name comes first, and quoted code or lines only
    /// narrow it down. With none of the three, the place has no lines.
    pub fn place_passage(&self, prose: &str, line_map: impl Fn(u32) -> Option<u32>) -> Place {
        let functions = self.mentioned(prose);
        let lines = cited_lines(prose, line_map);
        let narrowed = |within: Option<Span>| {
            let inside = |span: &Span| within.is_none_or(|within| within.contains(span.first));
            let quoted = quotes(prose).find_map(|code| self.find_quote(code, within));
            quoted.or_else(|| lines.iter().copied().find(inside))
        };
        let span = |index: usize| self.functions[index].span;
        let main = match functions.first() {
            Some(overloads) => (overloads.iter().rev())
                .find_map(|&index| narrowed(Some(span(index))))
                .or(overloads.last().map(|&index| span(index))),
            None => narrowed(None),
        };
        let others = functions.iter().skip(1).filter_map(|overloads| overloads.last());
        self.place(main.into_iter().chain(others.map(|&index| span(index))).collect())
    }

    /// For each function that the prose names, in its order, all that have that name.
    fn mentioned(&self, prose: &str) -> Vec<Vec<usize>> {
        static NAME: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)*").ok());
        let mut found: Vec<Vec<usize>> = Vec::new();
        for word in NAME.iter().flat_map(|name| name.find_iter(prose)) {
            let (before, name, after) =
                (&prose[..word.start()], word.as_str(), &prose[word.end()..]);
            if found.len() == MAX_MENTIONS || before.ends_with('.') || !is_code(before, name, after)
            {
                continue;
            }
            let mut named = self.named(name);
            named.retain(|&index| {
                let function = &self.functions[index];
                // An old constructor is named like its contract, which prose names far more often.
                let constructor =
                    function.qualified.strip_suffix(name).and_then(|owner| owner.strip_suffix('.'))
                        == Some(name);
                (*function.name == *name || *function.qualified == *name)
                    && (!constructor || is_called_a_function(before, after))
            });
            if !named.is_empty() && !found.contains(&named) {
                found.push(named);
            }
        }
        found
    }
}

/// Whether a word is meant as a name, as "withdraw" in plain English is not.
fn is_code(before: &str, word: &str, after: &str) -> bool {
    (before.ends_with(['`', '"', '\'']) && after.starts_with(['`', '"', '\'']))
        || word.chars().skip(1).any(|c| c.is_uppercase() || c == '_' || c == '.')
        || word.starts_with('_')
        || is_called_a_function(before, after)
}

fn is_called_a_function(before: &str, after: &str) -> bool {
    let dressing = [' ', '`', '"', '\'', '*'];
    let (previous, next) = (before.trim_end_matches(dressing), after.trim_start_matches(dressing));
    after.starts_with('(')
        || ["function", "Function", "modifier", "method"]
            .iter()
            .any(|noun| previous.ends_with(noun) || next.starts_with(noun))
}

/// What stands between backticks and is more than a name.
fn quotes(prose: &str) -> impl Iterator<Item = &str> {
    let blocks = prose.split("```").enumerate().flat_map(|(index, part)| match index % 2 {
        0 => part.split('`').skip(1).step_by(2).collect(),
        _ => vec![part.strip_prefix("solidity").or(part.strip_prefix("vyper")).unwrap_or(part)],
    });
    let is_name = |code: &str| {
        code.trim_end_matches("()").chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    blocks.filter(move |code| !is_name(code.trim())).take(MAX_MENTIONS)
}

fn cited_lines(prose: &str, line_map: impl Fn(u32) -> Option<u32>) -> Vec<Span> {
    static LINES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\b(?:[Ll]ines?[\s:#*]*|L)(\d+)(?:\s*(?:-|–|to)\s*L?(\d+))?").ok()
    });
    let cited = LINES.iter().flat_map(|lines| lines.captures_iter(prose)).filter_map(|cited| {
        let line = |group: usize| line_map(cited.get(group)?.as_str().parse().ok()?);
        let first = line(1)?;
        Some(Span::new(first, line(2).unwrap_or(first)))
    });
    cited.take(MAX_MENTIONS).collect()
}
