//! The JSON inside an answer.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{answer_start, pattern};

/// How JSON begins, and Solidity and prose do not. An empty value counts only alone on its line.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\{\s*" | \[\s*[\{"] | (?m: ^[\x20\t]* (?: \[\s*\] | \{\s*\} ) [\x20\t\r]*$ )"#)
});

/// The largest object or array in an answer, whether bare, fenced or among prose.
///
/// Line breaks inside strings and trailing commas are forgiven. A part of a value that is broken
/// or cut off is never returned as if it were the whole.
pub fn json(text: &str) -> Option<Value> {
    let mut rest = &text[answer_start(text)..];
    let mut best: Option<(usize, Value)> = None;
    while let Some(opening) = OPENING.find(rest) {
        rest = rest[opening.start()..].trim_start();
        let (length, repaired) = balanced(rest)?;
        if best.as_ref().is_none_or(|(longest, _)| length >= *longest)
            && let Ok(value) = serde_json::from_str(&repaired)
        {
            best = Some((length, value));
        }
        rest = &rest[length..];
    }
    best.map(|(_, value)| value)
}

/// A number, in quotes or not.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// The length of the bracketed value that `text` begins with, and a strict copy of it.
fn balanced(text: &str) -> Option<(usize, String)> {
    let mut copy = String::new();
    let mut depth = 0_usize;
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '"' => copy_string(&mut chars.by_ref().map(|(_, c)| c), &mut copy)?,
            '{' | '[' => {
                depth += 1;
                copy.push(c);
            }
            '}' | ']' => {
                copy.truncate(copy.trim_end().trim_end_matches(',').len());
                copy.push(c);
                depth = depth.checked_sub(1)?;
                if depth == 0 {
                    return Some((at + 1, copy));
                }
            }
            _ => copy.push(c),
        }
    }
    None
}

fn copy_string(chars: &mut impl Iterator<Item = char>, copy: &mut String) -> Option<()> {
    copy.push('"');
    loop {
        match chars.next()? {
            '"' => break,
            '\\' => match chars.next()? {
                c @ ('"' | '\\' | '/' | 'b' | 'f' | 'n' | 'r' | 't' | 'u') => {
                    copy.extend(['\\', c]);
                }
                c => copy_plain(c, copy),
            },
            c => copy_plain(c, copy),
        }
    }
    copy.push('"');
    Some(())
}

fn copy_plain(c: char, copy: &mut String) {
    if c < ' ' {
        copy.push_str(&format!("\\u{:04x}", c as u32));
    } else {
        copy.push(c);
    }
}
