//! SARIF 2.1.0. A rejected finding is a suppressed result; an unsure one is left for review.

use anyhow::Result;
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Item, Report};
use crate::{
    domain::{
        Anchor, ClassId, Critique, Finding, Judgement, Ruling, Severity, Span, Taxonomy, Topic,
        digest,
    },
    evidence::Outline,
};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'@');

/// What SARIF has no word for, in a property of each result, so that an import gets it back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stated {
    class: Option<ClassId>,
    title: String,
    severity: Option<Severity>,
    lines: Vec<Span>,
    /// The code that the judgement is about.
    pub anchor: Anchor,
    /// The first line of the anchor's function, by which lines follow a function that has moved.
    function_line: Option<u32>,
    #[serde(default)]
    critiques: Vec<Critique>,
    pub judgement: Option<Judgement>,
}

impl Stated {
    pub const PROPERTY: &str = "solscope";

    /// The finding, in the file as it is now.
    pub fn finding(&self, reason: String, outline: &Outline, taxonomy: &Taxonomy) -> Finding {
        let same = |span: &Span| outline.place(vec![*span]).anchor == self.anchor;
        let named = outline.functions().iter();
        let named = named.filter(|it| Some(&it.qualified) == self.anchor.function.as_ref());
        let moved = named.map(|function| function.span).find(same).zip(self.function_line);
        let (to, from) = moved.map_or((0, 0), |(now, was)| (now.first, was));
        let follow = |line: u32| line.saturating_add(to).saturating_sub(from);
        let lines = self.lines.iter().map(|span| Span::new(follow(span.first), follow(span.last)));
        let class = self.class.clone().filter(|class| taxonomy.class(class).is_some());
        Finding {
            severity: self.severity,
            critiques: self.critiques.clone(),
            ..Finding::new(class, &self.title, outline.place(lines.collect()), reason)
        }
    }
}

pub fn report(report: &Report) -> Result<String> {
    let mut rules = IndexMap::new();
    let mut results = Vec::new();
    for item in &report.items {
        let id = rule_id(item);
        let name = item.class_name.as_ref().unwrap_or(&item.finding.title);
        let rule = rules.entry(id.clone());
        let index = rule.index();
        rule.or_insert_with(|| json!({ "id": id, "shortDescription": { "text": name } }));
        results.push(result(item, &id, index));
    }
    let driver = json!({
        "name": "solscope",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(rules.into_values()),
    });
    let run = json!({ "tool": { "driver": driver }, "results": results });
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn rule_id(item: &Item) -> String {
    match item.finding.fingerprint().topic {
        Topic::Class(class) => class.to_string(),
        Topic::Title(title) => title.replace([' ', '/'], "-"),
    }
}

fn result(item: &Item, rule: &str, rule_index: usize) -> Value {
    let Finding { title, reason, place, severity, .. } = &item.finding;
    let location = |lines: Option<&Span>| {
        let uri = utf8_percent_encode(&item.contract, NOT_IN_PATHS).to_string();
        let mut physical = json!({ "artifactLocation": { "uri": uri } });
        if let Some(lines) = lines {
            physical["region"] = json!({ "startLine": lines.first, "endLine": lines.last });
        }
        json!({ "physicalLocation": physical })
    };
    let related = (1..).zip(place.lines.iter().skip(1)).map(|(id, lines)| {
        let mut location = location(Some(lines));
        location["id"] = json!(id);
        location
    });
    let function = place.anchor.function.as_deref().unwrap_or_default();
    let ordinal = place.anchor.ordinal.to_string();
    let mut result = json!({
        "ruleId": rule,
        "ruleIndex": rule_index,
        "level": match severity {
            Some(Severity::Critical | Severity::High) => "error",
            Some(Severity::Medium) | None => "warning",
            Some(Severity::Low | Severity::Info) => "note",
        },
        "message": { "text": if reason.trim().is_empty() { title } else { reason } },
        "locations": [location(place.lines.first())],
        "relatedLocations": Vec::from_iter(related),
        "partialFingerprints": { "code/v1": digest([function, &place.anchor.code, &ordinal]) },
        "suppressions": suppressions(item),
        "properties": {
            "evidence": item.evidence,
            "origins": item.origins,
            "rater": item.judgement.as_ref().map(|(rater, _)| rater),
            Stated::PROPERTY: stated(item),
        },
    });
    if item.ruling() == Some(Ruling::Unsure) {
        // The standard allows no other level beside this kind.
        result["kind"] = json!("review");
        result["level"] = json!("none");
    }
    result
}

fn suppressions(item: &Item) -> Vec<Value> {
    let suppression = |ruling: Ruling| {
        let why = if item.note().is_empty() { ruling.to_string() } else { item.note().into() };
        json!({ "kind": "external", "status": "accepted", "justification": why })
    };
    Vec::from_iter(item.ruling().filter(|ruling| ruling.is_rejection()).map(suppression))
}

fn stated(item: &Item) -> Stated {
    Stated {
        class: item.finding.class.clone(),
        title: item.finding.title.clone(),
        severity: item.finding.severity,
        lines: item.finding.place.lines.clone(),
        anchor: item.finding.place.anchor.clone(),
        function_line: item.code.function.map(|function| function.first),
        critiques: item.critiques.clone(),
        judgement: item.judgement.as_ref().map(|(_, judgement)| judgement.clone()),
    }
}
