//! Brings files into a session, each by what it holds: all of them, or nothing.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::{Options, Workbench, open::Purpose};
pub use crate::exchange::transcript::Unknown;
use crate::{
    domain::{Act, Attempt, Ending, Judgement, Subject, SystemId, WrongCall, text::count},
    exchange::{self, Imported, gptlens, tools, transcript},
    host::files::{self, MIB},
    session::{self, Batch, Ledger, Store},
};

const LIMIT: u64 = 1024 * MIB;

/// What an import did.
#[derive(Debug, Default)]
pub struct Receipt {
    pub systems: Vec<Brought>,
    /// Each session, and how many of its entries were new.
    pub sessions: Vec<(PathBuf, usize)>,
    pub notices: Vec<String>,
}

/// One system's attempts in the files.
#[derive(Debug, Default)]
pub struct Brought {
    pub name: String,
    pub attempts: usize,
    /// Those that the session did not hold already.
    pub new: usize,
    pub unanswered: usize,
    pub findings: usize,
    /// Where the verdicts came from.
    pub readers: Vec<String>,
}

/// Imports into the session that `options` mean, and starts it if there is none.
pub fn import(options: &Options, files: &[PathBuf], unknown: Unknown) -> Result<Receipt> {
    // A new session that is made of others is about their contracts, not the current folder's.
    if let (None, None, Some(session)) = (&options.path, &options.labels, &options.session)
        && files.iter().all(|file| session::is_session(file))
    {
        let files: Vec<_> = files.iter().collect();
        check(&files)?;
        let sessions = merge(&Store::open(session, "import".into())?, &files)?;
        return Ok(Receipt { sessions, ..Receipt::default() });
    }
    Workbench::assemble(options, Purpose::Work)?.import(files, unknown)
}

