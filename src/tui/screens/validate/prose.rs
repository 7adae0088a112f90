//! Prose with each class's passage lit, and tagged where it begins.

use std::ops::Range;

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span},
};

use crate::{
    domain::Taxonomy,
    protocol::read::Passage,
    tui::{
        Canvas, Theme,
        widgets::{Scroll, text},
    },
};

#[derive(Default)]
pub struct Prose {
    text: String,
    lines: Vec<Range<usize>>,
    /// Each with its class's place in the taxonomy, in the order of the text.
    passages: Vec<(usize, Range<usize>)>,
    pub scroll: Scroll,
}

/// How one class's passage shows.
pub struct Light {
    pub tag: Span<'static>,
    pub style: Style,
}

impl Prose {
    pub fn new(text: &str, passages: &[Passage], taxonomy: &Taxonomy) -> Self {
        let place =
            |p: &Passage| Some((taxonomy.ids().position(|id| *id == p.class)?, p.range.clone()));
        let mut passages: Vec<_> = passages.iter().filter_map(place).collect();
        passages.sort_by_key(|(_, range)| range.start);
        let mut prose = Self { text: text.into(), passages, ..Self::default() };
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            prose.add_line(start..start + line.trim_end().len());
            start += line.len();
        }
        prose
    }

    /// Rows are scarce, so an empty line stays only where it sets passages apart.
    fn add_line(&mut self, mut line: Range<usize>) {
        let within = self.passages.iter().any(|(_, range)| range.contains(&line.start));
        if line.is_empty() && (within || self.lines.last().is_none_or(Range::is_empty)) {
            return;
        }
        while line.len() > text::LONGEST_LINE {
            let end = self.text.floor_char_boundary(line.start + text::LONGEST_LINE);
            self.lines.push(line.start..end);
            line.start = end;
        }
        self.lines.push(line);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn first_class(&self) -> Option<usize> {
        self.passages.first().map(|(class, _)| *class)
    }

    pub fn speaks_of(&self, class: usize) -> bool {
        self.passages.iter().any(|(of, _)| *of == class)
    }

    /// Brings a class's passage to the top.
    pub fn show(&mut self, class: usize) {
        if let Some((_, range)) = self.passages.iter().find(|(of, _)| *of == class) {
            self.scroll.show(self.lines.partition_point(|line| line.end <= range.start));
        }
    }

    /// `lights` has one for each class. With none, the text is plain.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, lights: &[Light]) {
        let theme = canvas.theme;
        self.scroll
            .draw(canvas, area, self.lines.len(), |at| self.line(&self.lines[at], lights, theme));
    }

    fn line<'a>(&'a self, line: &Range<usize>, lights: &[Light], theme: &Theme) -> Line<'a> {
        let ends = self.passages.iter().flat_map(|(_, range)| [range.start, range.end]);
        let mut cuts =
            Vec::from_iter(ends.filter(|at| line.contains(at)).chain([line.start, line.end]));
        cuts.sort_unstable();
        cuts.dedup();
        let mut spans = Vec::new();
        for piece in cuts.windows(2).map(|ends| ends[0]..ends[1]) {
            let over = || self.passages.iter().filter(|(_, range)| range.contains(&piece.start));
            for (class, _) in over().filter(|(_, range)| range.start == piece.start) {
                spans.extend(
                    lights
                        .get(*class)
                        .map(|light| [light.tag.clone(), " ".into()])
                        .into_iter()
                        .flatten(),
                );
            }
            let innermost = over().min_by_key(|(_, range)| range.len());
            let style = match innermost.and_then(|(class, _)| lights.get(*class)) {
                Some(light) => light.style,
                None if self.passages.is_empty() => Style::new(),
                None => theme.dim,
            };
            let styled = text::markdown(&self.text[piece], theme).spans.into_iter();
            spans.extend(styled.map(|span| Span { style: style.patch(span.style), ..span }));
        }
        spans.into()
    }
}
