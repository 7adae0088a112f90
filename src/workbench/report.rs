//! Choosing what goes into a report.

use std::{cmp::Reverse, collections::BTreeSet, path::Path};

use anyhow::Result;

use super::{Filter, Origin, Row, Workbench};
use crate::{
    domain::{Act, Contract, Finding, Judgement, Ruling, text::count},
    exchange::report::{Excerpt, Format, Item, Report},
    host::files,
};

impl Workbench {
    pub(super) fn export_report(
        &self,
        file: &Path,
        format: Format,
        filter: &Filter,
    ) -> Result<String> {
        let report = self.report(format, filter)?;
        files::write_text(file, &report.render()?)?;
        let said = [Some(report.summary()), self.confirmed_elsewhere()].into_iter().flatten();
        Ok(format!("wrote {}: {}", file.display(), Vec::from_iter(said).join(" ")))
    }

    /// Work that a report would lose without a word.
    fn confirmed_elsewhere(&self) -> Option<String> {
        let confirmed = self.ledger.acts().filter_map(|(_, act)| match act {
            Act::Judgement(on, Judgement { ruling: Some(Ruling::Confirmed), .. })
            | Act::Addition(on, _) => Some(self.current(&on.contract)),
            _ => None,
        });
        let absent: BTreeSet<_> =
            confirmed.filter(|path| self.corpus.get(path).is_none()).collect();
        let (first, files) = (absent.first()?, count(absent.len(), "file"));
        Some(format!(
            "Findings were also confirmed in {files} now gone or out of scope, such as {first}."
        ))
    }

    /// The confirmed findings; for SARIF, which can mark a result as rejected, all that are judged.
    /// A filter that is not empty chooses instead, whatever the judgements.
    fn report(&self, format: Format, filter: &Filter) -> Result<Report> {
        let chosen = |row: &Row| match format {
            _ if !filter.is_empty() => filter.matches(row),
            Format::Sarif => row.ruling().is_some(),
            _ => row.ruling() == Some(Ruling::Confirmed),
        };
        let (mut items, mut changed, mut undecided) = (Vec::new(), Vec::new(), 0);
        for (contract, rows) in self.corpus.contracts().iter().zip(self.all_rows()?) {
            let lines = Vec::from_iter(contract.text.lines());
            for row in rows.iter() {
                let earlier = row.standing.as_ref().and_then(|judged| judged.judgement.ruling);
                match row.ruling() {
                    _ if chosen(row) => items.push(self.item(row, contract, &lines)),
                    None if filter.is_empty() && earlier == Some(Ruling::Confirmed) => {
                        changed.push(self.item(row, contract, &lines));
                    }
                    None | Some(Ruling::Unsure) => undecided += 1,
                    Some(_) => {}
                }
            }
        }
        for items in [&mut items, &mut changed] {
            items.sort_by_cached_key(|item| {
                let first = item.finding.place.lines.first().copied();
                (Reverse(item.finding.severity), item.contract.clone(), first)
            });
        }
        let contracts = Vec::from_iter(self.corpus.contracts().iter().map(|it| it.path.clone()));
        Ok(Report {
            format,
            project: self.corpus.root.file_name().unwrap_or_default().to_string_lossy().into(),
            reviewed: contracts.iter().filter(|path| self.is_reviewed(path)).count(),
            contracts,
            items,
            changed,
            undecided,
        })
    }

    /// One finding as a report has it. [`Item::markdown`] is for the clipboard.
    pub fn report_item(&self, row: &Row) -> Result<Item> {
        let contract = self.contract(&row.subject.contract)?;
        Ok(self.item(row, contract, &Vec::from_iter(contract.text.lines())))
    }

    fn item(&self, row: &Row, contract: &Contract, lines: &[&str]) -> Item {
        let examination = self.analyser.examine(contract);
        let places = &row.finding.place.lines;
        let function = places.first().and_then(|it| examination.outline().function_at(it.first));
        let class = row.finding.class.as_ref().and_then(|class| self.taxonomy.class(class));
        let judgement = row.standing.as_ref().map(|judged| {
            (judged.rater.clone(), Judgement { ruling: row.ruling(), ..judged.judgement.clone() })
        });
        // The rules' reason is the evidence, which stands beside it anyway.
        let told = row.members.iter().find(|member| member.origin != Origin::Rules);
        let reason = told.map_or(&row.finding, |member| &member.finding).reason.clone();
        Item {
            contract: contract.path.clone(),
            finding: Finding { reason, ..row.finding.clone() },
            class_name: class.map(|class| class.name.clone()),
            code: Excerpt::of(lines, contract.language(), places, function.map(|it| it.span)),
            evidence: row.evidence.clone(),
            origins: row.origins().into_iter().map(String::from).collect(),
            critiques: row.critiques.clone(),
            judgement,
        }
    }
}
