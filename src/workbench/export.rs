//! Writes a session's work to a file, in the format that its extension names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::{Filter, Workbench};
use crate::{
    domain::text::count,
    exchange::{report, transcript},
    host::files,
    session,
};

/// Refuses a file whose loss could not be made good: a session, this one or any other.
pub fn check_target(file: &Path) -> Result<()> {
    ensure!(
        !session::is_session(file),
        "{} is a session, and would be lost; export to another file",
        file.display()
    );
    Ok(())
}

impl Workbench {
    /// Returns a sentence or two on what was written. `filter` chooses a report's findings.
    pub fn export(&self, file: &Path, filter: &Filter) -> Result<String> {
        check_target(file)?;
        if let Some(format) = report::Format::of(file) {
            return self.export_report(file, format, filter);
        }
        ensure!(filter.is_empty(), "a filter chooses findings for .md, .html, .sarif or .csv only");
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "jsonl" | "ndjson" => self.export_transcript(file),
            _ => bail!(
                "{} has no extension that names a format; use .md, .html, .sarif, .csv or .jsonl",
                file.display()
            ),
        }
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
