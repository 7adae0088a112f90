//! Styled text, measured in cells: made harmless, cut and wrapped.

use std::borrow::Cow;

use ratatui::{
    style::Style,
    text::{Line, Span},
};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::{domain::text::visible_line, tui::Theme};

const TAB: usize = 4;
/// In bytes. A longer line is broken before it is wrapped.
pub const LONGEST_LINE: usize = 2000;

/// What one cell, or two, will show.
pub(super) struct Glyph<'a> {
    pub text: Cow<'a, str>,
    pub width: usize,
    pub style: Style,
}

/// Tabs become spaces up to the next stop, and hidden characters become marks.
pub(super) fn glyphs<'a>(
    spans: impl IntoIterator<Item = (&'a str, Style)>,
) -> impl Iterator<Item = Glyph<'a>> {
    let mut column = 0;
    let graphemes =
        spans.into_iter().flat_map(|(text, style)| text.graphemes(true).map(move |g| (g, style)));
    graphemes.map(move |(grapheme, style)| {
        let text = match grapheme {
            "\t" => Cow::from(&"    "[column % TAB..]),
            _ => visible_line(grapheme),
        };
        let width = text.width();
        column += width;
        Glyph { text, width, style }
    })
}

fn glyphs_of<'a>(line: &'a Line) -> impl Iterator<Item = Glyph<'a>> {
    glyphs(line.spans.iter().map(|span| (&*span.content, span.style)))
}

pub(super) fn join<'a>(glyphs: impl IntoIterator<Item = &'a Glyph<'a>>) -> Line<'static> {
    let mut spans: Vec<Span> = Vec::new();
    for glyph in glyphs {
        match spans.last_mut().filter(|span| span.style == glyph.style) {
            Some(span) => span.content.to_mut().push_str(&glyph.text),
            None => spans.push(Span::styled(glyph.text.to_string(), glyph.style)),
        }
    }
    spans.into()
}

/// At most `width` cells, ending in `…` if it was cut.
pub fn fit(line: Line<'_>, width: usize) -> Line<'_> {
    let plain = |span: &Span| span.content.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if line.spans.iter().map(|span| span.content.len()).sum::<usize>() <= width
        && line.iter().all(plain)
    {
        return line;
    }
    let mut used = 0;
    let mut kept = Vec::new();
    for glyph in glyphs_of(&line) {
        used += glyph.width;
        kept.push(glyph);
        if used > width {
            let mut style = Style::new();
            while used >= width
                && let Some(last) = kept.pop()
            {
                used -= last.width;
                style = last.style;
            }
            kept.extend((width > 0).then(|| Glyph { text: "…".into(), width: 1, style }));
            break;
        }
    }
    Line { spans: join(&kept).spans, style: line.style, alignment: line.alignment }
}

/// At most `width` cells, keeping the end: for paths.
pub fn tail(text: &str, width: usize) -> String {
    let text = visible_line(text);
    if text.width() <= width {
        return text.into();
    }
    let mut used = 1;
    let fits = |(_, grapheme): &(usize, &str)| {
        used += grapheme.width();
        used <= width
    };
    let start =
        text.grapheme_indices(true).rev().take_while(fits).last().map_or(text.len(), |(at, _)| at);
    format!("…{}", &text[start..])
}

/// At most `width` cells, keeping both ends: names in a list often differ only at one.
pub fn ends(text: &str, width: usize) -> String {
    let text = visible_line(text);
    if text.width() <= width {
        return text.into();
    }
    let end = tail(&text, width / 2 + 1);
    let start = fit(Line::raw(&*text), width + 1 - end.width().min(width + 1)).to_string();
    format!("{}{end}", start.trim_end_matches('…'))
}

/// [`ends`], in exactly `width` cells.
pub fn padded(text: &str, width: usize) -> String {
    let text = ends(text, width);
    format!("{text}{:1$}", "", width.saturating_sub(text.width()))
}

/// Rows of at most `width` cells, broken at spaces where there are any. There is always one.
/// All of them keep the line's indent, unless that would take most of the room.
pub fn wrap(line: &Line, width: usize) -> Vec<Line<'static>> {
    let glyphs = Vec::from_iter(glyphs_of(line));
    let is_space = |glyph: &Glyph| glyph.text.starts_with(' ');
    let spaces = |glyphs: &[Glyph]| glyphs.iter().take_while(|glyph| is_space(glyph)).count();
    let indent: usize = glyphs[..spaces(&glyphs)].iter().map(|glyph| glyph.width).sum();
    let indent = if (2..=width / 2).contains(&indent) { indent } else { 0 };
    let mut rows = Vec::new();
    let mut rest = &glyphs[..];
    while !rest.is_empty() || rows.is_empty() {
        let hang = if rows.is_empty() { 0 } else { indent };
        let mut used = hang;
        let fits = |glyph: &&Glyph| {
            used += glyph.width;
            used <= width
        };
        let mut end = rest.iter().take_while(fits).count().max(1).min(rest.len());
        if end < rest.len() {
            let last_space = rest[..=end].iter().rposition(is_space);
            end = last_space.filter(|&at| at > spaces(rest)).unwrap_or(end);
        }
        let mut row = join(&rest[..end]).style(line.style);
        row.spans.splice(..0, (hang > 0).then(|| " ".repeat(hang).into()));
        rows.push(row);
        rest = &rest[end + spaces(&rest[end..])..];
    }
    rows
}

