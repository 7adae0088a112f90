//! Cuts prose into the parts that are about a class, by its headings and lists.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{
    answer_start, lines,
    names::{Mention, Names},
    pattern,
};

/// A line of prose. Code blocks have none.
pub struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
    /// Within `text`.
    pub mentions: Vec<Mention>,
    /// The section that it belongs to.
    pub section: Option<usize>,
    /// Where in `text` a heading ends, or 0.
    pub body: usize,
}

/// A heading that names classes, and what stands under it.
pub struct Section {
    pub classes: Vec<usize>,
    pub range: Range<usize>,
    pub lines: Range<usize>,
    /// The last line before it that is in no section, such as `It is not vulnerable to:`.
    pub lead: Option<usize>,
    level: Level,
}

/// Smaller is further out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Heading(usize),
    Item { indent: usize, marker: Marker },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Marker {
    Number,
    None,
    Bullet,
}

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?: [\s\#*_<>|•\-+"'\[{] | \(?[0-9]{1,2}(?:\.[0-9]{1,2})*[.):|\x20] | [a-z][.)]\x20
              | (?:id|name|type|class|category|vulnerability|issue|finding|step)[*">]*
                (?: \x20*\#?[0-9]+[*]*\x20*[:.\-–—] | \x20*: ) )*"#,
    )
});
static LABEL_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[:|?] | \x20[\-–—]\x20 | \.\x20"));
static BRACKETS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\([^()]*\)?"));
/// Makes a sentence of what would otherwise be a label.
static VERB: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?: is|are|has|have|does|do|can|could|may|might|seems?|appears?|uses?|contains?
              | consider|implement|add|prevent|mitigate|fix|avoid|ensure|there )\b | ^no\b",
    )
});
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[\#*_\x20]* (?: (?:in~)?(?:summary|conclusion)s?[*_]*(?:,|:?[*_]*$) | overall | to~(?:sum|conclude)
            | (?:please~)?note | i~hope | finally | lastly | in~general | based~on~(?:the|this)~(?:above~)?analysis
            | (?:the~)?(?:other|remaining|rest)\b | no~other | as~for | regarding | apart~from
            | to~\w+~these | these~(?:are|vulnerabilities|issues) | (?:general~)?recommendations[*_:]*$
            | it(?:'s|~is)~(?:also~)?(?:important|worth|recommended) )",
    )
});
static MANY: LazyLock<Regex> = LazyLock::new(|| pattern(r"vulnerabilities | each~vulnerability"));
/// The keys that models put under a heading. They never end its section.
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?: explanation|description|analysis|reason\w*|verdict|status|present|absent|uncertain
             | recommendation|mitigation|impact|severity|fix|solution|location|conclusion|evidence )\b",
    )
});

/// A label has at most this many words besides the names in it.
const SPARE_WORDS: usize = 5;

pub struct Layout<'a> {
    pub lines: Vec<Line<'a>>,
    pub sections: Vec<Section>,
}

impl<'a> Layout<'a> {
    pub fn of(prose: &'a str, names: &Names) -> Self {
        let mut layout = Self { lines: Vec::new(), sections: Vec::new() };
        let (mut fence, mut after_blank) = (Fence::Outside, false);
        for (start, text) in lines(prose, answer_start(prose)) {
            let marks = text.trim_start().strip_prefix("```").filter(|rest| !rest.contains("```"));
            if let Some(language) = marks {
                fence = fence.past(language);
            } else if !text.is_empty() && fence != Fence::Code {
                let line = Line { start, text, mentions: names.find(text), section: None, body: 0 };
                if fence == Fence::Opened {
                    fence = if is_prose(&line) { Fence::Prose } else { Fence::Code };
                }
                if fence != Fence::Code {
                    layout.add(line, after_blank);
                }
            }
            if (fence == Fence::Code || marks.is_some())
                && let Some(open) = layout.open()
            {
                layout.sections[open].range.end = start + text.len();
            }
            after_blank = text.is_empty();
        }
        layout
    }

    fn open(&self) -> Option<usize> {
        self.lines.last()?.section
    }

    fn add(&mut self, mut line: Line<'a>, after_blank: bool) {
        let level = level(line.text);
        let open = self.open().map(|open| &self.sections[open]);
        match heading(&line) {
            Some((classes, body)) if open.is_some_and(|open| open.classes == classes) => {
                line.body = body;
                line.section = self.open();
            }
            Some((classes, body)) if open.is_none_or(|open| open.gives_way_to(level, &line)) => {
                let lead = match open {
                    Some(open) => open.lead,
                    None => self.lines.len().checked_sub(1),
                };
                let start = line.start + line.text.len() - line.text.trim_start().len();
                let lines = self.lines.len()..self.lines.len();
                line.body = body;
                line.section = Some(self.sections.len());
                self.sections.push(Section { classes, range: start..start, lines, lead, level });
            }
            _ if open.is_some_and(|open| open.ends_at(level, &line, after_blank)) => {}
            _ => line.section = self.open(),
        }
        if let Some(section) = line.section.map(|section| &mut self.sections[section])
            && line.text.contains(char::is_alphanumeric)
        {
            // A line that only introduces belongs to the passage once something follows it there.
            if section.lines.is_empty() || !line.text.trim_end_matches('*').ends_with(':') {
                section.range.end = line.start + line.text.len();
            }
            section.lines.end = self.lines.len() + 1;
        }
        self.lines.push(line);
    }
}

