//! ScrawlD's vote (Yashavant et al.): a class is present where enough tools report it at one place.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::{Attempt, Class, ClassId, Finding, Place, Taxonomy};

/// One contract's labels, from what each named tool reported of it.
///
/// A class that too few tools looked for could never have won, so it gets no label.
pub fn labels(reports: &[(&str, Attempt)], taxonomy: &Taxonomy) -> BTreeMap<ClassId, bool> {
    let label = |class: &Class| {
        let voters = reports.iter().filter(|(_, report)| report.verdicts.contains_key(&class.id));
        let voters = count(voters);
        // Where a taxonomy sets no threshold: half the tools, which is how ScrawlD set its own.
        let needed = class.votes.map_or(voters.div_ceil(2), usize::from).max(1);
        (voters >= needed).then(|| (class.id.clone(), votes(reports, class, needed) >= needed))
    };
    taxonomy.classes.iter().filter_map(label).collect()
}

fn votes(reports: &[(&str, Attempt)], class: &Class, needed: usize) -> usize {
    if needed == 1 {
        return count(reports.iter().filter(|(_, it)| it.verdicts.get(&class.id) == Some(&true)));
    }
    let of_class = |finding: &&Finding| finding.class.as_ref() == Some(&class.id);
    let claims: Vec<(&str, &Place)> = (reports.iter())
        .flat_map(|(tool, it)| it.findings.iter().filter(of_class).map(|it| (*tool, &it.place)))
        .collect();
    // Tools put a reentrancy on the call, the write or the function, so ScrawlD compares functions.
    let at_function =
        |function| count(claims.iter().filter(|(_, it)| it.anchor.function == function));
    let at_line = |line| {
        count(claims.iter().filter(|(_, it)| it.lines.iter().any(|span| span.contains(line))))
    };
    let support = |place: &Place| match &place.anchor.function {
        Some(_) if class.rule() == "reentrancy" => at_function(place.anchor.function.clone()),
        _ => place.lines.iter().map(|span| at_line(span.first)).max().unwrap_or(0),
    };
    claims.iter().map(|(_, place)| support(place)).max().unwrap_or(0)
}

/// A tool has one vote, however many reports or findings it has.
fn count<'a, T: 'a>(by_tool: impl Iterator<Item = &'a (&'a str, T)>) -> usize {
    by_tool.map(|(tool, _)| *tool).collect::<BTreeSet<_>>().len()
}
