//! Reads what models write. Every reader takes time in proportion to its text.

mod analysis;
mod findings;
mod json;
mod names;
mod passages;
mod sections;
mod stance;

pub use analysis::analysis;
pub use findings::{class_of, findings};
pub use json::{json, number};
pub use passages::{Passage, passages, prose};
pub use stance::Stance;

use regex::{Regex, RegexBuilder};

/// Where the answer begins. What a model thinks first is not its answer, and thinking that never
/// ends leaves none.
fn answer_start(text: &str) -> usize {
    const END: &str = "</think>";
    match text.rfind(END) {
        Some(at) => at + END.len(),
        None if text.trim_start().starts_with("<think>") => text.len(),
        None => 0,
    }
}

/// Compiles one of this module's patterns: verbose, blind to case, and with ASCII word
/// boundaries, which keep the matcher on its fast path whatever the text holds.
fn pattern(source: &str) -> Regex {
    let source = source.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9_]");
    RegexBuilder::new(&source.replace('~', r"\x20+"))
        .case_insensitive(true)
        .ignore_whitespace(true)
        .build()
        .expect("the patterns are constants that every reader test compiles")
}

/// Each line of `text` from `start`, without its ending, and where it begins.
fn lines(text: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    text[start..].split_inclusive('\n').scan(start, |at, line| {
        let begins = *at;
        *at += line.len();
        Some((begins, line.trim_end()))
    })
}
