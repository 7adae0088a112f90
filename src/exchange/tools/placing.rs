//! Puts one report's claims on the contracts, and accounts for those that it cannot place.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{
    claim::{Claim, Run},
    lines::Sheet,
    rules::Rules,
    slither,
};
use crate::{
    corpus::Corpus,
    domain::{
        Attempt, AttemptKey, Contract, ContractPath, Ending, Finding, Reader, Subject, System,
        SystemKind, Taxonomy, text::count,
    },
    exchange::Imported,
};

pub struct Placing<'a> {
    file: &'a Path,
    corpus: &'a Corpus,
    taxonomy: &'a Taxonomy,
    rules: Rules<'a>,
    sheets: HashMap<String, Option<Sheet<'a>>>,
    /// How many claims of each rule, by what kept them from a place.
    unplaced: BTreeMap<String, BTreeMap<String, usize>>,
    out_of_scope: usize,
    /// Judgements of code that is no longer there.
    outdated: usize,
}

type Found<'a> = BTreeMap<&'a ContractPath, (&'a Contract, Vec<Finding>)>;

impl<'a> Placing<'a> {
    pub fn new(
        file: &'a Path,
        corpus: &'a Corpus,
        taxonomy: &'a Taxonomy,
        rules: Rules<'a>,
    ) -> Self {
        let (sheets, unplaced) = Default::default();
        Self { file, corpus, taxonomy, rules, sheets, unplaced, out_of_scope: 0, outdated: 0 }
    }

    pub fn place(&mut self, mut run: Run) -> Imported {
        self.prepare(&run);
        let mut found = self.analysed(&run);
        let only = found.keys().next().copied().filter(|_| found.len() == 1);
        let mut imported = Imported::default();
        let claims = std::mem::take(&mut run.claims);
        imported.notices.extend(self.remark(&run, claims.is_empty(), found.is_empty()));
        for claim in claims {
            let Some((contract, finding)) = self.finding(&run.tool, &claim, only) else { continue };
            let stated = claim.stated.and_then(|stated| Some((stated.anchor, stated.judgement?)));
            match stated {
                Some((anchor, _)) if anchor != finding.place.anchor => self.outdated += 1,
                Some((_, judgement)) => {
                    imported.judgements.push((subject(contract, &finding), judgement));
                }
                None => {}
            }
            found.entry(&contract.path).or_insert((contract, Vec::new())).1.push(finding);
        }
        let system = self.system(&run);
        let attempt = |(contract, findings)| self.attempt(&system, &run, contract, findings);
        imported.attempts = found.into_values().map(attempt).collect();
        let says_something = run.failure.is_none() || !imported.attempts.is_empty();
        imported.systems.extend(says_something.then_some(system));
        imported
    }

    /// Parses the files that the run's claims name, on every core.
    fn prepare(&mut self, run: &Run) {
        let names = run.claims.iter().filter_map(|claim| Some(claim.sites.first()?.file.as_str()));
        let names: HashSet<_> = names.filter(|name| !self.sheets.contains_key(*name)).collect();
        let corpus = self.corpus;
        let sheets = names.into_par_iter().map(|name| (name.into(), Sheet::find(corpus, name)));
        self.sheets.par_extend(sheets);
    }

    /// The contracts that the run names. One that it is silent about may not have been analysed,
    /// and so gets no verdict.
    fn analysed(&self, run: &Run) -> Found<'a> {
        let corpus = self.corpus;
        let sites = run.claims.iter().flat_map(|claim| &claim.sites);
        let mut names: Vec<&str> =
            run.files.iter().chain(sites.map(|site| &site.file)).map(String::as_str).collect();
        // A report that names no file is about the contract that it is named after.
        let own_name = self.file.file_name().and_then(|name| name.to_str()?.split('.').next());
        if names.is_empty() {
            names.extend(own_name);
        }
        names.dedup();
        let contracts = names.into_iter().filter_map(|name| corpus.find(name));
        contracts.map(|contract| (&contract.path, (contract, Vec::new()))).collect()
    }

    fn remark(&self, run: &Run, no_claims: bool, no_contracts: bool) -> Option<String> {
        let (file, tool) = (self.file.display(), &run.tool);
        Some(match &run.failure {
            Some(why) => {
                let why = why.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                format!("{file}: {tool} did not finish: {why}")
            }
            None if no_claims && no_contracts => {
                format!(
                    "{file}: {tool} found nothing, and names no contract here, so none is scored"
                )
            }
            None if no_claims => format!("{file}: {tool} found nothing"),
            None => return None,
        })
    }

    /// `only` is the run's one contract, which then also takes the claims that name no file.
    fn finding(
        &mut self,
        tool: &str,
        claim: &Claim,
        only: Option<&ContractPath>,
    ) -> Option<(&'a Contract, Finding)> {
        let corpus = self.corpus;
        let files = || claim.sites.iter().map(|site| site.file.as_str());
        let known = files().find(|file| corpus.find(file).is_some());
        let Some(name) = known.or(only.filter(|_| claim.sites.is_empty()).map(|it| it.as_str()))
        else {
            match files().next() {
                Some(file) if corpus.is_left_out(file) => self.out_of_scope += 1,
                Some(file) => self.list(claim, format!("no single contract is {file}")),
                None => self.list(claim, "it names no file".into()),
            }
            return None;
        };
        let sheet = self.sheets.entry(name.into()).or_insert_with(|| Sheet::find(corpus, name));
        let sheet = sheet.as_ref()?;
        let sites: Vec<_> = claim.sites.iter().filter(|site| site.file == name).collect();
        let finding = match &claim.stated {
            Some(stated) => stated.finding(claim.reason.clone(), &sheet.outline, self.taxonomy),
            None => Finding {
                severity: claim.severity,
                quote: claim.quote.clone(),
                rule: Some(claim.rule.clone()),
                ..Finding::new(
                    self.rules.class(tool, claim),
                    claim.title.as_ref().unwrap_or(&claim.rule),
                    sheet.outline.place(sheet.lines(&sites)),
                    slither::without_paths(&claim.reason, sheet.contract.path.file_name()),
                )
            },
        };
        let contract = sheet.contract;
        if finding.place.lines.is_empty() {
            self.list(claim, format!("it names no line of {}, and is kept without", contract.path));
        }
        Some((contract, finding))
    }

    fn list(&mut self, claim: &Claim, why: String) {
        *self.unplaced.entry(why).or_default().entry(claim.rule.clone()).or_default() += 1;
    }

    fn system(&self, run: &Run) -> System {
        let file = self.file.file_name().unwrap_or_default().to_string_lossy();
        let version = run.version.iter().map(|it| ("version".into(), it.clone()));
        System {
            name: run.tool.clone(),
            kind: SystemKind::Tool,
            model: run.tool.clone(),
            taxonomy: self.taxonomy.id.clone(),
            settings: version.chain([(super::REPORT.into(), file.into())]).collect(),
            ..System::default()
        }
    }

    /// A tool that broke off has no verdicts, though what it found before that is kept.
    fn attempt(
        &self,
        system: &System,
        run: &Run,
        on: &Contract,
        findings: Vec<Finding>,
    ) -> Attempt {
        let flagged = |class| findings.iter().any(|finding| finding.class.as_ref() == Some(class));
        let classes = self.taxonomy.ids().filter(|_| run.failure.is_none());
        Attempt {
            key: AttemptKey { system: system.id(), contract: on.path.clone(), run: 1 },
            content: on.content.clone(),
            context: None,
            ending: if run.failure.is_some() { Ending::Failed } else { Ending::Answered },
            problem: run.failure.clone(),
            reader: Reader::Structured,
            verdicts: classes.map(|class| (class.clone(), flagged(class))).collect(),
            steps: Vec::new(),
            findings,
        }
    }

    pub fn finish(self, mut imported: Imported) -> Result<Imported> {
        let file = self.file.display();
        let unplaced: usize = self.unplaced.values().flat_map(BTreeMap::values).sum();
        if let Some(why) = self.unplaced.keys().next_back()
            && imported.attempts.is_empty()
        {
            let (findings, root) = (count(unplaced, "finding"), self.corpus.root.display());
            bail!("{file} has {findings}, and none is about a contract in {root}: {why}");
        }
        let mut say = |n: usize, noun: &str, what: &str| {
            imported.notices.extend((n > 0).then(|| format!("{file}: {} {what}", count(n, noun))));
        };
        say(self.out_of_scope, "finding", "in files that are out of scope left out");
        say(self.outdated, "judgement", "left out, because the code has changed since");
        say(unplaced, "finding", "could not be placed");
        for (why, rules) in &self.unplaced {
            let rules = rules.iter().map(|(rule, n)| match n {
                1 => rule.clone(),
                _ => format!("{rule} ×{n}"),
            });
            imported.notices.push(format!("  {}: {why}", Vec::from_iter(rules).join(", ")));
        }
        Ok(imported)
    }
}

fn subject(contract: &Contract, finding: &Finding) -> Subject {
    Subject {
        contract: contract.path.clone(),
        content: contract.content.clone(),
        fingerprint: finding.fingerprint(),
        lines: finding.place.lines.clone(),
    }
}
