//! What some systems claim of the contracts that were asked about: the result of a run on a project.

use anyhow::Result;

use crate::{
    domain::{Grade, Ruling, SystemId},
    exchange::table::{Cell, Table},
    workbench::{Member, Origin, Row, Workbench},
};

/// From where a critic's score upholds a finding that has no class, and so no verdict.
const UPHELD_FROM: f64 = 5.0;

#[derive(Default)]
pub struct Claims(Vec<Row>);

impl Workbench {
    /// Without those that their own protocol turned down, or that a person rejected.
    pub fn claims(&self, systems: &[SystemId]) -> Result<Claims> {
        let mut claims = Vec::new();
        for contract in self.corpus.asked() {
            if systems.iter().all(|system| self.ledger.runs(system, &contract.path).is_empty()) {
                continue;
            }
            let stands = |row: &&Row| {
                !row.ruling().is_some_and(Ruling::is_rejection)
                    && row.members.iter().any(|member| self.upholds(member, row, systems))
            };
            claims.extend(self.rows(&contract.path)?.iter().filter(stands).cloned());
        }
        Ok(Claims(claims))
    }

    fn upholds(&self, member: &Member, row: &Row, systems: &[SystemId]) -> bool {
        let Origin::System { id, .. } = &member.origin else { return false };
        let finding = &member.finding;
        let rejected = finding.critiques.iter().filter(|critique| critique.upheld == Some(false));
        let counts = match &finding.class {
            Some(class) => (self.ledger.runs(id, &row.subject.contract).iter())
                .any(|run| run.summary.verdicts.get(class) != Some(&false)),
            None => finding.rank.is_none_or(|rank| rank >= UPHELD_FROM),
        };
        systems.contains(id)
            && !member.outdated
            && counts
            && rejected.count() * 2 <= finding.critiques.len()
    }
}

impl Claims {
    pub fn at_least(&self, least: Grade) -> usize {
        self.0.iter().filter(|row| row.evidence.grade >= least).count()
    }

    pub fn table(&self) -> Table {
        let mut table =
            Table::new("findings", ["Contract", "Line", "Finding", "Function", "Rank", "Evidence"]);
        for row in &self.0 {
            let place = &row.finding.place;
            table.row([
                row.subject.contract.as_str().into(),
                place.lines.first().map(|span| span.first as usize).into(),
                row.finding.title.as_str().into(),
                place.anchor.function.as_deref().into(),
                row.rank().map(|rank| Cell::shown(format!("{rank:.1}"), rank)).into(),
                row.evidence.grade.to_string().into(),
            ]);
        }
        table.note(match self.0.len() {
            0 => "No finding stands.",
            _ => "Open the same path with `solscope` to read and judge them.",
        });
        table
    }
}
