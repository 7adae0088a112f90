//! SARIF 2.1.0, from any tool. Section numbers are those of the OASIS standard.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Result, ensure};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Format,
    claim::{Claim, Run, Site},
    slither,
};
use crate::{
    domain::{Severity, Span},
    exchange::report::Stated,
    protocol::read::number,
};

pub const FORMAT: Format = Format {
    name: "SARIF",
    recognises: |log| log["runs"].is_array() && log["version"].is_string(),
    read,
};

fn read(log: &Value) -> Result<Vec<Run>> {
    let version = log["version"].as_str().unwrap_or_default();
    ensure!(version.starts_with("2.1"), "it is version {version}, and only 2.1 is read");
    ensure!(list(&log["runs"]).next().is_some(), "it has no runs");
    list(&log["runs"]).map(|run| Reader::new(run).run()).collect()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// -1 stands for no index.
fn index(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|n| n.try_into().ok())
}

struct Reader<'a> {
    run: &'a Value,
    tool: String,
    rules: HashMap<&'a str, &'a Value>,
}

impl<'a> Reader<'a> {
    fn new(run: &'a Value) -> Self {
        let components = list(&run["tool"]["extensions"]).chain([&run["tool"]["driver"]]);
        let rules = components.flat_map(|component| list(&component["rules"]));
        Self {
            run,
            tool: run["tool"]["driver"]["name"].as_str().unwrap_or("sarif").trim().to_lowercase(),
            rules: rules.filter_map(|rule| Some((rule["id"].as_str()?, rule))).collect(),
        }
    }

    fn run(self) -> Result<Run> {
        let mut claims = Vec::new();
        for result in list(&self.run["results"]) {
            let passed = matches!(result["kind"].as_str(), Some("pass" | "notApplicable"));
            if !passed && result["baselineState"] != "absent" {
                claims.extend(self.claims(result)?);
            }
        }
        let artifacts = list(&self.run["artifacts"]);
        Ok(Run {
            version: self.run["tool"]["driver"]["version"].as_str().map(String::from),
            files: artifacts.filter_map(|artifact| self.file(&artifact["location"])).collect(),
            claims,
            failure: self.failure(),
            tool: self.tool,
        })
    }

    fn failure(&self) -> Option<String> {
        let failed = list(&self.run["invocations"]).find(|it| it["executionSuccessful"] == false);
        let said = failed.map(|failed| &failed["toolExecutionNotifications"][0]["message"]["text"]);
        // 3.14.23: a run that found nothing has an empty list, and one that broke off has none.
        (failed.is_some() || !self.run["results"].is_array())
            .then(|| said.and_then(Value::as_str).unwrap_or("it gives no reason").into())
    }

