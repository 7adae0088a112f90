//! The papers' own figures. Whatever shows one says that it is published.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;
use strum::VariantArray;

use super::Kind;
use crate::{
    domain::{Class, Taxonomy},
    host::files::parse_toml,
    metrics::{Average, Line, Metric, Rates, Summary},
};

/// One system in one of the papers' tables.
#[derive(Clone, Debug, PartialEq)]
pub struct Published {
    pub name: String,
    /// The paper and its table.
    pub source: String,
    /// What a reader of that table should know.
    pub note: Option<String>,
    pub card: Option<Card>,
    pub threshold: Option<String>,
    pub summary: Summary,
}

/// From the replication's Table II.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Card {
    pub family: String,
    pub parameters: String,
    pub active: String,
    pub context: String,
}

#[derive(Deserialize)]
struct File {
    table: Vec<PaperTable>,
}

#[derive(Deserialize)]
struct PaperTable {
    source: String,
    kind: Kind,
    taxonomy: String,
    columns: Vec<String>,
    note: Option<String>,
    system: Vec<PaperSystem>,
}

#[derive(Deserialize)]
struct PaperSystem {
    name: String,
    card: Option<Card>,
    threshold: Option<String>,
    /// By class or average.
    rows: BTreeMap<String, Vec<f64>>,
}

/// The papers' rows for one kind of table, over `classes` of their taxonomy.
pub fn published(kind: Kind, taxonomy: &Taxonomy, classes: &[Class]) -> Result<Vec<Published>> {
    let file: File = parse_toml("published.toml", include_str!("published.toml"))?;
    let tables = file.table.iter().filter(|t| t.kind == kind && t.taxonomy == taxonomy.id);
    let rows = tables.flat_map(|table| {
        table.system.iter().map(move |system| Published {
            name: system.name.clone(),
            source: table.source.clone(),
            note: table.note.clone(),
            card: system.card.clone(),
            threshold: system.threshold.clone(),
            summary: table.summary(system, taxonomy, classes),
        })
    });
    Ok(rows.collect())
}

impl PaperTable {
    fn summary(&self, system: &PaperSystem, taxonomy: &Taxonomy, classes: &[Class]) -> Summary {
        let line = |key: &str| system.rows.get(key).map(|row| self.line(row)).unwrap_or_default();
        let listed = |id: &&_| self.kind == Kind::Binary || system.rows.contains_key::<str>(id);
        // An average over other classes than those shown would mislead.
        let same_classes = taxonomy
            .ids()
            .map(|id| id.as_str())
            .filter(listed)
            .eq(classes.iter().map(|c| c.id.as_str()));
        let average = |at: usize| match same_classes {
            true => line(&Average::VARIANTS[at].to_string()),
            false => Line::default(),
        };
        let classes = classes.iter().map(|class| line(&class.id)).collect();
        Summary { classes, averages: std::array::from_fn(average) }
    }

    fn line(&self, row: &[f64]) -> Line {
        let figure = |key: &str| {
            let mut figures = self.columns.iter().zip(row);
            figures.find(|(column, figure)| *column == key && !figure.is_nan()).map(|(_, f)| *f)
        };
        let rates = Rates::from_fn(|metric| match metric {
            Metric::Fpr => figure(Metric::Specificity.key()).map(|specificity| 1.0 - specificity),
            _ => figure(metric.key()),
        });
        Line { rates, f1_std: figure("f1_std"), ..Line::default() }
    }
}
