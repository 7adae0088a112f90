//! Finds the names of classes in text, however they are cased, hyphenated or inflected.

use std::{cmp::Reverse, ops::Range};

use crate::domain::Taxonomy;

/// One place where a text names a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The class's place in its taxonomy.
    pub class: usize,
    pub range: Range<usize>,
    /// By the class's own name, as opposed to a word that also has an everyday use.
    pub formal: bool,
}

pub struct Names {
    /// By first byte, and then longest first.
    names: Vec<Name>,
}

struct Name {
    stems: String,
    class: usize,
    formal: bool,
    /// `RENT` is a class, and rent is not.
    acronym: bool,
}

impl Names {
    pub fn of(taxonomy: &Taxonomy) -> Self {
        let mut names = Vec::new();
        for (index, class) in taxonomy.classes.iter().enumerate() {
            let mut add = |name: &str, formal| {
                let stems = Stems::of(name).letters.replace(BREAK, "");
                let acronym = name.len() <= 5 && capitals(name) >= 2;
                names.push(Name { stems, class: index, formal, acronym });
            };
            for name in class.names() {
                let own = [class.id.as_str(), &class.name, class.short()].contains(&name);
                add(name, own || capitals(name) >= 2);
            }
            class.swc.iter().for_each(|swc| add(&format!("SWC-{swc}"), true));
        }
        names.retain(|name| !name.stems.is_empty());
        names.sort_by_key(|name| (name.stems.as_bytes()[0], Reverse(name.stems.len())));
        Self { names }
    }

    /// In order, and never overlapping: the longest name wins.
    pub fn find(&self, text: &str) -> Vec<Mention> {
        let Stems { letters, words } = Stems::of(text);
        let mut mentions = Vec::new();
        let mut next = 0;
        while let Some(word) = words.get(next) {
            let rest = &letters[word.stem.start..];
            let found = self.starting_like(rest).iter().find_map(|name| {
                if !rest.starts_with(&name.stems) {
                    return None;
                }
                let end = word.stem.start + name.stems.len();
                let last = next + words[next..].iter().position(|word| word.stem.end >= end)?;
                let range = word.text.start..words[last].text.end;
                let cased = !name.acronym || capitals(&text[range.clone()]) >= 2 || next == 0;
                (words[last].stem.end == end && cased)
                    .then_some((last, Mention { class: name.class, range, formal: name.formal }))
            });
            next = found.as_ref().map_or(next, |(last, _)| *last) + 1;
            mentions.extend(found.map(|(_, mention)| mention));
        }
        mentions
    }

    fn starting_like(&self, stems: &str) -> &[Name] {
        let first = stems.as_bytes()[0];
        let from = self.names.partition_point(|name| name.stems.as_bytes()[0] < first);
        let to = self.names.partition_point(|name| name.stems.as_bytes()[0] <= first);
        &self.names[from..to]
    }
}

fn capitals(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_uppercase).count()
}

/// Stands for punctuation that no name reaches across.
const BREAK: char = '|';

/// A text as the stems of its words, run together, so that `re-entrancy` reads as `reentrancy`.
struct Stems {
    letters: String,
    words: Vec<Word>,
}

struct Word {
    text: Range<usize>,
    stem: Range<usize>,
}

impl Stems {
    fn of(text: &str) -> Self {
        let mut stems = Self { letters: String::with_capacity(text.len()), words: Vec::new() };
        let mut open = None;
        for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
            if c.is_alphanumeric() {
                open.get_or_insert((at, stems.letters.len()));
                if c.is_ascii() {
                    stems.letters.push(c.to_ascii_lowercase());
                } else {
                    stems.letters.extend(c.to_lowercase());
                }
                continue;
            }
            if let Some((start, stem)) = open.take() {
                stems.letters.truncate(stem + stem_length(&stems.letters[stem..]));
                stems.words.push(Word { text: start..at, stem: stem..stems.letters.len() });
            }
            let joins = matches!(c, ' ' | '-' | '_' | '\\' | '\u{a0}' | '\u{2010}' | '\u{2011}')
                || (c == '.' && !text[at + 1..].starts_with(' '));
            if !joins {
                stems.letters.push(BREAK);
            }
        }
        stems
    }
}

/// Endings that do not change which class is meant, each with how much of it to drop.
const ENDINGS: [(&str, usize); 12] = [
    ("ncies", 4),
    ("nces", 3),
    ("ncy", 2),
    ("nce", 2),
    ("nt", 1),
    ("nning", 4),
    ("ing", 3),
    ("ities", 3),
    ("ity", 1),
    ("sses", 2),
    ("ss", 0),
    ("s", 1),
];

fn stem_length(word: &str) -> usize {
    let ending = ENDINGS.iter().find(|(ending, _)| word.ends_with(ending));
    match ending {
        // A short word keeps its ending: `front` is no form of `fron`.
        Some(("nt", _)) if word.len() <= 5 => word.len(),
        Some((_, drop)) if word.len() >= drop + 3 => word.len() - drop,
        _ => word.len(),
    }
}
