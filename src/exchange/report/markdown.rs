//! Markdown. Whatever a contract, a model or a tool wrote stays text in it.

use super::{Item, Report, code_spans, critic};
use crate::{
    domain::{Language, text::visible_line},
    exchange::table::escape::markdown as escape,
};

pub fn report(report: &Report) -> String {
    let mut parts = vec![format!("# Audit of {}", escape(&report.project)), report.summary()];
    if !report.items.is_empty() {
        let row = |(id, item): (String, &Item)| {
            let (title, location) = (escape(&item.finding.title), escape(&item.location()));
            format!("\n| {id} | {} | {title} | {location} |", item.severity())
        };
        let rows: String = report.numbered().map(row).collect();
        parts.push(format!("| ID | Severity | Finding | Location |\n|---|---|---|---|{rows}"));
    }
    let mut section = "";
    for (id, found) in report.numbered() {
        if found.severity() != section {
            section = found.severity();
            parts.push(format!("## {section}"));
        }
        parts.push(item(Some(&id), found).trim_end().into());
    }
    if !report.changed.is_empty() {
        let line = |item: &Item| {
            let (title, location) = (escape(&item.finding.title), escape(&item.location()));
            format!("- {}: {title}, {location}", item.severity())
        };
        parts.push("## Confirmed earlier, on code that has changed since".into());
        parts.push(Vec::from_iter(report.changed.iter().map(line)).join("\n"));
    }
    let contracts = report.contracts.iter().map(|path| format!("- {}", escape(path)));
    parts.push("## Scope".into());
    parts.push(format!("Marked as reviewed: {} of {}.", report.reviewed, report.contracts.len()));
    parts.push(Vec::from_iter(contracts).join("\n"));
    parts.join("\n\n") + "\n"
}

pub fn item(id: Option<&str>, item: &Item) -> String {
    let id = id.map(|id| format!("{id}: ")).unwrap_or_default();
    let facts = [("Severity", item.severity().into()), ("Location", item.location())];
    let facts = facts.into_iter().chain(item.facts());
    let facts = facts.map(|(name, fact)| format!("- **{name}:** {}", escape(&fact)));
    let evidence = &item.evidence;
    let mut parts = vec![
        format!("### {id}{}", escape(&item.finding.title)),
        Vec::from_iter(facts).join("\n"),
        prose(&item.finding.reason),
        code(item),
        format!("**Evidence:** {}: {}", evidence.grade, inline(&evidence.reason)),
    ];
    for critique in &item.critiques {
        parts.push(format!("**Critique** by {}", escape(&critic(critique))));
        parts.push(prose(&critique.criticism));
    }
    if !item.note().is_empty() {
        parts.push(format!("**Note:** {}", prose(item.note())));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// Within a code span nothing has a meaning, and one holds no backtick that could end it.
fn inline(line: &str) -> String {
    let part = |(is_code, text)| match is_code {
        true => format!("`{}`", visible_line(text)),
        false => escape(text),
    };
    code_spans(line).into_iter().map(part).collect()
}

/// Keeps lines and paragraphs. A line of `=` or `-` would make a heading of the one above it.
fn prose(text: &str) -> String {
    let line = |line: &str| match inline(line.trim()) {
        line if !line.is_empty() && line.trim_matches(['=', '-', ' ']).is_empty() => {
            format!("\\{line}")
        }
        line => line,
    };
    let lines: Vec<_> = text.lines().map(line).collect();
    let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty());
    Vec::from_iter(paragraphs.map(|lines| lines.join("  \n"))).join("\n\n")
}

/// No line of it can close the fence, since each starts with its number.
fn code(item: &Item) -> String {
    let language = match item.code.language {
        Language::Solidity => "solidity",
        Language::Vyper => "vyper",
    };
    match item.code.text() {
        text if text.is_empty() => text,
        text => format!("```{language}\n{text}\n```"),
    }
}