impl Section {
    /// A point nested under a heading starts a section only by a class's own name.
    fn gives_way_to(&self, level: Level, line: &Line) -> bool {
        level <= self.level || line.mentions.first().is_some_and(|mention| mention.formal)
    }

    fn ends_at(&self, level: Level, line: &Line, after_blank: bool) -> bool {
        let words = &line.text[MARKER.find(line.text).map_or(0, |marker| marker.end())..];
        let outermost = matches!(level, Level::Heading(_) | Level::Item { indent: 0, .. });
        let paragraph = level == Level::Item { indent: 0, marker: Marker::None };
        if outermost && after_blank && CLOSING.is_match(line.text) {
            true
        } else if FIELD.is_match(words) || words.is_empty() {
            false
        } else if paragraph {
            let ours = |mention: &Mention| self.classes.contains(&mention.class);
            let others = line.mentions.iter().filter(|m| m.formal && !ours(m)).count();
            let has_body = self.range.len() > 80;
            let leads_a_list = line.text.trim_end_matches('*').ends_with(':')
                && !line.mentions.iter().any(ours)
                && MANY.is_match(line.text);
            let elsewhere = others >= 3 || (others >= 1 && !line.mentions.iter().any(ours));
            (leads_a_list && (after_blank || has_body)) || (after_blank && has_body && elsewhere)
        } else {
            level <= self.level && !matches!(self.level, Level::Item { marker: Marker::None, .. })
        }
    }
}

/// Only code is skipped: some models fence their whole answer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fence {
    Outside,
    /// Its first line will tell.
    Opened,
    Code,
    Prose,
}

impl Fence {
    fn past(self, language: &str) -> Self {
        match (self, &*language.trim().to_ascii_lowercase()) {
            (Self::Outside, "json" | "markdown" | "md" | "yaml") => Self::Prose,
            (Self::Outside, "" | "text" | "txt" | "plaintext") => Self::Opened,
            (Self::Outside, _) => Self::Code,
            _ => Self::Outside,
        }
    }
}

fn is_prose(line: &Line) -> bool {
    let code = line.text.ends_with([';', '{']) || line.text.contains("//");
    line.text.trim() == "{" || (!code && heading(line).is_some())
}

fn level(line: &str) -> Level {
    let words = line.trim_start();
    let hashes = words.len() - words.trim_start_matches('#').len();
    let marker = if words.trim_start_matches('*').starts_with(|c: char| c.is_ascii_digit()) {
        Marker::Number
    } else if ["- ", "* ", "+ ", "• ", "– "].iter().any(|bullet| words.starts_with(bullet)) {
        Marker::Bullet
    } else {
        Marker::None
    };
    // Many models begin their answer with one stray space.
    let indent = (line.len() - words.len()).saturating_sub(1);
    if hashes > 0 { Level::Heading(hashes) } else { Level::Item { indent, marker } }
}

/// The classes that a line begins by naming, and where that label ends.
fn heading(line: &Line) -> Option<(Vec<usize>, usize)> {
    let first = line.mentions.first()?;
    let start = MARKER.find(line.text).map_or(0, |marker| marker.end()).min(first.range.start);
    let inside_name = |at: usize| {
        let next = line.mentions.partition_point(|mention| mention.range.end <= at);
        line.mentions.get(next).is_some_and(|mention| mention.range.contains(&at))
    };
    let ends = LABEL_END.find_iter(&line.text[start..]).map(|end| start + end.start());
    let end = ends.into_iter().find(|&at| !inside_name(at)).unwrap_or(line.text.len());

    let mut classes = Vec::new();
    let mut spare = String::new();
    let (mut at, mut depth) = (start, 0);
    for mention in line.mentions.iter().take_while(|mention| mention.range.end <= end) {
        let gap = &line.text[at..mention.range.start];
        depth += gap.matches('(').count() as isize - gap.matches(')').count() as isize;
        spare.extend([gap, " "]);
        at = mention.range.end;
        let aside = !classes.is_empty() && (depth > 0 || gap.contains(" to "));
        if !aside && !classes.contains(&mention.class) {
            classes.push(mention.class);
        }
    }
    spare.push_str(&line.text[at..end]);
    let spare = BRACKETS.replace_all(&spare, "");
    let words = spare.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 3).count();
    let label = !classes.is_empty() && words <= SPARE_WORDS && !VERB.is_match(&spare);
    label.then_some((classes, if end == line.text.len() { at } else { end }))
}
