//! A contract's code, with line numbers, gutter marks, a cursor and a selection.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use ratatui::{
    layout::Rect,
    style::Style,
    text::{Line, Span as Text},
};

use regex::Regex;

use super::{List, Listing, text};
use crate::{
    domain::{Contract, Span},
    tui::{Canvas, Effects, Gesture, Motion, Mouse},
};

/// How far one key scrolls sideways, and how far all of them can.
const SIDE_STEP: usize = 8;
const WIDEST: usize = 4000;

/// What a screen adds to one line.
#[derive(Clone, Debug, Default)]
pub struct Decor {
    /// One cell, in the gutter.
    pub mark: Option<Text<'static>>,
    /// Laid over the whole row.
    pub style: Style,
}

#[derive(Debug, Default)]
pub struct Code {
    listing: Option<Listing>,
    /// Tells the highlighter that its contract has left the screen.
    abandoned: Arc<AtomicBool>,
    list: List,
    left: usize,
    /// The line at which a selection began.
    anchor: Option<u32>,
    /// Text to mark wherever it stands.
    pub sought: Option<Regex>,
}

impl Code {
    /// Shows a contract as plain text at once. Its highlighting comes as `message`,
    /// to be handed to [`Self::highlight`]. A changed file keeps its place.
    pub fn open<M: Send + 'static>(
        &mut self,
        contract: &Contract,
        fx: &mut Effects<M>,
        message: fn(Listing) -> M,
    ) {
        let shown = self.contract();
        if shown
            .is_some_and(|shown| shown.path == contract.path && shown.content == contract.content)
        {
            return;
        }
        let is_other_file = shown.is_none_or(|shown| shown.path != contract.path);
        std::mem::take(&mut self.abandoned).store(true, Ordering::Relaxed);
        let listing = Listing::plain(contract.clone());
        self.list.set_len(listing.len());
        if is_other_file {
            self.list.select(0);
            (self.left, self.anchor) = (0, None);
        }
        self.listing = Some(listing.clone());
        let (poster, abandoned) = (fx.poster(), self.abandoned.clone());
        let progress = move |so_far: &Listing| {
            !abandoned.load(Ordering::Relaxed) && poster.post(message(so_far.clone()))
        };
        fx.compute("highlight", move || Ok(message(listing.highlighted(progress))));
    }

    pub fn highlight(&mut self, listing: Listing) {
        if let Some(shown) =
            self.listing.as_mut().filter(|shown| shown.contract.content == listing.contract.content)
        {
            let contract = shown.contract.clone();
            *shown = listing;
            shown.contract = contract;
        }
    }

    pub fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref()
    }

    pub fn contract(&self) -> Option<&Contract> {
        self.listing.as_ref().map(|listing| &listing.contract)
    }

    /// The cursor's line, from 1.
    pub fn line(&self) -> u32 {
        self.list.selected().unwrap_or(0) as u32 + 1
    }

    pub fn go_to(&mut self, line: u32) {
        self.list.jump(line.saturating_sub(1) as usize);
        self.left = 0;
    }

    /// The selected lines, or else the cursor's.
    pub fn lines(&self) -> Span {
        Span::new(self.anchor.unwrap_or(self.line()), self.line())
    }

    pub fn is_selecting(&self) -> bool {
        self.anchor.is_some()
    }

    pub fn select(&mut self, on: bool) {
        self.anchor = on.then(|| self.line());
    }

    pub fn motion(&mut self, motion: Motion) {
        match motion {
            Motion::Left => self.left = self.left.saturating_sub(SIDE_STEP),
            Motion::Right => self.left = WIDEST.min(self.left + SIDE_STEP),
            _ => _ = self.list.motion(motion),
        }
    }

    /// Whether the mouse was over it. Dragging selects lines.
    pub fn mouse(&mut self, mouse: Mouse) -> bool {
        let from = self.line();
        let over = self.list.mouse(mouse);
        match mouse.gesture {
            Gesture::Click if over => self.anchor = None,
            Gesture::Drag if over => self.anchor = self.anchor.or(Some(from)),
            _ => {}
        }
        over
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        focused: bool,
        decor: impl Fn(u32) -> Decor,
    ) {
        let Some(listing) = &self.listing else { return };
        let theme = canvas.theme;
        let digits = listing.len().to_string().len().max(2);
        let window = self.list.window(area);
        canvas.scrollbar(area, window.start, window.len(), listing.len());
        for (index, row) in window.zip(area.rows()) {
            let number = index as u32 + 1;
            let Decor { mark, style } = decor(number);
            let number_style = if number == self.line() { theme.accent.bold() } else { theme.dim };
            let mut line = Line::from(mark.unwrap_or(" ".into()));
            line.push_span(Text::styled(format!(" {number:>digits$} "), number_style));
            let found = self.found(listing.line(index));
            line.extend(
                self.cut(
                    marked(listing.spans(index, theme), &found, theme.found),
                    row.width.into(),
                ),
            );
            let selected = self.lines().contains(number) && (focused || self.is_selecting());
            canvas.tint(row, if selected { theme.selection } else { style });
            canvas.line(row, line);
        }
    }

    fn found(&self, line: &str) -> Vec<Range<usize>> {
        let line = &line[..line.floor_char_boundary(WIDEST)];
        self.sought
            .iter()
            .flat_map(|sought| sought.find_iter(line))
            .map(|found| found.range())
            .collect()
    }

    /// The part of a line that is in view, and a little more so that the cut shows.
    fn cut(&self, spans: Vec<(&str, Style)>, width: usize) -> Line<'static> {
        let mut column = 0;
        let mut shown = Vec::new();
        for mut glyph in text::glyphs(spans).take(2 * (self.left + width)) {
            let start = column;
            column += glyph.width;
            if column <= self.left {
                continue;
            }
            if start < self.left {
                glyph.text = " ".repeat(column - self.left).into();
            }
            shown.push(glyph);
            if column > self.left + width {
                break;
            }
        }
        text::join(&shown)
    }
}

/// A line's spans, cut where the byte ranges begin and end, with `mark` laid over those.
fn marked<'a>(
    spans: Vec<(&'a str, Style)>,
    ranges: &[Range<usize>],
    mark: Style,
) -> Vec<(&'a str, Style)> {
    let mut pieces = Vec::new();
    let mut at = 0;
    for (mut text, style) in spans {
        while !text.is_empty() {
            let (edge, style) = match ranges.iter().find(|range| range.end > at) {
                Some(range) if range.start <= at => (range.end, style.patch(mark)),
                Some(range) => (range.start, style),
                None => (usize::MAX, style),
            };
            let (piece, rest) = text.split_at((edge - at).min(text.len()));
            pieces.push((piece, style));
            (text, at) = (rest, at + piece.len());
        }
    }
    pieces
}
