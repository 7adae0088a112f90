//! `slither --json`.

use anyhow::Result;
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
