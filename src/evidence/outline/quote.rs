//! Finding quoted code in a file, whatever its layout and whatever it leaves out.

use std::{cmp::Reverse, collections::BTreeMap, ops::Range, sync::LazyLock};

use regex::Regex;

use super::Outline;
use crate::{
    domain::{Language, Place, Span},
    evidence::syntax::tokens::{Kind, Tokens},
};

/// Statements of a quote, and occurrences of each, past which no more are looked for.
const MAX_PIECES: usize = 200;

/// The file's tokens as one string, each between NULs.
#[derive(Debug)]
pub struct Searchable {
    text: String,
    starts: Vec<usize>,
}

impl Outline {
    /// Whether every statement that `code` quotes is in the file.
    pub fn holds_quote(&self, code: &str) -> bool {
        let quote = self.read_quote(code);
        let pieces = self.pieces(&quote);
        !pieces.is_empty() && pieces.iter().all(|piece| self.occurrences(piece).next().is_some())
    }

    /// Where most of `code` stands, if at least half of it is in the file.
    pub fn place_quote(&self, code: &str) -> Option<Place> {
        self.find_quote(code, None).map(|span| self.place(vec![span]))
    }

    pub(super) fn find_quote(&self, code: &str, within: Option<Span>) -> Option<Span> {
        let quote = self.read_quote(code);
        let pieces = self.pieces(&quote);
        let mut homes = BTreeMap::<Option<usize>, (usize, Span)>::new();
        for piece in &pieces {
            let spans = self.occurrences(piece).map(|found| self.tokens.span(&found));
            let spans = spans.filter(|span| within.is_none_or(|within| within.overlaps(*span)));
            let mut seen = Vec::new();
            for span in spans.take(MAX_PIECES) {
                let home = self.index_at(span.first);
                if !seen.contains(&home) {
                    seen.push(home);
                    let (weight, all) = homes.entry(home).or_insert((0, span));
                    *weight += piece.len();
                    *all = Span::new(all.first.min(span.first), all.last.max(span.last));
                }
            }
        }
        let total: usize = pieces.iter().map(Vec::len).sum();
        let found: usize = homes.values().map(|(weight, _)| weight).sum();
        let best =
            homes.into_iter().min_by_key(|&(home, (weight, _))| (Reverse(weight), home.is_none()));
        best.filter(|_| found * 2 >= total).map(|(_, (_, span))| span)
    }

    pub(super) fn occurrences(&self, wanted: &[&str]) -> impl Iterator<Item = Range<usize>> {
        let Searchable { text, starts } = self.searchable.get_or_init(|| {
            let (mut text, mut starts) = (String::new(), Vec::new());
            for token in self.tokens.texts(0..self.tokens.count()) {
                starts.push(text.len());
                text.extend(["\0", token, "\0"]);
            }
            Searchable { text, starts }
        });
        let (needle, length) = (format!("\0{}\0", wanted.join("\0\0")), wanted.len());
        let mut from = 0;
        std::iter::from_fn(move || {
            let at = from + text[from..].find(&needle)?;
            from = at + 1;
            let start = starts.partition_point(|&start| start < at);
            Some(start..start + length)
        })
    }

    fn read_quote(&self, code: &str) -> Tokens {
        static DRESSING: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"(?mi)```\w*$|`|^[ \t]*(?:lines? |L)?\d+[ \t]*[:|](?:[ \t]|$)").ok()
        });
        let code = code.replace("\\n", "\n").replace('…', "...");
        let bare = DRESSING.as_ref().map(|dressing| dressing.replace_all(&code, " "));
        Tokens::of(bare.as_deref().unwrap_or(&code).into(), self.language)
    }

    /// The quote's statements, cut also where it leaves something out.
    fn pieces<'a>(&self, quote: &'a Tokens) -> Vec<Vec<&'a str>> {
        let is_cut = |&index: &usize| matches!(quote.text(index), ";" | "{" | "}" | "...");
        let same_statement = |a: &usize, b: &usize| {
            self.language == Language::Solidity || quote.line(*a) == quote.line(*b)
        };
        let indices: Vec<_> = (0..quote.count()).collect();
        let pieces = indices.split(is_cut).flat_map(|piece| piece.chunk_by(same_statement));
        pieces
            .filter(|piece| piece.iter().any(|&index| quote.kind(index) == Some(Kind::Word)))
            .map(|piece| piece.iter().map(|&index| quote.text(index)).collect())
            .take(MAX_PIECES)
            .collect()
    }
}
