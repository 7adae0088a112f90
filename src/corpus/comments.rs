//! A lexer that knows just enough to tell comments from strings.

use std::ops::Range;

use crate::domain::Language;

/// `text` without its comments. Every line keeps its number.
pub fn remove(text: &str, language: Language) -> String {
    let mut code = String::with_capacity(text.len());
    let mut from = 0;
    for comment in (Comments { text, language, at: 0, depth: 0 }) {
        code.push_str(&text[from..comment.start]);
        code.extend(text[comment.clone()].matches('\n'));
        // `uint/**/x` is two tokens.
        let is_token = |c: char| !c.is_whitespace();
        if code.ends_with(is_token) && text[comment.end..].starts_with(is_token) {
            code.push(' ');
        }
        from = comment.end;
    }
    code + &text[from..]
}

struct Comments<'a> {
    text: &'a str,
    language: Language,
    at: usize,
    /// Open brackets, within which Vyper has no docstring.
    depth: usize,
}

impl Iterator for Comments<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        while self.at < self.text.len() {
            let start = self.at;
            if self.advance() {
                return Some(start..self.at);
            }
        }
        None
    }
}

impl Comments<'_> {
    /// Moves past one string, comment or byte, and says whether it was a comment.
    fn advance(&mut self) -> bool {
        use Language::{Solidity, Vyper};
        let start = self.at;
        let (end, is_comment) = match (self.language, &self.text.as_bytes()[start..]) {
            (Solidity, [b'/', b'/', ..]) | (Vyper, [b'#', ..]) => {
                (self.position_of(start, "\n").unwrap_or(self.text.len()), true)
            }
            (Solidity, [b'/', b'*', ..]) => {
                (self.position_of(start + 2, "*/").map_or(self.text.len(), |end| end + 2), true)
            }
            (Vyper, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
                let before = self.text[..start].trim_end_matches([' ', '\t']);
                let starts_line = before.is_empty() || before.ends_with('\n');
                (self.string_end(3), starts_line && self.depth == 0)
            }
            (_, [b'"' | b'\'', ..]) => (self.string_end(1), false),
            (_, [b'(' | b'[' | b'{', ..]) => {
                self.depth += 1;
                (start + 1, false)
            }
            (_, [b')' | b']' | b'}', ..]) => {
                self.depth = self.depth.saturating_sub(1);
                (start + 1, false)
            }
            _ => (start + 1, false),
        };
        self.at = end;
        is_comment
    }

    fn position_of(&self, from: usize, end: &str) -> Option<usize> {
        self.text[from..].find(end).map(|at| from + at)
    }

    /// A quote that its line does not close opens nothing, so it cannot keep a comment in.
    fn string_end(&self, quotes: usize) -> usize {
        let bytes = self.text.as_bytes();
        let quote = &bytes[self.at..self.at + quotes];
        let mut at = self.at + quotes;
        // An escaped quote outside a string: trying each of them would take quadratic time.
        let escaped = self.at > 0 && bytes[self.at - 1] == b'\\';
        while at < bytes.len() && !escaped {
            match bytes[at] {
                b'\\' => at += 2,
                b'\n' if quotes == 1 => break,
                _ if bytes[at..].starts_with(quote) => return at + quotes,
                _ => at += 1,
            }
        }
        if quotes == 1 || escaped { self.at + quotes } else { bytes.len() }
    }
}
