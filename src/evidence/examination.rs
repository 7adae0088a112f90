//! What one contract's code says of each class.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    Outline, Slice, context,
    facts::{Facts, Gap, Model, Program},
    rules::{Hit, RULES, Rule},
};
use crate::domain::{
    Anchor, Class, Evidence, Finding, Grade, Language, Place, Severity, Span, Taxonomy,
};

#[derive(Debug)]
pub struct Examination {
    outline: Arc<Outline>,
    results: Vec<Results>,
    /// The first thing that was not understood, anywhere.
    gap: Option<(u32, Gap)>,
    /// The same, outside any one function.
    general_gap: Option<(u32, Gap)>,
    /// For each function that was followed, by its first line: what was not understood when it ran.
    followed: HashMap<u32, Option<(u32, Gap)>>,
}

/// A place where a rule finds its class supported or possible. A function has at most one a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub grade: Grade,
    /// Ascending.
    pub lines: Vec<u32>,
    pub reason: &'static str,
    pub place: Place,
    pub severity: Severity,
}

/// What one rule found.
#[derive(Debug)]
struct Results {
    rule: Rule,
    /// The strongest of all, then those that are the strongest in some function.
    hits: Vec<Hit>,
    sites: Vec<Site>,
    /// The sites' indexes, in the order of their anchors.
    by_anchor: Vec<usize>,
    /// Whether any hit leaves a claim standing in the grounded view.
    stands: bool,
    /// For each function, by its first line, the strongest hit that concerns it.
    strongest: HashMap<u32, usize>,
}

impl Site {
    pub fn evidence(&self) -> Evidence {
        Evidence { grade: self.grade, lines: self.lines.clone(), reason: self.reason.into() }
    }

    /// The site as a claim of its class.
    pub fn finding(&self, class: &Class) -> Finding {
        let (id, place) = (Some(class.id.clone()), self.place.clone());
        let finding = Finding::new(id, class.short(), place, self.reason);
        Finding { severity: Some(self.severity), ..finding }
    }
}

impl Examination {
    pub(super) fn new(outline: Arc<Outline>, program: &Program) -> Self {
        let Facts { models, gaps } = Facts::of(program);
        let results = RULES.into_iter().map(|rule| Results::new(rule, &models, &outline)).collect();
        let general_gap = match outline.language {
            Language::Vyper => Some((1, Gap::Vyper)),
            Language::Solidity => gaps.first().copied(),
        };
        let (mut followed, mut gap) = (HashMap::new(), general_gap);
        for (model, trace) in
            models.iter().flat_map(|model| model.traces.iter().map(move |trace| (model, trace)))
        {
            let own = trace.events.iter().find_map(|event| {
                Some((event.via.last().copied().unwrap_or(model.line), event.gap()?))
            });
            gap = gap.or(own);
            for &function in &trace.covers {
                let known: &mut Option<_> =
                    followed.entry(outline.tokens.line(function)).or_default();
                *known = known.or(own);
            }
        }
        Self { outline, results, gap, general_gap, followed }
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The evidence that a class is present anywhere in the contract.
    pub fn class(&self, class: &Class) -> Evidence {
        let Some(results) = self.results(class) else { return no_rule() };
        let Some(first) = results.sites.first() else {
            return results.without_site(results.hits.first(), self.gap);
        };
        let equals = results.sites.iter().take_while(|site| site.grade == first.grade);
        let lines: BTreeSet<_> = equals.flat_map(|site| site.lines.iter().copied()).collect();
        Evidence { lines: Vec::from_iter(lines), ..first.evidence() }
    }

    /// Supported sites first, then the more severe, then in the order of the file.
    pub fn sites(&self, class: &Class) -> &[Site] {
        self.results(class).map_or(&[], |results| &results.sites)
    }

    /// The evidence for one claim, in the functions that it names. It can be refuted there while
    /// its class is supported elsewhere. A claim that names none gets its class's evidence.
    pub fn finding(&self, finding: &Finding, taxonomy: &Taxonomy) -> Evidence {
        let Some(class) = finding.class.as_ref().and_then(|id| taxonomy.class(id)) else {
            return no_rule();
        };
        let Some(results) = self.results(class) else { return no_rule() };
        let own = results.site_at(&finding.place.anchor);
        let Some(functions) = self.functions_of(&finding.place) else {
            return own.map_or_else(|| self.class(class), Site::evidence);
        };
        let strongest =
            functions.iter().filter_map(|function| results.strongest.get(function)).min();
        match (own, strongest.map(|&index| &results.hits[index])) {
            (Some(site), hit) if hit.is_none_or(|hit| hit.grade <= site.grade) => site.evidence(),
            (_, Some(hit)) if hit.grade > Grade::Refuted => evidence(hit),
            (_, _) if functions.iter().any(|function| !self.followed.contains_key(function)) => {
                possible(
                    None,
                    self.general_gap.map_or(
                        "nothing in this file calls this function, so it was not followed",
                        |(_, gap)| gap.reason(),
                    ),
                )
            }
            (_, hit) => {
                let gap = functions.iter().find_map(|function| *self.followed.get(function)?);
                let mut evidence = results.without_site(hit, self.general_gap.or(gap));
                if evidence.grade == Grade::Refuted && !results.sites.is_empty() {
                    evidence.reason.insert_str(0, "in this function, ");
                }
                evidence
            }
        }
    }

    /// Whether the code that a finding quotes is in the file; `None` if it quotes none.
    pub fn quote_holds(&self, finding: &Finding) -> Option<bool> {
        let quote = finding.quote.as_deref().filter(|quote| !quote.trim().is_empty());
        quote.map(|quote| self.outline.holds_quote(quote))
    }

    /// Whether the grounded view leaves a system's claim of this class standing.
    ///
    /// A possible claim stands if some code was not understood, or if its whole pattern is there.
    pub fn keeps(&self, class: &Class) -> bool {
        self.gap.is_some() || self.results(class).is_none_or(|results| results.stands)
    }

    pub fn slices(&self) -> Vec<Slice> {
        context::slices(&self.outline)
    }

    fn results(&self, class: &Class) -> Option<&Results> {
        self.results.iter().find(|results| results.rule.name == class.rule())
    }

    /// The first lines of the functions that a place touches, if its main one is in a function.
    fn functions_of(&self, place: &Place) -> Option<Vec<u32>> {
        place.anchor.function.as_ref()?;
        let all = self.outline.functions();
        let touched = place.lines.iter().flat_map(|&span| {
            let first = all.partition_point(|function| function.span.last < span.first);
            all[first..].iter().take_while(move |function| function.span.overlaps(span))
        });
        Some(Vec::from_iter(touched.map(|function| function.span.first)))
            .filter(|all| !all.is_empty())
    }
}

impl Results {
    fn new(rule: Rule, models: &[Model], outline: &Outline) -> Self {
        let found = models
            .iter()
            .flat_map(|model| (rule.find)(model).into_iter().map(|hit| in_this_file(hit, model)));
        let mut hits: Vec<_> = found.collect();
        // Lines would tie or not by the file's layout, so equals keep the order in which they were found.
        hits.sort_by_key(|hit| Reverse((hit.grade, hit.severity)));
        let stands = hits.iter().any(|hit| hit.stands);
        let (sites, mut strongest, mut kept) = (sites(&hits, outline), HashMap::new(), Vec::new());
        for hit in hits {
            let known = strongest.len();
            for function in
                hit.lines.iter().chain(&hit.via).filter_map(|&line| outline.function_at(line))
            {
                strongest.entry(function.span.first).or_insert(kept.len());
            }
            if kept.is_empty() || strongest.len() > known {
                kept.push(Hit { via: Vec::new(), ..hit });
            }
        }
        kept.shrink_to_fit();
        let mut by_anchor = Vec::from_iter(0..sites.len());
        by_anchor.sort_by_key(|&index| &sites[index].place.anchor);
        Self { rule, sites, by_anchor, stands, hits: kept, strongest }
    }

