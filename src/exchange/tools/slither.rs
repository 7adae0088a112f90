//! `slither --json`.

use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Format,
    claim::{Claim, Run, Site, severity},
};
use crate::domain::Span;

pub const FORMAT: Format = Format {
    name: "Slither's JSON",
    recognises: |report| report["success"].is_boolean() && report.get("results").is_some(),
    read,
};

#[derive(Deserialize)]
struct Detection {
    check: String,
    #[serde(default)]
    impact: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    elements: Vec<Element>,
}

#[derive(Deserialize)]
struct Element {
    source_mapping: Option<Mapping>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Mapping {
    filename_relative: Option<String>,
    /// Before version 0.6.
    filename: Option<String>,
    lines: Vec<u32>,
}

fn read(report: &Value) -> Result<Vec<Run>> {
    let error = report["error"].as_str().unwrap_or("it gives no reason");
    // Before version 0.7, `results` is the list itself.
    let results = &report["results"];
    let detections = if results.is_array() { results } else { &results["detectors"] };
    Ok(vec![Run {
        tool: "slither".into(),
        claims: claims(detections)?,
        failure: (report["success"] == false).then(|| error.into()),
        ..Run::default()
    }])
}

pub fn claims(detections: &Value) -> Result<Vec<Claim>> {
    let claim = |detection: Detection| Claim {
        rule: detection.check,
        reason: detection.description,
        severity: severity(&detection.impact),
        sites: detection.elements.into_iter().filter_map(site).collect(),
        ..Claim::default()
    };
    let detections: Option<Vec<Detection>> = Deserialize::deserialize(detections)?;
    Ok(detections.into_iter().flatten().map(claim).collect())
}

fn site(element: Element) -> Option<Site> {
    let Mapping { filename_relative, filename, lines } = element.source_mapping?;
    let span = lines.first().zip(lines.last()).map(|(&first, &last)| Span::new(first, last));
    Some(Site::at(filename_relative.or(filename)?, span))
}

/// How Slither's messages name a place: `(src/Vault.sol#43-44)`.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\(([^()#\n]+\.(?:sol|vy))#(\d+)(?:-(\d+))?\)").expect("it is a regex")
});

fn mention<'a>(found: &Captures<'a>) -> Option<(&'a str, Span)> {
    let line = |group| found.get(group)?.as_str().parse().ok();
    Some((found.get(1)?.as_str(), Span::new(line(2)?, line(3).or(line(2))?)))
}

/// Slither's SARIF keeps one location, the function. Its message still names the lines within it.
pub fn mentioned(message: &str, main: &Site) -> Vec<Site> {
    let inside = |span: Span| main.lines.is_some_and(|main| main != span && main.overlaps(span));
    (MENTION.captures_iter(message).filter_map(|found| mention(&found)))
        .filter(|(file, span)| *file == main.file && inside(*span))
        .map(|(file, span)| Site::at(file, Some(span)))
        .collect()
}

/// A message without folders, or the name of its own file. A critic reads it, and a dataset's
/// paths state the answer.
pub fn without_paths(message: &str, own: &str) -> String {
    let shortened = MENTION.replace_all(message.trim(), |found: &Captures| {
        let Some((path, span)) = mention(found) else { return found[0].to_owned() };
        match path.rsplit(['/', '\\']).next().unwrap_or(path) {
            file if file != own => format!("({file}:{span})"),
            _ if span.first == span.last => format!("(line {span})"),
            _ => format!("(lines {span})"),
        }
    });
    shortened.into()
}
