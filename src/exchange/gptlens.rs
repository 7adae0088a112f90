//! GPTLens's logs: `auditor_…/critic_…/ranker_…/`, each folder with a JSON file for each contract.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::Imported;
use crate::{
    corpus::Corpus,
    domain::{
        Attempt, AttemptKey, Contract, Critique, Ending, Finding, Reader, Scores, Step, System,
        Taxonomy, text::count,
    },
    evidence::Outline,
    host::files::{self, MIB},
    protocol::read,
};

/// GPTLens drops what ranks below this. Such a finding is kept here, and only gives no verdict.
const THRESHOLD: f64 = 5.0;
const STAGES: [&str; 3] = ["auditor_", "critic_", "ranker_"];

/// The logs also state the CVE's own label, which is the answer and so is never read.
#[derive(Deserialize)]
struct Logged {
    #[serde(default)]
    function_name: String,
    vulnerability: String,
    #[serde(default)]
    code: String,
    #[serde(default)]
    reason: String,
    file_name: Option<String>,
    criticism: Option<String>,
    correctness: Option<Value>,
    severity: Option<Value>,
    profitability: Option<Value>,
}

/// Whether a file with this value is one of GPTLens's logs.
pub fn recognises(value: &Value) -> bool {
    ["function_name", "vulnerability"].iter().all(|key| value[0].get(key).is_some())
}

/// The logs in a folder of any stage, or in one above them.
pub fn logs_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_log = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
            && path.parent().and_then(stage).is_some()
    };
    let walk = ignore::WalkBuilder::new(dunce::canonicalize(folder)?)
        .standard_filters(false)
        .hidden(true)
        .max_depth(Some(6))
        .sort_by_file_path(Ord::cmp)
        .build();
    let paths = walk.map(|entry| entry.map(ignore::DirEntry::into_path));
    let mut logs = paths.collect::<Result<Vec<_>, _>>()?;
    logs.retain(is_log);
    ensure!(
        !logs.is_empty(),
        "{} is a folder with no GPTLens logs (auditor_…/*.json) in it; name the files to import",
        folder.display()
    );
    Ok(logs)
}

/// A system for each auditor and critic. An auditor stands alone only where no critic is read.
pub fn read(logs: &[PathBuf], corpus: &Corpus, taxonomy: &Taxonomy) -> Result<Imported> {
    // A ranker's log is its critic's with a score that follows from it, so either will do.
    let mut chosen = BTreeMap::<Pair, BTreeMap<_, &Path>>::new();
    for log in logs {
        let files = chosen.entry(Pair::of(log)).or_default();
        let file = files.entry(log.file_name()).or_insert(log);
        if log.as_os_str().len() < file.as_os_str().len() {
            *file = log;
        }
    }
    let criticised =
        |auditor| chosen.keys().any(|pair| pair.auditor == auditor && pair.critic.is_some());
    let (mut imported, mut unknown) = (Imported::default(), Vec::<&Path>::new());
    for (pair, files) in &chosen {
        if pair.critic.is_none() && criticised(pair.auditor) {
            continue;
        }
        let reading = Reading { pair, system: pair.system(taxonomy), corpus, taxonomy };
        for log in files.values() {
            let text = files::read_text(log, 16 * MIB)?;
            let attempts = reading.log(log, &text).with_context(|| log.display().to_string())?;
            unknown.extend(attempts.is_empty().then_some(*log));
            imported.attempts.extend(attempts);
        }
        imported.systems.push(reading.system);
    }
    if let Some(first) = unknown.first() {
        let (root, first) = (corpus.root.display(), first.display());
        ensure!(
            !imported.attempts.is_empty(),
            "{root} has no contract for {first}; check --dataset"
        );
        let logs = count(unknown.len(), "log");
        imported.notices.push(format!("left out {logs} with no contract here, such as {first}"));
    }
    Ok(imported)
}

/// A folder's stage, and the rest of its name.
fn stage(folder: &Path) -> Option<(usize, &str)> {
    let name = folder.file_name()?.to_str()?;
    STAGES.iter().enumerate().find_map(|(at, stage)| Some((at, name.strip_prefix(stage)?)))
}

/// As their folders call them: a model, then its settings.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair<'a> {
    auditor: &'a str,
    critic: Option<&'a str>,
}

impl<'a> Pair<'a> {
    fn of(log: &'a Path) -> Self {
        let folders = || log.ancestors().skip(1).map_while(stage);
        let named = |wanted| folders().find(|(stage, _)| *stage == wanted).map(|(_, name)| name);
        Self { auditor: named(0).unwrap_or("gptlens"), critic: named(1) }
    }

    fn system(&self, taxonomy: &Taxonomy) -> System {
        let parts = [("auditor", Some(self.auditor)), ("critic", self.critic)];
        let parts = || parts.into_iter().filter_map(|(role, name)| Some((role, name?)));
        System {
            name: Vec::from_iter(parts().map(|(_, name)| name)).join("+"),
            model: model(self.auditor).into(),
            protocol: Some("gptlens".into()),
            taxonomy: taxonomy.id.clone(),
            settings: parts().map(|(role, name)| (role.into(), name.into())).collect(),
            ..System::default()
        }
    }
}

