//! What screens draw on. It clips to the terminal, and makes all text harmless.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Layout, Margin, Position, Rect, Spacing},
    style::Style,
    symbols::merge::MergeStrategy,
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Widget},
};

use super::{Keys, Shared, Theme, widgets::text};

const THUMB: &str = "┃";

pub struct Canvas<'a> {
    pub theme: &'a Theme,
    pub shared: &'a Shared,
    pub(super) keys: &'a Keys,
    pub(super) screen: &'static str,
    pub(super) buffer: &'a mut Buffer,
    /// Where the terminal's own cursor shows, for typing.
    pub cursor: Option<Position>,
}

/// Side by side, for panes that share their borders.
pub fn columns<const N: usize>(area: Rect, widths: [Constraint; N]) -> [Rect; N] {
    Layout::horizontal(widths).spacing(Spacing::Overlap(1)).areas(area)
}

/// One above another, for panes that share their borders.
pub fn rows<const N: usize>(area: Rect, heights: [Constraint; N]) -> [Rect; N] {
    Layout::vertical(heights).spacing(Spacing::Overlap(1)).areas(area)
}

/// Row `n` of an area, which is empty if there is no such row.
pub fn row(area: Rect, n: usize) -> Rect {
    let n = n.min(area.height.into()) as u16;
    Rect { y: area.y + n, height: (area.height - n).min(1), ..area }
}

/// An area without its first `n` rows.
pub fn below(area: Rect, n: u16) -> Rect {
    let n = n.min(area.height);
    Rect { y: area.y + n, height: area.height - n, ..area }
}

