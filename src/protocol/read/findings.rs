//! From what an answer says to findings and classes.

use std::cmp::Reverse;

use super::{names::Names, passages};
use crate::{
    domain::{Class, ClassId, Finding, Taxonomy, Verdicts},
    evidence::Outline,
};

/// A finding for each positive verdict, with the class's passage as its reason.
///
/// `line_map` turns a line of the prompt into one of the file.
pub fn findings(
    prose: &str,
    verdicts: &Verdicts,
    taxonomy: &Taxonomy,
    outline: &Outline,
    line_map: impl Fn(u32) -> Option<u32>,
) -> Vec<Finding> {
    let flagged = |class: &&Class| verdicts.get(&class.id) == Some(&true);
    let mut classes = taxonomy.classes.iter().filter(flagged).peekable();
    let passages = if classes.peek().is_some() { passages(prose, taxonomy) } else { Vec::new() };
    let finding = |class: &Class| {
        let passage = passages.iter().find(|passage| passage.class == class.id);
        let passage = passage.map(|passage| &prose[passage.range.clone()]);
        let place = outline.place_passage(passage.unwrap_or_default(), &line_map);
        let reason = passage.unwrap_or("Flagged with no reason given.");
        Finding::new(Some(class.id.clone()), &class.name, place, reason)
    };
    classes.map(finding).collect()
}

/// The class that a free title such as `Re-entrancy in withdraw` names, if any.
///
/// A class's own name outranks its other names, and then the first named stands.
pub fn class_of(title: &str, taxonomy: &Taxonomy) -> Option<ClassId> {
    let class = taxonomy.named(title).or_else(|| {
        let mentions = Names::of(taxonomy).find(title);
        let best = mentions.iter().min_by_key(|mention| Reverse(mention.formal))?;
        taxonomy.classes.get(best.class)
    })?;
    Some(class.id.clone())
}
