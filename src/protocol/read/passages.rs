//! The built-in reader: where prose speaks of each class, and what it says there.

use std::ops::Range;

use super::{
    answer_start,
    names::Names,
    sections::{Layout, Line, Section},
    stance::{self, Cue, Stance, cues},
};
use crate::domain::{ClassId, Taxonomy, Verdicts};

/// What prose says of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub class: ClassId,
    /// Bytes of the prose: the class's section, or else the sentences that name it.
    pub range: Range<usize>,
    pub stance: Stance,
}

/// A passage for each class that the prose speaks of, in the taxonomy's order.
pub fn passages(prose: &str, taxonomy: &Taxonomy) -> Vec<Passage> {
    let layout = Layout::of(prose, &Names::of(taxonomy));
    let mut found: Vec<Option<Reading>> = vec![None; taxonomy.classes.len()];
    for section in &layout.sections {
        let reading = read_section(section, &layout.lines);
        for &class in &section.classes {
            offer(&mut found[class], reading.clone());
        }
    }
    for line in &layout.lines {
        read_sentences(line, &mut found);
    }
    let passage = |(class, reading): (&ClassId, Option<Reading>)| {
        let Reading { range, stance, .. } = reading?;
        Some(Passage { class: class.clone(), range, stance })
    };
    taxonomy.ids().zip(found).filter_map(passage).collect()
}

/// A verdict for every class: 1 where the prose claims it, and otherwise 0.
///
/// Empty for prose that neither names a class nor says that it found nothing: that is no answer.
pub fn prose(prose: &str, taxonomy: &Taxonomy) -> Verdicts {
    let passages = passages(prose, taxonomy);
    if passages.is_empty() && !stance::all_clear(&prose[answer_start(prose)..]) {
        return Verdicts::new();
    }
    let claimed =
        |id: &ClassId| passages.iter().any(|p| p.class == *id && p.stance == Stance::Present);
    taxonomy.ids().map(|id| (id.clone(), claimed(id))).collect()
}

/// How directly a reading speaks of its class, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Basis {
    /// A sentence in another class's section.
    Aside,
    /// A heading with nothing under it.
    Listed,
    Sentence,
    Section,
    /// A section with a verdict in so many words.
    Stated,
}

#[derive(Clone)]
struct Reading {
    basis: Basis,
    range: Range<usize>,
    stance: Stance,
}

/// The first of the most direct readings stands.
fn offer(best: &mut Option<Reading>, new: Reading) {
    match best {
        Some(old) if old.basis >= new.basis => {}
        // A closing summary gives the verdict, and the discussion stays the passage.
        Some(old) if old.basis == Basis::Section && old.range.len() > new.range.len() => {
            *old = Reading { range: old.range.clone(), ..new };
        }
        _ => *best = Some(new),
    }
}

fn read_section(section: &Section, lines: &[Line]) -> Reading {
    let body = || lines[section.lines.clone()].iter().map(|line| &line.text[line.body..]);
    let range = section.range.clone();
    if let Some(stance) = body().find_map(stance::stated) {
        return Reading { basis: Basis::Stated, range, stance };
    }
    let said = stance::weigh(body().flat_map(|line| cues(stance::without_menu(line))));
    // To list a class is to claim it, unless the list is introduced as what was not found.
    let lead = section.lead.map(|lead| lines[lead].text).filter(|lead| lead.len() < 400);
    let denied = lead
        .filter(|lead| lead.trim_end_matches('*').ends_with(':'))
        .is_some_and(|lead| cues(lead).last() == Some(Cue::Denial));
    let stance = if denied { Stance::Absent } else { said.unwrap_or(Stance::Present) };
    let words: usize = body().map(|line| line.split_whitespace().count()).sum();
    let basis = if said.is_some() || words > 4 { Basis::Section } else { Basis::Listed };
    Reading { basis, range, stance }
}

/// Reads each clause that names a class which has nothing more direct said of it.
fn read_sentences(line: &Line, found: &mut [Option<Reading>]) {
    let basis = if line.section.is_some() { Basis::Aside } else { Basis::Sentence };
    let mut mentions: Vec<_> = line.mentions.iter().rev().collect();
    mentions.retain(|mention| {
        mention.range.start >= line.body && (mention.formal || basis == Basis::Sentence)
    });
    if mentions.iter().all(|m| found[m.class].as_ref().is_some_and(|old| old.basis >= basis)) {
        return;
    }
    for clause in stance::clauses(line.text) {
        let named: Vec<_> =
            std::iter::from_fn(|| mentions.pop_if(|m| m.range.start < clause.end)).collect();
        if named.is_empty() {
            continue;
        }
        let words = &line.text[clause.clone()];
        let several = named.windows(2).filter(|pair| pair[0].class != pair[1].class).count() >= 2;
        let (stance, basis) = match stance::cue(words) {
            _ if several && stance::rules_out(words) => (Stance::Absent, basis),
            Some(Cue::Doubt) => (Stance::Unsure, basis),
            Some(Cue::Claim | Cue::Lack) => (Stance::Present, basis),
            Some(Cue::Denial | Cue::Comfort) => (Stance::Absent, basis),
            Some(Cue::Advice) | None => (Stance::Unsure, Basis::Aside),
        };
        // A paragraph about one class is its passage; in a mixed one, only the clause is.
        let alone = basis == Basis::Sentence && line.mentions.len() < 32 && {
            line.mentions.iter().all(|mention| mention.class == named[0].class)
        };
        let within = if alone { 0..line.text.len() } else { clause };
        let text = &line.text[within.clone()];
        let start = line.start + within.end - text.trim_start_matches([' ', ',']).len();
        let range = start..line.start + within.start + text.trim_end().len();
        for mention in named {
            offer(&mut found[mention.class], Reading { basis, range: range.clone(), stance });
        }
    }
}
