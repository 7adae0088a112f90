//! `aderyn --output report.json`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Format,
    claim::{Claim, Run, Site, source_range},
};
use crate::domain::{Severity, Span};

pub const FORMAT: Format = Format {
    name: "Aderyn's JSON",
    recognises: |report| report["high_issues"].is_object() || report["low_issues"].is_object(),
    read,
};

const SECTIONS: [(&str, Severity); 5] = [
    ("critical_issues", Severity::Critical),
    ("high_issues", Severity::High),
    ("medium_issues", Severity::Medium),
    ("low_issues", Severity::Low),
    ("nc_issues", Severity::Info),
];

#[derive(Deserialize)]
struct Issue {
    title: String,
    #[serde(default)]
    description: String,
    detector_name: Option<String>,
    instances: Vec<Instance>,
}

#[derive(Deserialize)]
struct Instance {
    contract_path: String,
    line_no: u32,
    #[serde(default)]
    src: String,
    hint: Option<String>,
}

fn read(report: &Value) -> Result<Vec<Run>> {
    let mut claims = Vec::new();
    for (section, severity) in SECTIONS {
        let issues: Option<Vec<Issue>> = Deserialize::deserialize(&report[section]["issues"])?;
        for issue in issues.iter().flatten() {
            claims.extend(issue.instances.iter().map(|at| claim(issue, at, severity)));
        }
    }
    let files = report["files_details"]["files_details"].as_array().into_iter().flatten();
    let files = files.filter_map(|file| Some(file["file_path"].as_str()?.into())).collect();
    Ok(vec![Run { tool: "aderyn".into(), files, claims, ..Run::default() }])
}

fn claim(issue: &Issue, instance: &Instance, severity: Severity) -> Claim {
    let parts = [Some(&issue.title), Some(&issue.description), instance.hint.as_ref()];
    let site = Site::at(&instance.contract_path, Some(Span::line(instance.line_no)));
    Claim {
        rule: issue.detector_name.as_ref().unwrap_or(&issue.title).clone(),
        reason: Vec::from_iter(parts.into_iter().flatten().map(String::as_str)).join("\n"),
        severity: Some(severity),
        sites: vec![Site { bytes: source_range(&instance.src), ..site }],
        ..Claim::default()
    }
}