/// The lines of a text, long ones in several pieces, so that wrapping one stays cheap.
pub fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let (piece, after) = rest?.split_at(rest?.floor_char_boundary(LONGEST_LINE));
            rest = Some(after).filter(|after| !after.is_empty());
            Some(piece)
        })
    })
}

/// A line of a model's prose, with headings, `**bold**` and `` `code` `` styled in place of their marks.
pub fn markdown<'a>(line: &'a str, theme: &Theme) -> Line<'a> {
    let heading = line.trim_start_matches('#');
    let (line, base) = match heading.strip_prefix(' ') {
        Some(title) if heading.len() < line.len() => (title, theme.strong),
        _ => (line, Style::new()),
    };
    let mut spans = Vec::new();
    let mut bold = false;
    let mut rest = line;
    while !rest.is_empty() {
        let style = if bold { theme.strong } else { base };
        if let Some((code, after)) = rest
            .strip_prefix('`')
            .and_then(|rest| rest.split_once('`'))
            .filter(|(code, _)| !code.is_empty())
        {
            spans.push(Span::styled(code, style.patch(theme.types)));
            rest = after;
        } else if let Some(after) =
            rest.strip_prefix("**").filter(|after| bold || opens_bold(after))
        {
            bold = !bold;
            rest = after;
        } else {
            let mark = rest.char_indices().skip(1).find(|(_, c)| matches!(c, '`' | '*'));
            let (text, after) = rest.split_at(mark.map_or(rest.len(), |(at, _)| at));
            spans.push(Span::styled(text, style));
            rest = after;
        }
    }
    spans.into()
}

/// Not the power in `10**18`.
fn opens_bold(after: &str) -> bool {
    after.starts_with(|c: char| !c.is_whitespace())
        && after.split_once("**").is_some_and(|(_, next)| !next.starts_with(char::is_alphanumeric))
}

/// `▰▰▰▱▱`
pub fn gauge(done: u64, total: u64, width: usize) -> String {
    let full = (done.min(total) * width as u64).checked_div(total).unwrap_or(0) as usize;
    "▰".repeat(full) + &"▱".repeat(width - full)
}

/// `.61`, `1.00`, or a dash where the rate is undefined.
pub fn rate(rate: Option<f64>) -> String {
    rate.map_or("–".into(), |rate| {
        format!("{rate:.2}").replace("-0.00", "0.00").replacen("0.", ".", 1)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_rows_keep_their_indent_and_every_character() {
        let rows =
            |text, width| Vec::from_iter(wrap(&Line::raw(text), width).iter().map(Line::to_string));
        assert_eq!(rows("\tone two three", 11), ["    one two", "    three"]);
        assert_eq!(rows("      one two", 9), ["      one", "two"]);
        assert_eq!(rows("a🌞b", 2), ["a", "🌞", "b"]);
    }
}
