//! Reads an analyzer's answer: a 0 or 1 for each class.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    answer_start, lines,
    names::{Mention, Names},
    pattern,
};
use crate::domain::{Taxonomy, Verdicts};

/// A digit that is no part of a number or of `0/1`, or a word that ends its phrase.
const VALUE: &str = r#"[\s*_`"'\[(<$]*
    (?: (?P<digit>[01]) (?: $ | [.,](?:$|[^0-9]) | \x20*[^\w\x20/.,%] | ~ (?:[^o/\x20]|o[^r]|or\w) )
      | (?P<word> present|yes|true|detected|found|vulnerable
                | absent|no|false|none|not~(?:present|detected|found|vulnerable|applicable) )
        [\x20*_`"'\])>]* (?: $ | [.,;:(}\-–—] | \|\x20*(?:$|[^apu\x20]) ) )"#;

/// What follows a name: words that add nothing, a separator, and the value.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"^(?: [\x20*_`"'\]>\\] | \([^()]*\) | \b(?:vulnerabilit(?:y|ies)|issues?|attacks?|risks?|bugs?)\b )*
           (?: [:=|\-–—→,\t]+>? | is~(?:marked~as|classified~as)? | \( | \x20 ) {VALUE}"#
    ))
});

/// A value that stands alone further on, or that a key or a conclusion introduces.
static CONCLUDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"(?: \b(?: answer|verdict|result|output|value|score|status|label|classification|conclusion
                   |ruling|present|presence|exists|detected|vulnerable|it|this )
               [*_"']* (?: \x20*[:=] | ~(?:is|would~be|should~be):? )
             | \b(?:marked|classified|scored|rated)~as | \b(?:so|thus|hence|therefore)[,:]? )
           {VALUE}"#
    ))
});
static ALONE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?: ^[\s*\-]* | [|.:]\x20 | \| ) [\x20*_`"'(\[]*
           (?: (?P<digit>[01]) | (?P<word>present|yes|absent|no|not~present) )
           [\x20*_`"')\].]* (?: $ | \|\x20*(?:$|[^apu\x20]) )"#,
    )
});
/// A table's next cell, where it only begins with a digit: `| 1 owner |`.
static WORDY_CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\x20*]*\|\x20*[01]~[a-z]"));
static JOINED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[\x20*]* (?: [,/&] | ,?\x20*(?:and|or) ) [\x20*]*$"));
/// What may stand before the name that a line is about.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^(?: [^a-z] | \b(?:id|name|class|type|category|vulnerability|for|the|swc)\b )*$"#)
});
/// The prompt's own example, repeated.
static EXAMPLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:example|e\.g\.) [:,]? \x20* ["“”'`]$"#));

/// How far from a name its surroundings are read, which keeps a line of many names linear.
const REACH: usize = 160;

/// The verdicts in an analyzer's answer, or `None` if it holds none.
///
/// A class that is missing, or that is given both values, has no verdict.
pub fn analysis(text: &str, taxonomy: &Taxonomy) -> Option<Verdicts> {
    let names = Names::of(taxonomy);
    let mut reading = Reading {
        stated: vec![Given::Nothing; taxonomy.classes.len()],
        concluded: vec![Given::Nothing; taxonomy.classes.len()],
        about: About::Nothing,
    };
    for (_, line) in lines(text, answer_start(text)).filter(|(_, line)| !line.is_empty()) {
        reading.line(line, &names.find(line));
    }
    let given = reading.stated.iter().zip(&reading.concluded);
    let verdicts: Verdicts = taxonomy
        .ids()
        .zip(given)
        .filter_map(|(id, given)| match given {
            (Given::One(value), _) | (Given::Nothing, Given::One(value)) => {
                Some((id.clone(), *value))
            }
            _ => None,
        })
        .collect();
    (!verdicts.is_empty()).then_some(verdicts)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Given {
    Nothing,
    One(bool),
    Both,
}

impl Given {
    fn add(&mut self, value: bool) {
        let agrees = *self == Self::Nothing || *self == Self::One(value);
        *self = if agrees { Self::One(value) } else { Self::Both };
    }
}

/// What a value with no name beside it would be about.
enum About {
    Nothing,
    Class(usize),
    /// A table with a class to a column.
    Columns(Vec<Option<usize>>),
}

struct Reading {
    /// Right after the class's name. These outrank the others.
    stated: Vec<Given>,
    concluded: Vec<Given>,
    about: About,
}

impl Reading {
    fn line(&mut self, line: &str, mentions: &[Mention]) {
        if self.read_stated(line, mentions) {
            self.about = About::Nothing;
            return;
        }
        let mut rest = line;
        if let Some(columns) = columns(line, mentions) {
            self.about = About::Columns(columns);
            return;
        } else if let Some(first) = mentions.first()
            && LEAD.is_match(&line[..first.range.start])
        {
            self.about = About::Class(first.class);
            rest = &line[first.range.end..];
        }
        match &self.about {
            About::Nothing => {}
            &About::Class(class) => {
                if let Some(value) = value(&CONCLUDED, rest).or_else(|| value(&ALONE, rest)) {
                    self.concluded[class].add(value);
                    self.about = About::Nothing;
                }
            }
            About::Columns(columns) => {
                for (class, cell) in columns.iter().zip(line.split('|')) {
                    if let (Some(class), Some(value)) = (class, value(&ALONE, cell)) {
                        self.stated[*class].add(value);
                    }
                }
            }
        }
    }

    /// From the right, so that `Randomness, Front-Running: 0` gives the value to both.
    fn read_stated(&mut self, line: &str, mentions: &[Mention]) -> bool {
        let mut any = false;
        let mut next: Option<(usize, bool)> = None;
        for Mention { class, range, .. } in mentions.iter().rev() {
            let before =
                &line[line.ceil_char_boundary(range.start.saturating_sub(20))..range.start];
            let after = &line[range.end..line.floor_char_boundary(range.end + REACH)];
            let shared = next.filter(|(start, _)| JOINED.is_match(&line[range.end..*start]));
            let stated = value(&STATED, after).filter(|_| !WORDY_CELL.is_match(after));
            let given = stated.or(shared.map(|(_, value)| value));
            next = given.filter(|_| !EXAMPLE.is_match(before)).map(|value| (range.start, value));
            if let Some((_, value)) = next {
                self.stated[*class].add(value);
                any = true;
            }
        }
        any
    }
}

/// The class of each cell, if this line heads a table with several classes across it.
fn columns(line: &str, mentions: &[Mention]) -> Option<Vec<Option<usize>>> {
    if mentions.len() < 2 || !line.contains('|') {
        return None;
    }
    let mut end = 0;
    let mut mentions = mentions.iter().peekable();
    let class_of = |cell: &str| {
        end += cell.len() + 1;
        let within = std::iter::from_fn(|| mentions.next_if(|m| m.range.start < end));
        within.last().filter(|m| cell.trim().len() <= 2 * m.range.len()).map(|m| m.class)
    };
    let columns: Vec<_> = line.split('|').map(class_of).collect();
    let mut classes = columns.iter().flatten();
    let first = classes.next()?;
    classes.any(|class| class != first).then_some(columns)
}

fn value(pattern: &Regex, text: &str) -> Option<bool> {
    let found = pattern.captures(text)?;
    let value = found.name("digit").or(found.name("word"))?.as_str().to_ascii_lowercase();
    Some(!(value.starts_with("no") || ["0", "absent", "false"].contains(&value.as_str())))
}
