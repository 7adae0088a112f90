//! The `result.json` in which SmartBugs 1 wraps one tool's output on one contract.

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    Format,
    claim::{Claim, Run, Site},
    mythril, slither,
};
use crate::domain::Span;

pub const FORMAT: Format = Format {
    name: "SmartBugs' result.json",
    recognises: |report| {
        report["tool"].is_string()
            && report["contract"].is_string()
            && report.get("analysis").is_some()
    },
    read,
};

fn read(report: &Value) -> Result<Vec<Run>> {
    let tool = report["tool"].as_str().unwrap_or_default();
    let file = format!("{}.sol", report["contract"].as_str().unwrap_or_default());
    let analysis = &report["analysis"];
    let listed = || analysis.as_array().into_iter().flatten();
    let of = |claims| Run { claims, ..Run::default() };
    let mut run = match tool {
        _ if analysis.is_null() => {
            Run { failure: Some("it gave no analysis".into()), ..Run::default() }
        }
        "mythril" => mythril::run(analysis)?,
        "slither" => of(slither::claims(analysis)?),
        "smartcheck" => of(listed().filter_map(|found| claim(found, "name")).collect()),
        "oyente" | "osiris" | "honeybadger" => {
            let errors = listed().filter_map(|contract| contract["errors"].as_array()).flatten();
            of(errors.filter_map(|error| claim(error, "message")).collect())
        }
        _ => bail!("{tool}'s results are read from the result.sarif beside it"),
    };
    // The paths are those inside the tool's container.
    for site in run.claims.iter_mut().flat_map(|claim| &mut claim.sites) {
        site.file.clone_from(&file);
    }
    Ok(vec![Run { tool: tool.into(), files: vec![file], ..run }])
}

fn claim(found: &Value, rule: &str) -> Option<Claim> {
    let rule = found[rule].as_str()?.trim().trim_end_matches('.');
    let line = found["line"].as_u64().and_then(|line| line.try_into().ok()).map(Span::line);
    let sites = vec![Site::at("", line)];
    Some(Claim { rule: rule.into(), reason: rule.into(), sites, ..Claim::default() })
}