impl Canvas<'_> {
    /// For ratatui's own widgets. Their text must have been through `domain::text::visible`.
    pub fn render(&mut self, widget: impl Widget, area: Rect) {
        let area = area.intersection(self.buffer.area);
        if !area.is_empty() {
            widget.render(area, self.buffer);
        }
    }

    /// Lays a style over what is there.
    pub fn tint(&mut self, area: Rect, style: Style) {
        self.buffer.set_style(area, style);
    }

    /// One line in the area's first row, aligned as it says, with `…` where it is cut.
    pub fn line<'l>(&mut self, area: Rect, line: impl Into<Line<'l>>) {
        let mut line = text::fit(line.into(), area.width.into());
        // ratatui would lay a line's style over the whole row.
        let style = std::mem::take(&mut line.style);
        line.spans.iter_mut().for_each(|span| span.style = style.patch(span.style));
        self.render(line, row(area, 0));
    }

    /// One row with something at each end. The left gives way.
    pub fn ends<'l>(&mut self, area: Rect, left: impl Into<Line<'l>>, right: impl Into<Line<'l>>) {
        let right = text::fit(right.into(), area.width.into());
        let taken = if right.width() == 0 { 0 } else { right.width() as u16 + 1 };
        self.line(Rect { width: area.width.saturating_sub(taken), ..area }, left);
        self.line(area, right.right_aligned());
    }

    /// Wrapped lines from the top, as many as fit. Returns how many rows they took.
    pub fn paragraph<'l>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'l>>) -> u16 {
        let wrapped = lines.into_iter().flat_map(|line| text::wrap(&line, area.width.into()));
        area.rows().zip(wrapped).map(|(row, line)| self.line(row, line)).count() as u16
    }

    /// What an empty pane says, centred. `{action}` stands for that action's key.
    pub fn empty(&mut self, area: Rect, message: &str) {
        let area = area.inner(Margin::new(1, 0));
        let lines = message.lines().map(|line| self.with_keys(line));
        let lines =
            Vec::from_iter(lines.flat_map(|line| text::wrap(&line, area.width.min(64).into())));
        let top = usize::from(area.height).saturating_sub(lines.len()) / 2;
        for (n, line) in lines.into_iter().enumerate() {
            self.line(row(area, top + n), line.centered());
        }
    }

    /// Dim text in which `{action}` stands for that action's key.
    pub fn with_keys(&self, text: &str) -> Line<'static> {
        let part = |(n, part): (usize, &str)| match n % 2 {
            0 => Span::styled(part.to_owned(), self.theme.dim),
            _ => Span::styled(self.key(part), self.theme.accent.bold()),
        };
        text.split(['{', '}']).enumerate().map(part).collect()
    }

    /// The first key of one of this screen's actions, or of a shared one, as the user has it.
    pub fn key(&self, action: &str) -> String {
        self.keys.label(self.screen, action)
    }

    /// A border, joined to its neighbours', and a title. Returns the inside.
    pub fn pane<'l>(&mut self, area: Rect, title: impl Into<Line<'l>>, focused: bool) -> Rect {
        self.pane_with(area, title, "", focused)
    }

    /// [`Self::pane`], with a note at the right of its title if there is room.
    pub fn pane_with<'l>(
        &mut self,
        area: Rect,
        title: impl Into<Line<'l>>,
        note: impl Into<Line<'l>>,
        focused: bool,
    ) -> Rect {
        let block =
            Block::bordered().border_type(BorderType::Rounded).merge_borders(MergeStrategy::Fuzzy);
        let left = Rect { width: area.width.min(1), ..area }.positions();
        let bar = Vec::from_iter(
            left.filter(|at| self.buffer.cell(*at).is_some_and(|cell| cell.symbol() == THUMB)),
        );
        self.render(block.border_style(self.theme.border), area);
        // The neighbour's scrollbar lies on the border that they share.
        bar.into_iter().for_each(|at| self.thumb(at));
        let top = row(area, 0).inner(Margin::new(1, 0));
        let style = if focused { self.theme.active } else { self.theme.strong };
        let used = self.label(top, title.into(), style, focused);
        let note = note.into();
        let width = note.width() as u16 + 2;
        if width > 2 && used + width <= top.width {
            self.label(Rect { x: top.right() - width, width, ..top }, note, self.theme.dim, false);
        }
        area.inner(Margin::new(1, 1))
    }

    /// [`Self::pane_with`], for a name that gives way to the note, keeping its end.
    pub fn pane_named(&mut self, area: Rect, name: &str, note: &str, focused: bool) -> Rect {
        let room = usize::from(area.width).saturating_sub(Line::raw(note).width() + 6);
        self.pane_with(area, text::tail(name, room.max(12)), note, focused)
    }

    /// Text set into a border. Returns its width.
    fn label(&mut self, area: Rect, line: Line, style: Style, uniform: bool) -> u16 {
        let mut line = text::fit(line, area.width.saturating_sub(2).into());
        if line.width() == 0 {
            return 0;
        }
        line.spans.insert(0, " ".into());
        line.spans.push(" ".into());
        let area = Rect { width: line.width() as u16, ..area };
        self.clear(area);
        self.render(line.patch_style(style), area);
        if uniform {
            self.tint(area, style);
        }
        area.width
    }

    pub fn clear(&mut self, area: Rect) {
        self.render(Clear, area);
        self.tint(area, self.theme.text);
    }

    /// A popup's frame, centred, with room for `width` by `height` if the area has it.
    /// `hints` are as for [`Self::with_keys`]. Returns the inside.
    pub fn popup(&mut self, area: Rect, title: &str, size: (u16, u16), hints: &str) -> Rect {
        let (width, height) = (size.0.saturating_add(4), size.1.saturating_add(2));
        // A sliver of the screen at each side would only be clutter.
        let width = if width.saturating_add(6) > area.width { area.width } else { width };
        let frame = area.centered(Constraint::Length(width), Constraint::Length(height));
        self.tint(area, Style::reset().patch(self.theme.text).patch(self.theme.dim));
        self.frame(frame, title, hints)
    }

    /// A popup's frame, exactly there. Returns the inside.
    pub fn frame(&mut self, frame: Rect, title: &str, hints: &str) -> Rect {
        self.clear(frame);
        let block = Block::bordered().border_type(BorderType::Rounded);
        self.render(block.border_style(self.theme.accent), frame);
        let edges = frame.inner(Margin::new(1, 0));
        self.label(row(edges, 0), title.into(), self.theme.active, true);
        let bottom = row(edges, usize::from(frame.height).saturating_sub(1).max(1));
        self.label(bottom, self.with_keys(hints), Style::new(), false);
        frame.inner(Margin::new(2, 1))
    }

    /// Marks on a pane's right border which part of `total` rows is in view.
    pub fn scrollbar(&mut self, inside: Rect, top: usize, shown: usize, total: usize) {
        let height = usize::from(inside.height);
        if shown >= total || height == 0 {
            return;
        }
        let length = (height * shown / total).max(1);
        let start = ((height - length) * top).div_ceil(total - shown).min(height - length);
        for y in start..start + length {
            self.thumb(Position::new(inside.right(), inside.y + y as u16));
        }
    }

    fn thumb(&mut self, at: Position) {
        if let Some(cell) = self.buffer.cell_mut(at).filter(|cell| cell.symbol() == "│") {
            cell.set_symbol(THUMB).set_style(self.theme.dim);
        }
    }
}
