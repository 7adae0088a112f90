//! Keeps one line of outside text from meaning anything in the document that holds it.

use crate::domain::text::{visible, visible_line};

/// A field that a spreadsheet will not take for a formula. Quoting is the CSV writer's job.
pub fn spreadsheet(text: &str) -> String {
    let text = visible(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t');
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// A whole document, with the same values, in which nothing can steer a terminal or hide in it.
pub fn json(value: &serde_json::Value) -> String {
    let mut escaped = String::new();
    for c in format!("{value:#}\n").chars() {
        if c < '\x7f' || visible(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            escaped.push(c);
        } else {
            escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}

pub fn markdown(text: &str) -> String {
    let text: Vec<char> = visible_line(text).chars().collect();
    let in_word = |at: usize| {
        at > 0 && [at - 1, at + 1].iter().all(|&i| text.get(i).is_some_and(|c| c.is_alphanumeric()))
    };
    let mut escaped = String::new();
    for (at, &c) in text.iter().enumerate() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if in_word(at) => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for c in visible_line(text).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // After a row's `\\`, these would be read as its arguments.
            '[' | ']' | '*' => escaped.extend(['{', c, '}']),
            '\\' => escaped.push_str(r"\textbackslash{}"),
            '~' => escaped.push_str(r"\textasciitilde{}"),
            '^' => escaped.push_str(r"\textasciicircum{}"),
            '<' => escaped.push_str(r"\textless{}"),
            '>' => escaped.push_str(r"\textgreater{}"),
            '|' => escaped.push_str(r"\textbar{}"),
            '≥' => escaped.push_str(r"$\geq$"),
            '†' => escaped.push_str(r"\dag{}"),
            '–' => escaped.push_str("--"),
            // Two in a row would be set as one dash.
            '-' if escaped.ends_with('-') => escaped.push_str("{}-"),
            '"' => escaped.push_str("''"),
            // The marks around a hidden character.
            '‹' => escaped.push('('),
            '›' => escaped.push(')'),
            _ if is_typeset(c) => escaped.push(c),
            _ => escaped.push_str(&format!("(U+{:04X})", c as u32)),
        }
    }
    escaped
}

/// pdfLaTeX, with no package, stops at any other character.
fn is_typeset(c: char) -> bool {
    (c <= 'ž' && !"«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų".contains(c)) || "—‘’“”•…€→".contains(c)
}