    fn site_at(&self, anchor: &Anchor) -> Option<&Site> {
        let at =
            self.by_anchor.binary_search_by_key(&anchor, |&index| &self.sites[index].place.anchor);
        Some(&self.sites[self.by_anchor[at.ok()?]])
    }

    fn without_site(&self, cleared: Option<&Hit>, gap: Option<(u32, Gap)>) -> Evidence {
        match gap {
            Some((line, gap)) => possible((gap != Gap::Vyper).then_some(line), gap.reason()),
            None => {
                let reason = cleared.map_or(self.rule.absent, |hit| hit.reason).into();
                Evidence { grade: Grade::Refuted, lines: Vec::new(), reason }
            }
        }
    }
}

/// What lies wholly in another file is reported there, and only hinted at in its heirs.
fn in_this_file(hit: Hit, model: &Model) -> Hit {
    match hit.line {
        None if hit.grade > Grade::Refuted => Hit {
            grade: Grade::Possible,
            severity: Severity::Info,
            reason: "code that it inherits from another file may have it",
            line: Some(model.line),
            lines: vec![model.line],
            via: Vec::new(),
            ..hit
        },
        _ => hit,
    }
}

/// One site for each function and one for all that is outside them, from their strongest hits.
fn sites(hits: &[Hit], outline: &Outline) -> Vec<Site> {
    let mut groups = indexmap::IndexMap::<Option<u32>, (&Hit, u32, BTreeSet<u32>)>::new();
    for hit in hits.iter().filter(|hit| hit.grade > Grade::Refuted) {
        let Some(line) = hit.line else { continue };
        let home = outline.function_at(line).map(|function| function.span.first);
        let (first, _, lines) = groups.entry(home).or_insert((hit, line, BTreeSet::new()));
        if hit.grade == first.grade {
            lines.extend(&hit.lines);
        }
    }
    let site = |(hit, main, lines): (&Hit, u32, BTreeSet<u32>)| {
        let spans = [main].into_iter().chain(lines.iter().copied().filter(|&line| line != main));
        Site {
            grade: hit.grade,
            place: outline.place(spans.map(Span::line).collect()),
            lines: Vec::from_iter(lines),
            reason: hit.reason,
            severity: hit.severity,
        }
    };
    groups.into_values().map(site).collect()
}

fn evidence(hit: &Hit) -> Evidence {
    let lines = Vec::from_iter(BTreeSet::from_iter(hit.lines.iter().copied()));
    Evidence { grade: hit.grade, lines, reason: hit.reason.into() }
}

fn possible(line: Option<u32>, reason: &str) -> Evidence {
    Evidence { grade: Grade::Possible, lines: Vec::from_iter(line), reason: reason.into() }
}

fn no_rule() -> Evidence {
    possible(None, "no rule examines this kind of claim")
}
