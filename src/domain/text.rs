//! Text from outside: decoded once on the way in, and made harmless on the way to a terminal.

use std::borrow::Cow;

/// UTF-8, or whatever a byte-order mark says. A stray byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Ends every line in `\n`. A lone `\r` ends a line too, as it does a comment for the compiler.
pub fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The line, from 1, that holds a byte.
pub fn line_at(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count()
}

/// Replaces whatever would steer a terminal, reorder text or hide in it with a visible mark.
/// Newlines and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            _ if !is_hidden(c) => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + c as u32)),
            '\x7f' => shown.push('␡'),
            _ => shown.push_str(&format!("‹U+{:04X}›", c as u32)),
        }
    }
    shown.into()
}

/// [`visible`], for a name or a cell that has one line.
pub fn visible_line(text: &str) -> Cow<'_, str> {
    match visible(text) {
        shown if shown.contains(['\n', '\t']) => shown.replace('\n', "␊").replace('\t', " ").into(),
        shown => shown,
    }
}

/// `1 finding`, `2 findings`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_marks_show() {
        assert_eq!(visible("a\x1b[2Jb\u{202e}c\u{9b}\n\t"), "a␛[2Jb‹U+202E›c‹U+009B›\n\t");
        assert_eq!(visible_line("a\nb\tc"), "a␊b c");
    }

    #[test]
    fn a_byte_order_mark_picks_the_encoding() {
        assert_eq!(decode(b"\xef\xbb\xbfab"), "ab");
        assert_eq!(decode(b"\xff\xfea\0b\0"), "ab");
        assert_eq!(decode(b"a\xe9b"), "a\u{fffd}b");
    }
}
