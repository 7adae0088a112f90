//! Cuts source text into tokens, comments and white space.
//!
//! Anchors are digests of these tokens and sessions store them, so how text is cut can never change.

use std::ops::Range;

use super::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Text,
    Mark,
    Comment,
    Blank,
}

/// Longest first.
const OPERATORS: [&str; 27] = [
    ">>>=", ">>>", "<<=", ">>=", "...", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "**", "<<",
    ">>", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "=>", ":=", "->",
];

/// The pieces that make up `source`, in order.
pub fn pieces(source: &str, language: Language) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let (mut start, mut depth) = (0, 0);
    std::iter::from_fn(move || {
        let rest = source.get(start..).filter(|rest| !rest.is_empty())?;
        let (mut kind, length) = cut(rest, language);
        if kind == Kind::Mark {
            depth = 0.max(depth + nesting(&rest[..length]));
        } else if language == Language::Vyper && is_long_string(rest) && depth == 0 {
            // One that starts its line, outside any bracket, is a docstring.
            let before = source[..start].trim_end_matches([' ', '\t']);
            if before.is_empty() || before.ends_with('\n') {
                kind = Kind::Comment;
            }
        }
        start += length;
        Some((kind, start - length..start))
    })
}

/// `source` without its comments. Every line keeps its number.
pub fn without_comments(source: &str, language: Language) -> String {
    let mut code = String::with_capacity(source.len());
    let mut from = 0;
    for (_, comment) in pieces(source, language).filter(|(kind, _)| *kind == Kind::Comment) {
        code.push_str(&source[from..comment.start]);
        code.extend(source[comment.clone()].matches('\n'));
        // `uint/**/x` is two tokens.
        let is_token = |c: char| !c.is_whitespace();
        if code.ends_with(is_token) && source[comment.end..].starts_with(is_token) {
            code.push(' ');
        }
        from = comment.end;
    }
    code + &source[from..]
}

pub fn nesting(token: &str) -> i32 {
    match token.as_bytes() {
        [b'(' | b'[' | b'{'] => 1,
        [b')' | b']' | b'}'] => -1,
        _ => 0,
    }
}

/// The kind and length of what `rest` starts with.
fn cut(rest: &str, language: Language) -> (Kind, usize) {
    let until = |end: &str| rest[end.len()..].find(end).map_or(rest.len(), |at| at + 2 * end.len());
    let bytes = rest.as_bytes();
    match (language, bytes) {
        (_, [b' ' | b'\n' | b'\t', ..]) => (Kind::Blank, run(bytes, |b| b.is_ascii_whitespace())),
        (Language::Solidity, [b'/', b'/', ..]) | (Language::Vyper, [b'#', ..]) => {
            (Kind::Comment, rest.find('\n').unwrap_or(rest.len()))
        }
        (Language::Solidity, [b'/', b'*', ..]) => (Kind::Comment, until("*/")),
        (Language::Vyper, _) if is_long_string(rest) => (Kind::Text, until(&rest[..3])),
        (_, [b'"' | b'\'', ..]) => (Kind::Text, quoted(rest, language)),
        (_, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => {
            (Kind::Number, run(bytes, |b| is_word(b) || b == b'.'))
        }
        (_, [first, ..]) if is_word(*first) => (Kind::Word, run(bytes, is_word)),
        (_, [_, b'=' | b'>' | b'<' | b'&' | b'|' | b'+' | b'-' | b'*' | b'.', ..]) => {
            let operator = OPERATORS.iter().find(|operator| rest.starts_with(**operator));
            (Kind::Mark, operator.map_or(1, |operator| operator.len()))
        }
        _ => {
            let first = rest.chars().next().unwrap_or(' ');
            let blank = first.is_whitespace() || first == '\u{feff}';
            (if blank { Kind::Blank } else { Kind::Mark }, first.len_utf8())
        }
    }
}

fn is_long_string(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..])
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

fn run(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !wanted(byte)).unwrap_or(bytes.len())
}

/// A string that is never closed ends with its line, or at a comment on it: a dataset's comments
/// state the answer, and a stray quote must not keep one in.
fn quoted(rest: &str, language: Language) -> usize {
    let bytes = rest.as_bytes();
    let (mut escaped, mut end) = (false, bytes.len());
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'\n' => {
                end = at;
                break;
            }
            _ if byte == bytes[0] => return at + 1,
            _ => {}
        }
    }
    rest[..end].find(if language == Language::Vyper { "#" } else { "//" }).unwrap_or(end)
}
