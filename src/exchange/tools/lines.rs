//! From a report's lines and offsets to a contract's lines.

use std::{cell::OnceCell, ops::Range};

use super::claim::Site;
use crate::{
    corpus::{Corpus, LARGEST_CONTRACT, View},
    domain::{Contract, Span, text},
    evidence::Outline,
    host::files,
};

/// A contract, under one of the names that a report gives it.
pub struct Sheet<'a> {
    pub contract: &'a Contract,
    pub outline: Outline,
    corpus: &'a Corpus,
    /// The file that the tool read, where that is a copy of the contract with other comments.
    copy: Option<(Contract, View, View)>,
    saved: OnceCell<Saved>,
}

/// Offsets count in the file as it was saved, carriage returns and all.
struct Saved {
    bytes: LineEnds,
    characters: LineEnds,
}

/// The offset of each line's last unit, and the file's length.
struct LineEnds(Vec<usize>, usize);

impl LineEnds {
    fn of<T: PartialEq + From<u8>>(units: &[T]) -> Self {
        let is = |at: usize, unit: u8| units.get(at) == Some(&T::from(unit));
        let ends = |&at: &usize| is(at, b'\n') || (is(at, b'\r') && !is(at + 1, b'\n'));
        Self((0..units.len()).filter(ends).collect(), units.len())
    }

    fn span(&self, range: &Range<usize>) -> Option<Span> {
        let line = |offset: usize| self.0.partition_point(|&end| end < offset) as u32 + 1;
        let last = range.end.saturating_sub(1).max(range.start);
        (range.start < self.1).then(|| Span::new(line(range.start), line(last)))
    }
}

impl<'a> Sheet<'a> {
    pub fn find(corpus: &'a Corpus, name: &str) -> Option<Self> {
        let contract = corpus.find(name)?;
        let views = |copy| (View::bare(&copy), View::bare(contract), copy);
        let copy = corpus.copy(name).map(views).map(|(theirs, ours, copy)| (copy, theirs, ours));
        Some(Self {
            contract,
            outline: Outline::of(contract),
            corpus,
            copy,
            saved: OnceCell::new(),
        })
    }

    /// The lines of a claim whose sites are all in this file, the main ones first.
    pub fn lines(&self, sites: &[&Site]) -> Vec<Span> {
        let mut spans: Vec<_> = sites.iter().filter_map(|site| self.span(site)).collect();
        let Some(&main) = spans.first() else { return spans };
        // Slither names the function, and then the statements that it means.
        let within = |span: &Span| *span != main && main.contains(span.first);
        let functions = self.outline.functions();
        let next = &functions[functions.partition_point(|it| it.span.first < main.first)..];
        if spans.iter().any(within) {
            spans.retain(|span| *span != main);
            spans.sort_by_key(|span| !within(span));
        } else if next.iter().take(2).any(|function| within(&function.span)) {
            // A claim about a whole contract stands on its first line.
            spans[0] = Span::line(main.first);
        }
        let mut seen = std::collections::HashSet::new();
        spans.retain(|span| seen.insert(*span));
        spans
    }

    fn span(&self, site: &Site) -> Option<Span> {
        let by_bytes = site.bytes.as_ref().and_then(|bytes| self.saved().bytes.span(bytes));
        let span = match (site.lines, by_bytes) {
            // Aderyn gives the first line, and only its bytes say which is the last.
            (Some(lines), Some(bytes)) if lines == Span::line(bytes.first) => bytes,
            (Some(span), _) | (None, Some(span)) => span,
            (None, None) => self.saved().characters.span(site.characters.as_ref()?)?,
        };
        let Some((_, theirs, ours)) = &self.copy else { return Some(span) };
        let line = |line| ours.file_line(theirs.prompt_line(line)?);
        let first = line(span.first)?;
        Some(Span::new(first, line(span.last).unwrap_or(first)))
    }

    fn saved(&self) -> &Saved {
        self.saved.get_or_init(|| {
            let contract = self.copy.as_ref().map_or(self.contract, |(copy, ..)| copy);
            let bytes = files::read(&self.corpus.file(&contract.path), LARGEST_CONTRACT);
            // A session holds contracts whose files are on another machine.
            let bytes = bytes.unwrap_or_else(|_| contract.text.as_bytes().into());
            let characters: Vec<char> = text::decode(&bytes).chars().collect();
            Saved { bytes: LineEnds::of(&bytes), characters: LineEnds::of(&characters) }
        })
    }
}
