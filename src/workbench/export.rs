//! Writes a session's work to a file, in the format that its extension names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Filter, Workbench, scoring::Request};
use crate::{
    domain::{WrongCall, text::count},
    exchange::{report, table::Format, transcript},
    host::files,
    session,
};

/// Refuses a file whose loss could not be made good: a session, this one or any other.
fn check_target(file: &Path) -> Result<()> {
    ensure!(
        !session::is_session(file),
        "{} is a session, and would be lost; export to another file",
        file.display()
    );
    Ok(())
}

/// Writes a table or a figure, anywhere but over a session.
pub fn write(file: &Path, text: &str) -> Result<()> {
    check_target(file)?;
    files::write_text(file, text)
}

impl Workbench {
    /// Returns a sentence or two on what was written. `filter` chooses a report's findings.
    pub fn export(&self, file: &Path, filter: &Filter) -> Result<String> {
        check_target(file)?;
        if let Some(format) = report::Format::of(file) {
            return self.export_report(file, format, filter);
        }
        let misplaced = "a filter chooses findings for .md, .html, .sarif or .csv only";
        ensure!(filter.is_empty(), WrongCall(misplaced.into()));
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (extension.as_str(), Format::of(file)) {
            ("jsonl" | "ndjson", _) => self.export_transcript(file),
            ("svg", _) => self.export_scores(file, None),
            (_, Some(format)) => self.export_scores(file, Some(format)),
            _ => bail!(WrongCall(format!(
                "{} has no extension that names a format: use .md, .html, .sarif or .csv for a \
                 report, .jsonl for a transcript, and .txt, .json, .tex or .svg for scores",
                file.display()
            ))),
        }
    }

    /// As `score` has them by default. With no format, the ROC plane.
    fn export_scores(&self, file: &Path, format: Option<Format>) -> Result<String> {
        let systems = self.scored_systems().len();
        ensure!(systems > 0, "the session has no system to score; `run` or `import` one first");
        let report = self.scores(&Request::default())?;
        write(file, &format.map_or_else(|| report.svg(), |format| Ok(report.render(format)))?)?;
        Ok(format!("wrote the scores of {} to {}", count(systems, "system"), file.display()))
    }

    fn export_transcript(&self, file: &Path) -> Result<String> {
        let systems = self.ledger.systems();
        let all =
            systems.flat_map(|(id, system)| self.ledger.attempts(id).map(move |a| (system, a)));
        let total = all.clone().count();
        ensure!(total > 0, "the session has no attempts to export; `run` or `import` some first");
        files::write(file, |out| {
            for (system, stored) in all {
                let mut attempt = self.store.attempt(&stored.id)?;
                attempt.key.contract = self.current(&attempt.key.contract).clone();
                transcript::write(out, system, &attempt)?;
            }
            Ok(())
        })?;
        Ok(format!("wrote {} to {}", count(total, "attempt"), file.display()))
    }
}