    fn rule(&self, result: &Value) -> &'a Value {
        let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
        let at = index(&result["ruleIndex"]).or(index(&result["rule"]["index"]));
        let indexed = || Some(&self.run["tool"]["driver"]["rules"][at?]);
        id.and_then(|id| self.rules.get(id).copied()).or_else(indexed).unwrap_or(&Value::Null)
    }

    fn claims(&self, result: &Value) -> Result<Vec<Claim>> {
        let rule = self.rule(result);
        let id = [&result["ruleId"], &result["rule"]["id"], &rule["id"]];
        let id = id.into_iter().find_map(Value::as_str);
        let summary = rule["shortDescription"]["text"].as_str().filter(|text| text.len() <= 80);
        let name = rule["name"].as_str();
        // SmartBugs 1 names a rule for its category, and keeps the tool's own name as the summary.
        let own = name.filter(|name| !name.ends_with("Vulnerability") || summary.is_none());
        let tags = [rule, result].into_iter().flat_map(|it| list(&it["properties"]["tags"]));
        let names = [id, name, summary].into_iter().chain(tags.map(Value::as_str)).flatten();
        let claim = Claim {
            rule: own.or(summary).or(id).unwrap_or("finding").into(),
            names: names.map(String::from).collect(),
            reason: message(&result["message"], rule),
            severity: Some(self.severity(result, rule)),
            stated: Option::<Stated>::deserialize(&result["properties"][Stated::PROPERTY])?,
            ..Claim::default()
        };
        // Aderyn lists all instances of a rule in one result.
        if self.tool == "aderyn" && result["locations"][0].is_object() {
            let instance = |location: &Value| {
                let hint = location["message"]["text"].as_str();
                let reason = [Some(claim.reason.as_str()), hint].into_iter().flatten();
                let reason = Vec::from_iter(reason).join("\n");
                Claim { reason, sites: Vec::from_iter(self.site(location)), ..claim.clone() }
            };
            return Ok(list(&result["locations"]).map(instance).collect());
        }
        let locations = list(&result["locations"]).chain(list(&result["relatedLocations"]));
        let mut sites: Vec<_> = locations.filter_map(|location| self.site(location)).collect();
        if let (true, [main]) = (self.tool == "slither", &sites[..]) {
            sites.extend(slither::mentioned(&claim.reason, main));
        }
        Ok(vec![Claim { sites, ..claim }])
    }

    /// Slither calls everything a warning, and gives the severity as a CVSS score.
    fn severity(&self, result: &Value, rule: &Value) -> Severity {
        let score = |of: &Value| number(&of["properties"]["security-severity"]);
        let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
        match (score(result).or_else(|| score(rule)), level) {
            (Some(9.0..), _) => Severity::Critical,
            (Some(7.0..), _) | (None, Some("error")) => Severity::High,
            // Aderyn has only two severities.
            (None, Some("warning")) if self.tool == "aderyn" => Severity::High,
            (Some(4.0..), _) | (None, Some("warning") | None) => Severity::Medium,
            (Some(0.1..), _) | (None, Some("note")) => Severity::Low,
            _ => Severity::Info,
        }
    }

    fn site(&self, location: &Value) -> Option<Site> {
        let physical = &location["physicalLocation"];
        let region = &physical["region"];
        let line = |key: &str| region[key].as_u64().and_then(|line| u32::try_from(line).ok());
        let range = |offset: &str, length: &str| {
            let start = index(&region[offset])?;
            Some(start..start.saturating_add(index(&region[length]).unwrap_or(0)))
        };
        let lines = line("startLine").map(|first| {
            // 3.30.8: a region stops short of its end column.
            let past = |last: &u32| *last > first && region["endColumn"] == 1;
            Span::new(first, line("endLine").map_or(first, |last| last - u32::from(past(&last))))
        });
        Some(Site {
            file: self.file(&physical["artifactLocation"])?,
            lines,
            bytes: range("byteOffset", "byteLength"),
            characters: range("charOffset", "charLength"),
        })
    }

    fn file(&self, location: &Value) -> Option<String> {
        let listed = || Some(&self.run["artifacts"][index(&location["index"])?]["location"]);
        let location = if location["uri"].is_string() { location } else { listed()? };
        let uri = location["uri"].as_str()?;
        let base = location["uriBaseId"].as_str().filter(|_| !uri.starts_with("file:"));
        let base = base.and_then(|id| self.run["originalUriBaseIds"][id]["uri"].as_str());
        let uri = format!("{}{uri}", base.unwrap_or_default());
        let path = uri.trim_prefix("file:");
        Some(percent_decode_str(path).decode_utf8_lossy().into())
    }
}

/// 3.11: the text is given or named, and `{0}` stands for its first argument.
fn message(message: &Value, rule: &Value) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{(\d+)\}").expect("it is a regex"));
    let named = || rule["messageStrings"][message["id"].as_str()?]["text"].as_str();
    let text = message["text"].as_str().or_else(named);
    let text = text.or(rule["fullDescription"]["text"].as_str()).unwrap_or_default();
    if !message["arguments"].is_array() {
        return text.into();
    }
    let filled = PLACEHOLDER.replace_all(text, |found: &regex::Captures| {
        let at = found.get(1).and_then(|at| at.as_str().parse::<usize>().ok());
        let argument = at.and_then(|at| message["arguments"][at].as_str());
        argument.unwrap_or(&found[0][..1]).to_owned()
    });
    filled.into()
}
