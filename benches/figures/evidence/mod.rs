//! Figures of evidence.

mod accuracy;
mod grounded;
mod speed;

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;
use serde::Deserialize;
use solscope::domain::{Evidence, Grade};

use crate::{Figure, support::Home};

pub const FIGURES: &[Figure] = &[
    ("evidence-labelled", accuracy::labelled),
    ("evidence-lines", accuracy::lines),
    ("evidence-openzeppelin", accuracy::openzeppelin),
    ("evidence-grounded", grounded::recorded),
    ("evidence-speed", speed::scan),
];

#[derive(Deserialize)]
struct Scanned {
    path: String,
    classes: BTreeMap<String, Found>,
}

#[derive(Deserialize)]
struct Found {
    #[serde(flatten)]
    evidence: Evidence,
    sites: Vec<Evidence>,
}

impl Found {
    fn is_supported(&self) -> bool {
        self.evidence.grade == Grade::Supported
    }
}

/// What `solscope scan` says of each contract under `path`.
fn scan(path: &Path) -> Result<BTreeMap<String, BTreeMap<String, Found>>> {
    let mut json = Home::new().json(&format!("scan {}", quoted(path)));
    let contracts: Vec<Scanned> = serde_json::from_value(json["contracts"].take())?;
    Ok(contracts.into_iter().map(|scanned| (scanned.path, scanned.classes)).collect())
}

fn quoted(path: &Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into()
}
