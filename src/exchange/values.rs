//! The JSON values in a file, whether it holds one, or one to a line.

use anyhow::{Result, anyhow};
use humansize::{BINARY, format_size};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value, error::Category};

use crate::host::files::MIB;

/// A value takes some 20 times its size in memory.
const LARGEST_VALUE: usize = 256 * MIB as usize;

/// A value, and the line of its file on which it begins.
#[derive(Debug)]
pub struct Located {
    pub line: usize,
    pub value: Value,
}

/// A mistake is named as `origin:line`, and ends the values.
pub fn values<'a>(origin: &'a str, text: &'a str) -> impl Iterator<Item = Result<Located>> + 'a {
    // Files that were joined end to end may each have begun with a byte-order mark.
    let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    let (mut rest, mut line) = (text, 1);
    std::iter::from_fn(move || {
        let start = rest.trim_start_matches(blank);
        line += rest[..rest.len() - start.len()].matches('\n').count();
        if is_too_large(start, LARGEST_VALUE) {
            rest = "";
            let limit = format_size(LARGEST_VALUE, BINARY);
            return Some(Err(anyhow!(
                "{origin}:{line}: the JSON is larger than the limit of {limit}"
            )));
        }
        let mut stream = Deserializer::from_str(start).into_iter();
        match stream.next()? {
            Ok(value) => {
                let located = Located { line, value };
                let read;
                (read, rest) = start.split_at(stream.byte_offset());
                line += read.matches('\n').count();
                Some(Ok(located))
            }
            Err(error) => {
                rest = "";
                Some(Err(mistake(origin, line, start, &error)))
            }
        }
    })
}

/// Whether the value that `text` starts with goes on past `limit`. It is only skipped over.
fn is_too_large(text: &str, limit: usize) -> bool {
    let first = |head| Deserializer::from_slice(head).into_iter::<IgnoredAny>().next();
    text.len() > limit
        && first(&text.as_bytes()[..limit]).is_some_and(|it| it.is_err_and(|error| error.is_eof()))
}

fn mistake(origin: &str, line: usize, text: &str, error: &serde_json::Error) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or(&message);
    // A line that was cut short fails only on the next, which is not the one to mend.
    let spread = text.lines().next().is_some_and(|first| first.trim_end().ends_with(['{', '[']));
    let line = if spread { line + error.line().saturating_sub(1) } else { line };
    if cause == "recursion limit exceeded" {
        anyhow!("{origin}:{line}: the JSON nests deeper than the limit of 127")
    } else if error.classify() == Category::Eof || (!spread && error.line() > 1) {
        anyhow!("{origin}:{line}: the JSON is cut short; mend or remove that line")
    } else {
        anyhow!("{origin}:{line}: not JSON ({cause}, column {})", error.column())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_on_one_value_and_not_on_all() {
        assert!(is_too_large("[1,2] [3]", 4));
        assert!(!is_too_large("[1,2] [3]", 5));
    }
}
