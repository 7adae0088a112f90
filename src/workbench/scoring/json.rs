//! `score --format json`. Other programs read this shape: keys may be added, and never changed.

use serde_json::{Map, Value, json};
use strum::IntoEnumIterator;

use super::{Kind, Report, Score};
use crate::{
    exchange::table::Table,
    metrics::{Average, Line, Metric, Quadrant},
};

pub(super) fn report(report: &Report, tables: &[(Kind, Table)]) -> Value {
    let mut object = Map::new();
    object.insert("systems".into(), report.scores.iter().map(system).collect());
    object.insert("taxonomy".into(), report.workbench.taxonomy.id.as_str().into());
    object.insert("truth".into(), report.terms.truth.to_string().into());
    object.insert("unanswered_as".into(), report.terms.unanswered.to_string().into());
    // The usual tables only repeat `systems`.
    let asked = !report.request.tables.is_empty() || report.request.published;
    let tables: Vec<_> = tables.iter().filter(|_| asked).map(|(_, table)| table.clone()).collect();
    object.extend(Table::json(&tables));
    let notes = tables.iter().flat_map(Table::notes).cloned().chain(report.notes());
    object.insert("notes".into(), notes.collect());
    object.into()
}

fn system(score: &Score) -> Value {
    let coverage = &score.coverage;
    let classes = score.classes().iter().zip(&score.summary.classes);
    let mut system = json!({
        "name": score.name,
        "view": score.view(),
        "runs": score.runs().len(),
        "answered": if score.is_rules() { score.contracts } else { coverage.answered() },
        "unanswered": coverage.unanswered(),
        "endings": coverage.endings,
        "readers": coverage.readers,
        "contracts": score.contracts,
        "outdated": coverage.outdated,
        "pairs_without_verdict": coverage.silent,
        "unmapped": coverage.unmapped,
        "trained_on": score.trained_on,
        "classes": Value::from_iter(classes.map(|(class, of)| (class.id.as_str(), line(of, score)))),
    });
    for average in Average::iter() {
        system[average.to_string()] = line(score.summary.average(average), score);
    }
    system
}

/// 0/0 is 0 here too. `null` is for what needs a reviewed contract while a system has none.
fn line(line: &Line, score: &Score) -> Value {
    let searched = score.summary.average(Average::Micro).total.is_reviewed();
    let or_zero = |figure: Option<f64>| json!(figure.or(searched.then_some(0.0)));
    let mut object = Map::new();
    for (metric, rate) in line.rates.iter() {
        object.insert(metric.key().into(), or_zero(rate));
        if metric == Metric::F1 {
            object.insert("f1_std".into(), or_zero(line.f1_std));
        }
    }
    for quadrant in Quadrant::iter() {
        object.insert(quadrant.to_string().to_lowercase(), or_zero(line.count(quadrant)));
    }
    object.insert("support".into(), line.per_run(line.total.support()).into());
    object.insert("pairs".into(), line.per_run(line.total.pairs()).into());
    object.into()
}