impl Workbench {
    /// Transcripts, tool reports, GPTLens's logs and other sessions, in any mix.
    pub fn import(&mut self, files: &[PathBuf], unknown: Unknown) -> Result<Receipt> {
        let (sessions, others): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| session::is_session(file));
        let imported = self.read_files(&others, unknown).context("nothing was imported")?;
        check(&sessions)?;
        // Only now, so that a refused import does not leave its labels behind.
        self.note_source()?;
        let mut receipt = self.take_in(imported)?;
        receipt.sessions = merge(&self.store, &sessions)?;
        self.refresh()?;
        receipt.notices.splice(0..0, self.corpus.problems.iter().cloned());
        Ok(receipt)
    }

    fn read_files(&self, files: &[&PathBuf], unknown: Unknown) -> Result<Imported> {
        let (corpus, taxonomy) = (&*self.corpus, &*self.taxonomy);
        let mut transcripts = transcript::Reading::new(corpus, taxonomy, unknown);
        let (mut logs, mut reports) = (Vec::new(), Vec::new());
        for file in files {
            if file.is_dir() {
                logs.extend(gptlens::logs_in(file)?);
                continue;
            }
            ensure!(
                file.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("csv")),
                WrongCall(format!("{} is a CSV file; labels go after --labels", file.display()))
            );
            let (name, text) = (file.display().to_string(), files::read_text(file, LIMIT)?);
            let mut values = exchange::values(&name, &text);
            let first = values.next().with_context(|| format!("{name} is empty"))??;
            if tools::recognises(&first.value) {
                for report in std::iter::once(Ok(first)).chain(values) {
                    reports.push(tools::read(&report?.value, file, corpus, taxonomy)?);
                }
            } else if gptlens::recognises(&first.value) {
                logs.push(dunce::canonicalize(file)?);
            } else if transcript::recognises(&first.value) {
                transcripts.add(&name, first)?;
                values.try_for_each(|value| transcripts.add(&name, value?))?;
            } else {
                bail!(
                    "{name}:{}: this is no transcript, tool report, GPTLens log or session",
                    first.line
                );
            }
        }
        let mut imported = transcripts.finish()?;
        imported.extend(gptlens::read(&logs, corpus, taxonomy)?);
        let mut reports = tools::gather(reports);
        self.supersede(&mut reports);
        let attempted: HashSet<_> = reports.attempts.iter().map(|it| &it.key.system).collect();
        reports.systems.retain(|tool| attempted.contains(&tool.id()));
        imported.extend(reports);
        Ok(imported)
    }

    /// Writes what was read, in one transaction.
    pub(super) fn take_in(&mut self, imported: Imported) -> Result<Receipt> {
        let Imported { systems, attempts, judgements, mut notices } = imported;
        self.refresh()?;
        let acts = self.unheard(judgements);
        let named = (attempts.iter().map(|attempt| &attempt.key.contract))
            .chain(acts.iter().filter_map(|act| Some(act.contract()?.0)));
        let contracts: BTreeMap<_, _> = named.map(|path| (path, self.corpus.get(path))).collect();
        let contracts: Vec<_> = contracts.into_values().flatten().cloned().collect();

        let standing = |ledger: &Ledger| {
            let id = |attempt: &Attempt| Some(ledger.attempt(&attempt.key)?.id.clone());
            attempts.iter().map(id).collect::<Vec<_>>()
        };
        let before = standing(&self.ledger);
        let batch =
            Batch { contracts: &contracts, systems: &systems, attempts: &attempts, acts: &acts };
        self.store.write(batch)?;
        self.refresh()?;

        let (mut brought, mut replaced) = (BTreeMap::<&str, Brought>::new(), 0);
        for ((attempt, before), after) in attempts.iter().zip(before).zip(standing(&self.ledger)) {
            let name = self.ledger.name(&attempt.key.system);
            brought.entry(name).or_default().count(name, attempt, before != after);
            replaced += usize::from(before.is_some() && before != after);
        }
        if replaced > 0 {
            let earlier = count(replaced, "earlier attempt");
            notices.push(format!("replaced {earlier} of the same system, contract and run"));
        }
        if !acts.is_empty() {
            notices.push(format!("took in {}", count(acts.len(), "judgement")));
        }
        notices.extend(systems.iter().filter_map(|system| self.elsewhere(&system.id())));
        Ok(Receipt { systems: brought.into_values().collect(), notices, sessions: Vec::new() })
    }

    /// The judgements that the session has never held. One that was since overruled stays so.
    fn unheard(&self, judgements: Vec<(Subject, Judgement)>) -> Vec<Act> {
        let mut known = HashMap::<_, Vec<_>>::new();
        for (_, act) in self.ledger.acts() {
            if let Act::Judgement(subject, judgement) = act {
                known.entry((&subject.contract, &subject.fingerprint)).or_default().push(judgement);
            }
        }
        let is_new = |(subject, judgement): &(Subject, Judgement)| {
            let known = known.get(&(&subject.contract, &subject.fingerprint));
            known.is_none_or(|known| !known.contains(&judgement))
        };
        let new = judgements.iter().filter(|judged| is_new(judged)).cloned();
        new.map(|(subject, judgement)| Act::Judgement(subject, judgement)).collect()
    }

    fn elsewhere(&self, id: &SystemId) -> Option<String> {
        let taxonomy = &self.ledger.system(id)?.taxonomy;
        let name = self.ledger.name(id);
        (*taxonomy != self.taxonomy.id)
            .then(|| format!("{name} uses another taxonomy: it shows with --taxonomy {taxonomy}"))
    }
}

impl Brought {
    fn count(&mut self, name: &str, attempt: &Attempt, new: bool) {
        name.clone_into(&mut self.name);
        self.attempts += 1;
        self.new += usize::from(new);
        self.findings += attempt.findings.len();
        let reader = attempt.reader.to_string();
        if attempt.ending != Ending::Answered {
            self.unanswered += 1;
        } else if !self.readers.contains(&reader) {
            self.readers.push(reader);
        }
    }
}

/// Each merge is a transaction of its own, so every session is read through before the first.
fn check(sessions: &[&PathBuf]) -> Result<()> {
    let read = |file: &Path| Ledger::read(&Store::open_existing(file, "import".into())?).map(drop);
    sessions.iter().try_for_each(|file| read(file)).context("nothing was imported")
}

fn merge(store: &Store, sessions: &[&PathBuf]) -> Result<Vec<(PathBuf, usize)>> {
    sessions.iter().map(|file| Ok((file.to_path_buf(), store.merge(file)?))).collect()
}
