//! Following a place from the code that was seen to the code that is there now.

use std::{collections::HashMap, time::Duration};

use anyhow::Result;
use similar::{DiffOp, DiffTag, TextDiff};

use crate::{
    domain::{Anchor, ContentHash, Contract, Place, Span},
    evidence::Outline,
    session::Store,
};

/// Past this a diff settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub(super) struct Follower<'a> {
    store: &'a Store,
    now: &'a Contract,
    outline: &'a Outline,
    past: HashMap<ContentHash, Past>,
}

/// An earlier text, against the present one.
struct Past {
    edits: Vec<DiffOp>,
    outline: Outline,
}

pub(super) struct Followed {
    /// Without lines, and with its old anchor, where the code is gone.
    pub place: Place,
    /// Whether the code itself differs, and not only where it stands.
    pub changed: bool,
}

impl<'a> Follower<'a> {
    pub fn new(store: &'a Store, now: &'a Contract, outline: &'a Outline) -> Self {
        Self { store, now, outline, past: HashMap::new() }
    }

    pub fn follow(
        &mut self,
        seen: &ContentHash,
        anchor: &Anchor,
        lines: &[Span],
    ) -> Result<Followed> {
        if *seen == self.now.content {
            let place = Place { lines: lines.into(), anchor: anchor.clone() };
            return Ok(Followed { place, changed: false });
        }
        let outline = self.outline;
        let past = self.past(seen)?;
        let found = match &anchor.function {
            Some(function) => past.in_function(outline, function, anchor, lines),
            None if lines.is_empty() => Some(outline.place(Vec::new())),
            None => past.moved(lines, false).map(|lines| outline.place(lines)),
        };
        Ok(match found {
            Some(place) => Followed { changed: place.anchor.code != anchor.code, place },
            None => Followed {
                place: Place { lines: Vec::new(), anchor: anchor.clone() },
                changed: true,
            },
        })
    }

    /// Lines that no anchor holds.
    pub fn lines(&mut self, seen: &ContentHash, lines: &[Span]) -> Result<Vec<Span>> {
        if *seen == self.now.content {
            return Ok(lines.into());
        }
        Ok(self.past(seen)?.moved(lines, false).unwrap_or_default())
    }

    fn past(&mut self, seen: &ContentHash) -> Result<&Past> {
        if !self.past.contains_key(seen) {
            let text = self.store.text(seen)?.unwrap_or_default();
            let (old, new) = (without_spaces(&text), without_spaces(&self.now.text));
            let edits =
                TextDiff::configure().timeout(DIFF_TIME).diff_lines(&old, &new).ops().into();
            let outline = Outline::of(&Contract::new(self.now.path.clone(), &text));
            self.past.insert(seen.clone(), Past { edits, outline });
        }
        Ok(&self.past[seen])
    }
}

impl Past {
    fn in_function(
        &self,
        now: &Outline,
        name: &str,
        anchor: &Anchor,
        lines: &[Span],
    ) -> Option<Place> {
        let namesakes: Vec<_> = (now.functions().iter())
            .filter(|function| *function.qualified == *name)
            .map(|function| (function.span, now.place(vec![function.span]).anchor))
            .collect();
        let moved = self.moved(lines, false);
        let holds_main = |span: Span| moved.as_ref().is_some_and(|m| span.contains(m[0].first));
        let best = namesakes.into_iter().max_by_key(|(span, candidate)| {
            (candidate == anchor, candidate.code == anchor.code, holds_main(*span))
        });
        let Some((span, anchor)) = best else {
            // It was renamed if its lines are still there. Lines that replaced it are other code.
            return self.moved(lines, true).map(|lines| now.place(lines));
        };
        let lines = match holds_main(span) {
            true => moved.unwrap_or_default(),
            false => self.carried(lines, span),
        };
        Some(Place { lines, anchor })
    }

    /// For a function that the diff lost: the same distance into it, as far as it now reaches.
    fn carried(&self, lines: &[Span], to: Span) -> Vec<Span> {
        let main = lines.first().map_or(0, |main| main.first);
        let from = self.outline.functions().iter().map(|f| f.span).find(|span| span.contains(main));
        let Some(from) = from else { return vec![Span::line(to.first)] };
        let carry = |line: u32| (to.first + line.saturating_sub(from.first)).min(to.last);
        let inside = lines.iter().filter(|span| span.overlaps(from));
        inside.map(|span| Span::new(carry(span.first), carry(span.last))).collect()
    }

    /// Where lines now are, or `None` if the main ones are gone.
    fn moved(&self, lines: &[Span], unchanged_only: bool) -> Option<Vec<Span>> {
        let mut spans = lines.iter().map(|span| self.span(*span, unchanged_only));
        let main = spans.next()??;
        Some(std::iter::once(main).chain(spans.flatten()).collect())
    }

    fn span(&self, span: Span, unchanged_only: bool) -> Option<Span> {
        let (start, end) = (span.first.saturating_sub(1) as usize, span.last as usize);
        let mut parts = self.edits.iter().filter_map(|edit| {
            let (tag, old, new) = edit.as_tag_tuple();
            let (from, to) = (start.max(old.start), end.min(old.end));
            let kept = tag == DiffTag::Equal || (tag == DiffTag::Replace && !unchanged_only);
            let line = |at: usize| ((new.start + at - old.start).min(new.end - 1) + 1) as u32;
            // Where more lines replaced these, any of the extra ones may be what they became.
            let last = || if to == old.end { new.end as u32 } else { line(to - 1) };
            (kept && from < to).then(|| (line(from), last()))
        });
        let (first, last) = parts.next()?;
        Some(Span::new(first, parts.next_back().map_or(last, |(_, last)| last)))
    }
}

fn without_spaces(text: &str) -> String {
    text.replace([' ', '\t'], "")
}

/// A unified diff of the edits between two texts that touch `around`, which is in the earlier one.
pub(super) fn difference(old: &str, new: &str, around: Span) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    let touches = |edit: &DiffOp| {
        let lines = edit.old_range();
        edit.tag() != DiffTag::Equal
            && lines.start < around.last as usize
            && lines.end >= around.first as usize
    };
    let mut unified = diff.unified_diff();
    let hunks =
        unified.context_radius(2).iter_hunks().filter(|hunk| hunk.ops().iter().any(touches));
    hunks.map(|hunk| hunk.to_string()).collect()
}
