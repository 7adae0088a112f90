//! Evidence alone: no model, and no session.

use std::{cmp::Reverse, mem, path::Path, sync::Arc};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use unicode_width::UnicodeWidthStr;

use super::{Options, open::DEFAULT_TAXONOMY};
use crate::{
    corpus::{self, Corpus},
    domain::{Class, Evidence, Grade, Taxonomy, text::count},
    evidence::{Analyser, Examination, Site},
    exchange::table::{Cell, Table},
    host::presets::Presets,
};

const HEADINGS: [&str; 6] = ["Contract", "Class", "Evidence", "Function", "Lines", "Reason"];
/// With less room, reasons are left for the terminal to fold.
const NARROWEST_REASON: usize = 20;
/// A table shows no more of a row's lines than these.
const SHOWN_LINES: usize = 6;

pub struct Scan {
    taxonomy: Taxonomy,
    /// Each with its path from the one that was given.
    pub contracts: Vec<(String, Arc<Examination>)>,
    /// What could not be read, a sentence each.
    pub problems: Vec<String>,
    out_of_scope: usize,
}

impl Scan {
    pub fn of(options: &Options) -> Result<Self> {
        let location = corpus::locate(options.path.as_deref().unwrap_or(Path::new(".")))?;
        let taxonomy = options.taxonomy.as_deref().or(location.taxonomy.as_deref());
        let taxonomy = Presets::prompts().taxonomy(taxonomy.unwrap_or(DEFAULT_TAXONOMY))?;
        let corpus = Arc::new(Corpus::open(&location, &taxonomy, None, &options.scope)?);
        let analyser = Analyser::new(corpus.clone());
        let files = corpus.asked_files().into_par_iter();
        let contracts = files.map(|(path, contract)| (path, analyser.examine(contract))).collect();
        let (problems, out_of_scope) = (corpus.problems.clone(), corpus.out_of_scope);
        Ok(Self { taxonomy, contracts, problems, out_of_scope })
    }

    /// How many pairs of a contract and a class have evidence of a grade that `wanted` accepts.
    pub fn pairs(&self, wanted: impl Fn(Grade) -> bool) -> usize {
        let evidence = self.contracts.iter().flat_map(|(_, examination)| {
            self.taxonomy.classes.iter().map(|class| examination.class(class))
        });
        evidence.filter(|evidence| wanted(evidence.grade)).count()
    }

    /// Every class of every contract.
    pub fn json(&self) -> Value {
        let contract = |(path, examination): &(String, Arc<Examination>)| {
            let class = |class: &Class| {
                let mut evidence = json!(examination.class(class));
                evidence["sites"] = examination.sites(class).iter().map(site_json).collect();
                (class.id.to_string(), evidence)
            };
            json!({"path": path, "classes": Map::from_iter(self.taxonomy.classes.iter().map(class))})
        };
        json!({
            "taxonomy": self.taxonomy.id,
            "contracts": Vec::from_iter(self.contracts.iter().map(contract)),
            "problems": self.problems,
        })
    }

    /// A row for each supported site, and one for each other class down to `least`. Given a
    /// screen's `width`, a reason that would not fit goes on in the rows below.
    pub fn table(&self, least: Grade, width: Option<usize>) -> Table {
        let mut all = Vec::new();
        for (path, examination) in &self.contracts {
            let rows = self.taxonomy.classes.iter().flat_map(|class| rows(examination, class));
            let mut rows: Vec<_> = rows.filter(|(_, _, found)| found.grade >= least).collect();
            rows.sort_by_key(|(_, _, found)| Reverse(found.grade));
            all.extend(rows.into_iter().map(
                |(class, function, Evidence { grade, lines, reason })| {
                    let function = function.unwrap_or_default().into();
                    (
                        [
                            path.clone(),
                            class.short().into(),
                            grade.to_string(),
                            function,
                            shown(&lines),
                        ],
                        reason,
                    )
                },
            ));
        }
        let widest = |at: usize| {
            all.iter().map(|(cells, _)| cells[at].width()).fold(HEADINGS[at].len(), usize::max)
        };
        let taken: usize = (0..HEADINGS.len() - 1).map(|at| widest(at) + 2).sum();
        let room = width
            .and_then(|width| width.checked_sub(taken))
            .filter(|&room| room >= NARROWEST_REASON);
        let mut table = Table::new("evidence", HEADINGS);
        for (mut cells, reason) in all {
            for part in textwrap::wrap(&reason, room.unwrap_or(reason.len())) {
                table.row(mem::take(&mut cells).into_iter().chain([part.into()]).map(Cell::from));
            }
        }
        table
    }

    /// One sentence that counts it all.
    pub fn summary(&self) -> String {
        let [supported, possible, refuted] = [Grade::Supported, Grade::Possible, Grade::Refuted]
            .map(|wanted| self.pairs(|grade| grade == wanted));
        let left_out = match self.out_of_scope {
            0 => String::new(),
            files => format!(" ({} out of scope)", count(files, "file")),
        };
        let contracts = count(self.contracts.len(), "contract");
        format!(
            "{contracts}{left_out}, by class: {supported} supported, {possible} possible, {refuted} refuted."
        )
    }
}

fn rows<'a>(
    examination: &'a Examination,
    class: &'a Class,
) -> Vec<(&'a Class, Option<&'a str>, Evidence)> {
    let row = |site: &'a Site| (class, site.place.anchor.function.as_deref(), site.evidence());
    match examination.sites(class) {
        sites @ [first, ..] if first.grade == Grade::Supported => {
            sites.iter().take_while(|site| site.grade == Grade::Supported).map(row).collect()
        }
        [only] => vec![row(only)],
        _ => vec![(class, None, examination.class(class))],
    }
}

fn site_json(site: &Site) -> Value {
    let mut json = json!(site.evidence());
    json["function"] = json!(site.place.anchor.function);
    json["severity"] = json!(site.severity);
    json
}

fn shown(lines: &[u32]) -> String {
    let shown: Vec<_> = lines.iter().take(SHOWN_LINES).map(u32::to_string).collect();
    shown.join(" ") + if lines.len() > SHOWN_LINES { " …" } else { "" }
}
