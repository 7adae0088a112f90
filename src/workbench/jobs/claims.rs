//! What some systems claim of the contracts that were asked about: the result of a run on a project.

use anyhow::Result;

use crate::{
    domain::{Ending, Grade, Ruling, SystemId, text::count},
    exchange::table::{Cell, Table},
    workbench::{Member, Origin, Row, Workbench},
};

/// From where a critic's score upholds a finding that has no class, and so no verdict.
const UPHELD_FROM: f64 = 5.0;

#[derive(Default)]
pub struct Claims {
    rows: Vec<Row>,
    /// Attempts with no verdict, whose silence must not pass for a clean contract.
    pub unanswered: usize,
}

impl Workbench {
    /// Without those that their own protocol turned down, or that a person rejected.
    pub fn claims(&self, systems: &[SystemId]) -> Result<Claims> {
        let mut claims = Claims::default();
        for contract in self.corpus.asked() {
            let runs = Vec::from_iter(
                systems.iter().flat_map(|system| self.ledger.runs(system, &contract.path)),
            );
            if runs.is_empty() {
                continue;
            }
            claims.unanswered +=
                runs.iter().filter(|run| run.summary.ending != Ending::Answered).count();
            let stands = |row: &&Row| {
                !row.ruling().is_some_and(Ruling::is_rejection)
                    && row.members.iter().any(|member| self.upholds(member, row, systems))
            };
            claims.rows.extend(self.rows(&contract.path)?.iter().filter(stands).cloned());
        }
        Ok(claims)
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
        self.rows.iter().filter(|row| row.evidence.grade >= least).count()
    }

    pub fn table(&self) -> Table {
        let mut table =
            Table::new("findings", ["Contract", "Line", "Finding", "Function", "Rank", "Evidence"]);
        for row in &self.rows {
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
        if self.unanswered > 0 {
            table.note(format!(
                "{} went unanswered, so this list may be incomplete.",
                count(self.unanswered, "attempt")
            ));
        }
        table.note(match self.rows.len() {
            0 => "No finding stands.",
            _ => "Open the same path with `solscope` to read and judge them.",
        });
        table
    }
}