fn model(folder: &str) -> &str {
    folder.split('_').next().unwrap_or(folder)
}

struct Reading<'a> {
    pair: &'a Pair<'a>,
    system: System,
    corpus: &'a Corpus,
    taxonomy: &'a Taxonomy,
}

impl Reading<'_> {
    /// An attempt for each contract that the log's findings are about.
    fn log(&self, log: &Path, text: &str) -> Result<Vec<Attempt>> {
        let logged: Vec<Logged> =
            serde_json::from_str(text).map_err(|error| anyhow!("not a GPTLens log: {error}"))?;
        let candidates = self.candidates(log, logged.first());
        let outlines: Vec<_> = candidates.iter().map(|contract| Outline::of(contract)).collect();
        let mut findings = BTreeMap::<usize, Vec<Finding>>::new();
        for logged in logged {
            let fit = |&at: &usize| {
                let (outline, code) = (&outlines[at], &logged.code);
                let named = outline.place_function(&logged.function_name).is_some();
                (outline.holds_quote(code), outline.place_quote(code).is_some(), named)
            };
            let Some(home) = (0..outlines.len()).rev().max_by_key(fit) else { break };
            findings.entry(home).or_default().push(self.finding(logged, &outlines[home])?);
        }
        if findings.is_empty() {
            findings.extend((0..candidates.len()).map(|at| (at, Vec::new())));
        }
        Ok(findings.into_iter().map(|(at, found)| self.attempt(candidates[at], found)).collect())
    }

    /// The contract that a log names, or else its variants, such as `NAME-1.sol` and `NAME-2.sol`.
    fn candidates(&self, log: &Path, first: Option<&Logged>) -> Vec<&Contract> {
        let stem = log.file_stem().unwrap_or_default().to_string_lossy();
        let stated = first.and_then(|logged| logged.file_name.as_deref());
        let names = || stated.into_iter().chain([&*stem]).chain(stem.strip_prefix("CVE-"));
        if let Some(contract) = names().find_map(|name| self.corpus.find(name)) {
            return vec![contract];
        }
        let is_variant = |contract: &&Contract| {
            let rest =
                |name: &str| contract.path.file_name().strip_prefix(name.trim_end_matches(".sol"));
            names().filter_map(rest).any(|rest| rest.starts_with(['-', '_']))
        };
        self.corpus.contracts().iter().filter(is_variant).collect()
    }

    fn finding(&self, logged: Logged, outline: &Outline) -> Result<Finding> {
        let scores = match (&logged.correctness, &logged.severity, &logged.profitability) {
            (Some(correctness), Some(severity), Some(profitability)) => Some(Scores {
                correctness: score(correctness)?,
                severity: score(severity)?,
                profitability: score(profitability)?,
            }),
            _ => None,
        };
        let critique = (scores.is_some() || logged.criticism.is_some()).then(|| Critique {
            critic: self.pair.critic.map_or("critic", model).into(),
            criticism: logged.criticism.unwrap_or_default(),
            scores,
            upheld: None,
        });
        let place = (outline.place_quote(&logged.code))
            .or_else(|| outline.place_function(&logged.function_name))
            .unwrap_or_else(|| outline.place_passage(&logged.reason, |_| None));
        let class = read::class_of(&logged.vulnerability, self.taxonomy);
        Ok(Finding {
            quote: Some(logged.code).filter(|code| !code.trim().is_empty()),
            rank: scores.map(Scores::overall),
            critiques: critique.into_iter().collect(),
            ..Finding::new(class, logged.vulnerability, place, logged.reason)
        })
    }

    fn attempt(&self, contract: &Contract, mut findings: Vec<Finding>) -> Attempt {
        findings.sort_by(|a, b| b.rank.unwrap_or_default().total_cmp(&a.rank.unwrap_or_default()));
        let kept = || findings.iter().filter(|f| f.rank.is_none_or(|rank| rank >= THRESHOLD));
        let flagged = |id| kept().any(|finding| finding.class.as_ref() == Some(id));
        // GPTLens always asks for its top few, so an empty log is an answer that it could not read.
        let answered = !findings.is_empty();
        let classes = self.taxonomy.ids().filter(|_| answered);
        let account = findings.iter().map(|f| format!("{}: {}", f.title, f.reason));
        Attempt {
            key: AttemptKey { system: self.system.id(), contract: contract.path.clone(), run: 1 },
            content: contract.content.clone(),
            context: None,
            ending: if answered { Ending::Answered } else { Ending::Unreadable },
            problem: (!answered).then(|| "the log holds no finding".into()),
            reader: Reader::Structured,
            verdicts: classes.map(|id| (id.clone(), flagged(id))).collect(),
            steps: vec![Step {
                name: Step::DETECTION.into(),
                model: self.system.model.clone(),
                text: Vec::from_iter(account).join("\n\n"),
                ..Step::default()
            }],
            findings,
        }
    }
}

fn score(value: &Value) -> Result<f64> {
    match read::number(value) {
        Some(score) if (0.0..=10.0).contains(&score) => Ok(score),
        _ => bail!("{value} is not a score from 0 to 10"),
    }
}
