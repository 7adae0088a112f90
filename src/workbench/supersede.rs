//! What a tool's new report says of the contracts that it no longer names.
//!
//! Slither and Mythril name only the files in which they find something. Silence may mean that a
//! bug was fixed, or that the tool was run on another file, and the report does not say which.

use std::collections::{BTreeSet, HashSet};

use super::Workbench;
use crate::{
    domain::{Attempt, AttemptKey, Ending, Reader, System, text::count},
    exchange::{Imported, tools::REPORT},
};

impl Workbench {
    /// Adds a clean attempt for each contract whose findings the reports replace. A dataset's
    /// contracts are never fixed, and tools are run on them one at a time.
    pub(super) fn supersede(&self, reports: &mut Imported) {
        for tool in reports.systems.iter().filter(|_| !self.corpus.is_dataset()) {
            let cleared = self.cleared(tool, &reports.attempts);
            if let Some(first) = cleared.first() {
                reports.notices.push(format!(
                    "{} no longer reports anything in {}, such as {}",
                    tool.name,
                    count(cleared.len(), "contract"),
                    first.key.contract
                ));
            }
            reports.attempts.extend(cleared);
        }
    }

    /// Two of three signs make a report the successor of a contract's findings. It has the file
    /// name of the last one; it names a contract that came in the same import; the code has changed.
    /// Any one of them also occurs when a tool is run file by file.
    fn cleared(&self, tool: &System, attempts: &[Attempt]) -> Vec<Attempt> {
        let id = tool.id();
        let new = || attempts.iter().filter(|attempt| attempt.key.system == id);
        if new().any(|attempt| attempt.ending != Ending::Answered) {
            return Vec::new();
        }
        let named: HashSet<_> = new().map(|attempt| &attempt.key.contract).collect();
        let last = self.ledger.system(&id).and_then(|last| last.settings.get(REPORT));
        let same_file = last == tool.settings.get(REPORT);
        let (again, silent): (Vec<_>, Vec<_>) = (self.corpus.contracts().iter())
            .filter_map(|contract| Some((contract, *self.runs_on(&id, contract).first()?)))
            .partition(|(contract, _)| named.contains(&contract.path));
        let imports: BTreeSet<_> = again.iter().map(|(_, stored)| stored.clock).collect();
        let replaced = silent.into_iter().filter(|(contract, stored)| {
            let changed = stored.summary.content != contract.content;
            let overlaps = imports.contains(&stored.clock) || (named.is_empty() && changed);
            let signs = [same_file, overlaps, changed].into_iter().filter(|sign| *sign);
            !stored.summary.claims.is_empty() && signs.count() >= 2
        });
        let attempts = replaced.map(|(contract, _)| Attempt {
            key: AttemptKey { system: id.clone(), contract: contract.path.clone(), run: 1 },
            content: contract.content.clone(),
            context: None,
            ending: Ending::Answered,
            problem: None,
            reader: Reader::Structured,
            verdicts: self.taxonomy.ids().map(|class| (class.clone(), false)).collect(),
            steps: Vec::new(),
            findings: Vec::new(),
        });
        attempts.collect()
    }
}
