//! Writes a session's work to a file, in the format that its extension names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Workbench;
use crate::{domain::text::count, exchange::transcript, host::files, session};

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
    /// Returns what was written, such as `685 attempts`.
    pub fn export(&self, file: &Path) -> Result<String> {
        check_target(file)?;
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "jsonl" | "ndjson" => self.export_transcript(file),
            _ => bail!("{} has no extension that names a format; use .jsonl", file.display()),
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
        Ok(count(total, "attempt"))
    }
}
