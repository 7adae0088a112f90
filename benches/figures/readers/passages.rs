//! Whether the lit passage is the right one.
//!
//! `passages.csv` is a seeded random draw of answers (a file and its line) and classes. Each is
//! model-labelled with the first and last line of the answer that discuss the class. The labeller
//! saw the lit lines and their neighbours, and corrected them.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;
use solscope::protocol::read;

use super::{THESIS, dasp, recorded};
use crate::Bench;

#[derive(Deserialize)]
struct Label {
    file: String,
    line: usize,
    class: String,
    first: usize,
    last: usize,
}

impl Label {
    /// It begins on the same line, and the two share two thirds of all their lines.
    fn is_met_by(&self, (first, last): (usize, usize)) -> bool {
        let lines = |last: usize| last + 1 - self.first;
        first == self.first && 3 * lines(last.min(self.last)) >= 2 * lines(last.max(self.last))
    }
}

pub fn figure(bench: &Bench) -> Result<()> {
    let dasp = dasp()?;
    let files = THESIS.iter().map(|name| Ok((*name, recorded(bench, name)?)));
    let files: HashMap<_, _> = files.collect::<Result<_>>()?;
    let (mut mentioned, mut right) = (0, 0);
    for label in csv::Reader::from_reader(&include_bytes!("passages.csv")[..]).deserialize() {
        let label: Label = label?;
        let prose = &files[label.file.as_str()][label.line - 1].detection;
        let line = |at: usize| 1 + prose[..at].matches('\n').count();
        let passage = read::passages(prose, &dasp).into_iter().find(|p| *p.class == label.class);
        let lit = passage.map(|passage| (line(passage.range.start), line(passage.range.end)));
        mentioned += 1;
        if lit.is_some_and(|lit| label.is_met_by(lit)) {
            right += 1;
        } else {
            let Label { file, line, class, first, last } = label;
            println!("{file}:{line} {class}: lit {lit:?}, labelled ({first}, {last})");
        }
    }
    let share = 100.0 * f64::from(right) / f64::from(mentioned);
    println!("{right} of {mentioned} passages are the right one ({share:.1}%)");
    Ok(())
}
