//! `myth analyze -o json`, and `-o jsonv2`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Format,
    claim::{Claim, Run, Site, severity, source_range},
};
use crate::domain::Span;

pub const FORMAT: Format = Format {
    name: "Mythril's JSON",
    recognises: |report| {
        (report["issues"].is_array() && report["success"].is_boolean())
            || (report[0]["issues"].is_array() && report[0].get("sourceList").is_some())
    },
    read: |report| match report.as_array() {
        Some(runs) => runs.iter().map(second_version).collect(),
        None => Ok(vec![run(report)?]),
    },
};

#[derive(Deserialize)]
struct Issue {
    title: String,
    #[serde(rename = "swc-id")]
    swc: Option<String>,
    #[serde(default)]
    description: String,
    #[serde(default)]
    severity: String,
    /// These three are missing where it analysed bytecode.
    filename: Option<String>,
    lineno: Option<u32>,
    code: Option<String>,
}

pub fn run(report: &Value) -> Result<Run> {
    let issues: Vec<Issue> = Deserialize::deserialize(&report["issues"])?;
    let error = report["error"].as_str().unwrap_or("it gives no reason");
    Ok(Run {
        tool: "mythril".into(),
        claims: issues.into_iter().map(claim).collect(),
        failure: (report["success"] == false).then(|| error.into()),
        ..Run::default()
    })
}

fn claim(issue: Issue) -> Claim {
    let further = issue.code.as_ref().map_or(0, |code| code.trim_end().matches('\n').count());
    let lines = issue.lineno.map(|line| Span::new(line, line.saturating_add(further as u32)));
    Claim {
        rule: issue.swc.map_or_else(|| issue.title.clone(), |swc| format!("SWC-{swc}")),
        title: Some(issue.title),
        reason: issue.description,
        severity: severity(&issue.severity),
        quote: issue.code.filter(|code| !code.is_empty()),
        sites: Vec::from_iter(issue.filename.map(|file| Site::at(file, lines))),
        ..Claim::default()
    }
}

fn second_version(report: &Value) -> Result<Run> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    // Otherwise the list holds hashes of bytecode.
    let is_source = report["sourceType"] == "solidity-file";
    let files: Vec<_> =
        list(&report["sourceList"]).iter().filter(|_| is_source).map(text).collect();
    let site = |location: &Value| {
        let map = location["sourceMap"].as_str()?;
        let index = map.split(':').nth(2).map_or(Ok(0), str::parse).ok()?;
        Some(Site { bytes: source_range(map), ..Site::at(files.get::<usize>(index)?, None) })
    };
    let claim = |issue: &Value| Claim {
        rule: text(&issue["swcID"]),
        title: issue["swcTitle"].as_str().map(String::from),
        reason: ["head", "tail"].map(|part| text(&issue["description"][part])).join("\n"),
        severity: severity(&text(&issue["severity"])),
        sites: list(&issue["locations"]).iter().filter_map(site).collect(),
        ..Claim::default()
    };
    let claims = list(&report["issues"]).iter().map(claim).collect();
    let logs = list(&report["meta"]["logs"]);
    let failure = logs.iter().find(|log| log["level"] == "error").map(|log| text(&log["msg"]));
    Ok(Run { tool: "mythril".into(), files, claims, failure, version: None })
}
