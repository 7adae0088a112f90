//! The code that a report shows with a finding.

use std::collections::BTreeSet;

use crate::{
    domain::{Language, Span, text::visible},
    exchange::highlight::{Highlighter, Token},
};

/// A function up to this long is shown whole, and a longer place is cut to this.
const LONGEST: u32 = 30;
const CONTEXT: u32 = 2;
const MOST_PLACES: usize = 8;
const WIDEST: usize = 240;

#[derive(Clone, Debug)]
pub struct Excerpt {
    pub(super) language: Language,
    pub(super) lines: Vec<Line>,
    /// The function around the main place, shown or not.
    pub(super) function: Option<Span>,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub number: u32,
    /// Without the indentation that all share, and with hidden characters made visible.
    pub text: String,
    /// Whether the finding is on it.
    pub marked: bool,
    /// Whether it was indented in the file.
    nested: bool,
    /// Whether lines were left out above it.
    pub after_gap: bool,
}

impl Excerpt {
    /// `file` is a contract's lines.
    pub fn of(file: &[&str], language: Language, places: &[Span], function: Option<Span>) -> Self {
        let around = |place: &Span| {
            let last = place.last.min(place.first.saturating_add(LONGEST)).saturating_add(CONTEXT);
            Span::new(place.first.saturating_sub(CONTEXT), last)
        };
        let whole = function.filter(|function| function.last - function.first < LONGEST);
        let outside = |place: &&Span| !whole.is_some_and(|it| it.overlaps(**place));
        let shown = places.iter().filter(outside).take(MOST_PLACES).map(around);
        let shown: BTreeSet<_> =
            shown.chain(whole).flat_map(|span| span.first.max(1)..=span.last).collect();
        let mut lines: Vec<Line> = Vec::new();
        for number in shown {
            let Some(text) = file.get(number as usize - 1) else { break };
            lines.push(Line {
                number,
                text: readable(text),
                marked: places.iter().any(|place| place.contains(number)),
                nested: text.trim().is_empty() || text.starts_with([' ', '\t']),
                after_gap: lines.last().is_some_and(|above| above.number + 1 < number),
            });
        }
        dedent(&mut lines);
        Self { language, lines, function }
    }

    /// Each line, cut into its tokens.
    pub(super) fn tokens(&self) -> Vec<Vec<(Token, &str)>> {
        let mut all = Vec::new();
        for run in self.lines.chunk_by(|_, below| !below.after_gap) {
            let mut highlighter = Highlighter::new(self.language);
            for opening in self.openings(&run[0]) {
                highlighter.line(opening);
            }
            all.extend(run.iter().map(|line| {
                let tokens = highlighter.line(&format!("{}\n", line.text));
                Token::cut(&line.text, &tokens)
            }));
        }
        all
    }

    /// Solidity's grammar knows a function only within a contract, and a statement only within a
    /// function. These stand in for what is above `first`, which would take long to highlight.
    fn openings(&self, first: &Line) -> &[&str] {
        let in_body = |it: Span| it.first < first.number && it.contains(first.number);
        let depth = match self.language {
            Language::Vyper => 0,
            Language::Solidity if self.function.is_some_and(in_body) => 2,
            Language::Solidity => usize::from(first.nested),
        };
        &["contract C {\n", "function f() {\n"][..depth]
    }

    /// With line numbers, and `>` beside the finding's own lines.
    pub(super) fn text(&self) -> String {
        let width = self.lines.last().map_or(0, |line| line.number.to_string().len());
        let line = |line: &Line| {
            let gap = if line.after_gap { "  ...\n" } else { "" };
            let mark = if line.marked { '>' } else { ' ' };
            format!("{gap}{mark} {:>width$} | {}", line.number, line.text).trim_end().to_owned()
        };
        Vec::from_iter(self.lines.iter().map(line)).join("\n")
    }
}

fn readable(line: &str) -> String {
    let (kept, cut) = line.split_at(line.floor_char_boundary(WIDEST));
    visible(kept).trim_end().replace('\t', "    ") + if cut.is_empty() { "" } else { "…" }
}

fn dedent(lines: &mut [Line]) {
    let indent = |line: &Line| line.text.len() - line.text.trim_start_matches(' ').len();
    let shared = lines.iter().filter(|line| !line.text.is_empty()).map(indent).min().unwrap_or(0);
    for line in lines {
        line.text.drain(..shared.min(line.text.len()));
    }
}
