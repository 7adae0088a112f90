//! One page that needs nothing else: no script, and no request of any kind.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use super::{Item, Report, code_spans, critic};
use crate::{
    domain::{Critique, text::visible},
    exchange::highlight::Token,
};

pub fn report(report: &Report) -> Result<String> {
    let mut jinja = Environment::new();
    jinja.add_filter("visible", |text: &str| visible(text).into_owned());
    let groups = report.items.chunk_by(|a, b| a.finding.severity == b.finding.severity);
    let total = |peers: &[Item]| context! { severity => peers[0].severity(), n => peers.len() };
    let page = context! {
        style => Value::from_safe_string(include_str!("page.css").into()),
        version => env!("CARGO_PKG_VERSION"),
        project => report.project.clone(),
        summary => report.summary(),
        totals => Vec::from_iter(groups.map(total)),
        items => Vec::from_iter(report.numbered().map(|(id, it)| item(id, it))),
        changed => Vec::from_iter(report.changed.iter().map(|it| item(String::new(), it))),
        reviewed => report.reviewed,
        contracts => Vec::from_iter(report.contracts.iter().map(ToString::to_string)),
    };
    // The name's extension turns escaping on.
    Ok(jinja.render_named_str("page.html", include_str!("page.html"), page)? + "\n")
}

fn item(id: String, item: &Item) -> Value {
    let fact = |(name, text): (&str, String)| context! { name => name, text => text };
    let critique = |it: &Critique| context! { critic => critic(it), text => prose(&it.criticism) };
    let piece =
        |(token, text): (Token, &str)| context! { class => token.to_string(), text => text };
    let code = item.code.lines.iter().zip(item.code.tokens()).map(|(line, pieces)| {
        context! {
            number => line.number,
            marked => line.marked,
            after_gap => line.after_gap,
            pieces => Vec::from_iter(pieces.into_iter().map(piece)),
        }
    });
    context! {
        id => id,
        severity => item.severity(),
        title => item.finding.title.clone(),
        location => item.location(),
        facts => Vec::from_iter(item.facts().into_iter().map(fact)),
        reason => prose(&item.finding.reason),
        code => Vec::from_iter(code),
        grade => item.evidence.grade.to_string(),
        evidence => prose(&item.evidence.reason),
        critiques => Vec::from_iter(item.critiques.iter().map(critique)),
        note => prose(item.note()),
    }
}

fn prose(text: &str) -> Vec<Value> {
    let parts = code_spans(text.trim()).into_iter().filter(|(_, text)| !text.is_empty());
    parts.map(|(is_code, text)| context! { is_code => is_code, text => text }).collect()
}
