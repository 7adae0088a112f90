//! A row for each finding. No field is a formula to a spreadsheet.

use anyhow::Result;

use super::{Item, Report, critic};
use crate::{domain::Critique, exchange::table::escape::spreadsheet};

pub fn report(report: &Report) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["id"].into_iter().chain(COLUMNS.map(|(name, _)| name)))?;
    for (id, item) in report.numbered() {
        let fields = COLUMNS.map(|(_, field)| spreadsheet(&field(item)));
        writer.write_record([id].into_iter().chain(fields))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

type Column = (&'static str, fn(&Item) -> String);

const COLUMNS: [Column; 15] = [
    ("severity", |it| it.severity().to_lowercase()),
    ("title", |it| it.finding.title.clone()),
    ("class", |it| it.finding.class.as_deref().unwrap_or_default().into()),
    ("contract", |it| it.contract.to_string()),
    ("function", |it| it.finding.place.anchor.function.as_deref().unwrap_or_default().into()),
    // A spreadsheet would take `3-4` for a date.
    ("lines", |it| {
        Vec::from_iter(it.finding.place.lines.iter().map(|s| format!("L{s}"))).join(" ")
    }),
    ("judgement", |it| it.ruling().map(|ruling| ruling.to_string()).unwrap_or_default()),
    ("rater", |it| it.judgement.as_ref().map(|(rater, _)| rater.to_string()).unwrap_or_default()),
    ("note", |it| it.note().into()),
    ("evidence", |it| it.evidence.grade.to_string()),
    ("evidence_reason", |it| it.evidence.reason.clone()),
    ("origins", |it| it.origins.join(", ")),
    ("reason", |it| it.finding.reason.clone()),
    ("critique", |it| Vec::from_iter(it.critiques.iter().map(critique)).join("\n\n")),
    ("code", |it| it.code.text()),
];

fn critique(critique: &Critique) -> String {
    format!("{}\n{}", critic(critique), critique.criticism)
}
