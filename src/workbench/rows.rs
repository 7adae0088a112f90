//! The list of findings: one row for each bug, whoever raised it.

use std::{
    cmp::{Ordering, Reverse},
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use anyhow::Result;
use rayon::prelude::*;

use super::{
    Judged, Workbench,
    case::Bug,
    filter,
    follow::{self, Follower},
};
use crate::{
    domain::{
        Act, Attempt, ContentHash, Contract, ContractPath, Critique, EntryId, Evidence, Finding,
        Fingerprint, FollowUp, Grade, Ruling, Scores, Severity, Span, Subject, SystemId,
    },
    evidence::{Examination, Outline},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// What work on it attaches to.
    pub subject: Subject,
    /// The leading member's, with a person's amendments.
    pub finding: Finding,
    /// Who raised it: never empty, the leading one first.
    pub members: Vec<Member>,
    pub evidence: Evidence,
    /// Whether the code that it quotes is really in the file, if it quotes any.
    pub quote_found: Option<bool>,
    /// From its members' protocols, and from critics that were asked later.
    pub critiques: Vec<Critique>,
    pub follow_ups: Vec<FollowUp>,
    /// The judgement that stands, stale or not.
    pub standing: Option<Judged>,
    /// Each rater's last, and the last that settles, oldest first.
    pub judgements: Vec<Judged>,
    /// What a filter searches.
    pub(super) words: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub origin: Origin,
    /// What to call the origin.
    pub name: String,
    /// On the file's present lines.
    pub finding: Finding,
    /// Whether it is about code that has changed since.
    pub outdated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Person,
    System {
        id: SystemId,
        runs: Vec<u32>,
    },
    /// A supported site.
    Rules,
    /// Nothing raises it any longer. It stays because it was judged.
    Past,
}

impl Row {
    /// `None` while it is unjudged, or its judgement is stale.
    pub fn ruling(&self) -> Option<Ruling> {
        self.standing.as_ref().filter(|judged| judged.stale.is_none())?.judgement.ruling
    }

    pub fn is_stale(&self) -> bool {
        self.standing.as_ref().is_some_and(|judged| judged.stale.is_some())
    }

    pub fn is_placed(&self) -> bool {
        !self.finding.place.lines.is_empty()
    }

    /// The names of those who raised it, each once.
    pub fn origins(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.members.iter().map(|member| member.name.as_str()).collect();
        names.dedup();
        names
    }

    /// A person's scores, else the mean of its critics'.
    pub fn scores(&self) -> Option<Scores> {
        let own =
            self.judgements.iter().chain(&self.standing).rev().find_map(|j| j.judgement.scores);
        own.or_else(|| Scores::mean(&self.critiques))
    }

    /// From 0 to 10, if anyone has scored or ranked it.
    pub fn rank(&self) -> Option<f64> {
        let ranks = self.members.iter().filter_map(|member| member.finding.rank);
        self.scores().map(Scores::overall).or_else(|| ranks.max_by(f64::total_cmp))
    }

    /// The order of the list. Refuted findings sink; a judgement moves nothing.
    pub fn order(&self, other: &Self) -> Ordering {
        let refuted = |row: &Self| row.evidence.grade == Grade::Refuted;
        let rest = |row: &Self| {
            (
                Reverse(row.evidence.grade),
                Reverse(row.members.len()),
                row.subject.lines.first().copied(),
            )
        };
        (refuted(self).cmp(&refuted(other)))
            .then(other.weight().total_cmp(&self.weight()))
            .then(rest(self).cmp(&rest(other)))
            .then_with(|| self.subject.fingerprint.cmp(&other.subject.fingerprint))
    }

    /// Its rank, or one that its severity and evidence suggest.
    fn weight(&self) -> f64 {
        self.rank().unwrap_or_else(|| {
            let severity = f64::from(self.finding.severity.unwrap_or(Severity::Low) as u8);
            1.0 + severity + if self.evidence.grade == Grade::Supported { 3.0 } else { 0.0 }
        })
    }
}

impl Workbench {
    /// A contract's findings, in the order of the list.
    pub fn rows(&self, path: &ContractPath) -> Result<Arc<[Row]>> {
        if let Some(rows) = self.derived.borrow().rows.get(path) {
            return Ok(rows.clone());
        }
        let Some(contract) = self.corpus.get(path) else { return Ok(Arc::default()) };
        let examination = self.analyser.examine(contract);
        let mut builder = Builder {
            workbench: self,
            contract,
            examination: &examination,
            follower: Follower::new(&self.store, contract, examination.outline()),
            attempts: HashMap::new(),
        };
        let mut rows = Vec::new();
        for (fingerprint, bug) in &self.case(contract)?.bugs {
            rows.extend(builder.row(fingerprint, bug)?);
        }
        rows.sort_by(Row::order);
        let rows: Arc<[Row]> = rows.into();
        self.derived.borrow_mut().rows.insert(path.clone(), rows.clone());
        Ok(rows)
    }

    /// The rows of every contract, in the corpus's order.
    pub fn all_rows(&self) -> Result<Vec<Arc<[Row]>>> {
        if self.derived.borrow().rows.len() * 2 < self.corpus.contracts().len() {
            self.examiner()();
        }
        self.corpus.contracts().iter().map(|contract| self.rows(&contract.path)).collect()
    }

    /// Work for another thread: examines every contract, so that rows are quick to come by.
    pub fn examiner(&self) -> impl FnOnce() + Send + use<> {
        let (corpus, analyser) = (self.corpus.clone(), self.analyser.clone());
        move || corpus.contracts().par_iter().for_each(|contract| drop(analyser.examine(contract)))
    }

    /// How a stale row's code has changed since it was judged, as a unified diff.
    pub fn difference(&self, row: &Row) -> Result<Option<String>> {
        let judged = row.standing.as_ref().and_then(|judged| judged.stale.as_ref());
        let (Some(judged), Some(now)) = (judged, self.corpus.get(&row.subject.contract)) else {
            return Ok(None);
        };
        let then =
            Contract::new(now.path.clone(), &self.store.text(&judged.content)?.unwrap_or_default());
        let around = judged.lines.first().map_or(Span::new(0, u32::MAX), |main| {
            let outline = Outline::of(&then);
            let mut functions = outline.functions().iter().map(|function| function.span);
            functions.find(|span| span.contains(main.first)).unwrap_or(*main)
        });
        Ok(Some(follow::difference(&then.text, &now.text, around)))
    }

    /// Every follow-up question about a contract, oldest first.
    pub fn follow_ups<'a>(&'a self, path: &'a ContractPath) -> impl Iterator<Item = &'a FollowUp> {
        let acts = self.paths_of(path).flat_map(|path| self.ledger.acts_on(path));
        acts.filter_map(|(_, act)| match act {
            Act::FollowUp(asked) => Some(asked),
            _ => None,
        })
    }
}

struct Builder<'a> {
    workbench: &'a Workbench,
    contract: &'a Contract,
    examination: &'a Examination,
    follower: Follower<'a>,
    attempts: HashMap<EntryId, (ContentHash, Vec<Finding>)>,
}

impl Builder<'_> {
    fn row(&mut self, fingerprint: &Fingerprint, bug: &Bug) -> Result<Option<Row>> {
        let members = self.members(bug)?;
        let Some(leading) = members.first() else { return Ok(None) };
        let mut finding = leading.finding.clone();
        let subject = Subject {
            contract: self.contract.path.clone(),
            content: self.contract.content.clone(),
            fingerprint: fingerprint.clone(),
            lines: finding.place.lines.clone(),
        };
        let severities = members.iter().filter_map(|member| member.finding.severity);
        let amendment = bug.amendment.clone();
        finding.severity = amendment.severity.or(severities.max());
        finding.class = amendment.class.or(finding.class);
        finding.title = amendment.title.unwrap_or(finding.title);
        finding.quote = members.iter().find_map(|member| member.finding.quote.clone());
        if let Some(lines) = amendment.lines {
            finding.place = self.examination.outline().place(lines);
        }
        let own_critiques = members.iter().flat_map(|member| &member.finding.critiques);
        let row = Row {
            subject,
            evidence: self.examination.finding(&finding, &self.workbench.taxonomy),
            quote_found: self.examination.quote_holds(&finding),
            critiques: own_critiques.chain(&bug.critiques).cloned().collect(),
            follow_ups: bug.follow_ups.clone(),
            standing: bug.standing(self.workbench.store.rater()).cloned(),
            judgements: bug.judgements.clone(),
            finding,
            members,
            words: String::new(),
        };
        Ok(Some(Row { words: filter::words(&row), ..row }))
    }

    fn members(&mut self, bug: &Bug) -> Result<Vec<Member>> {
        let member = |origin, name: &str, finding: &Finding| Member {
            outdated: origin == Origin::Past,
            origin,
            name: name.into(),
            finding: finding.clone(),
        };
        let mut members = Vec::new();
        members.extend(
            bug.addition.iter().map(|(rater, finding)| member(Origin::Person, rater, finding)),
        );
        members.extend(bug.sites.iter().map(|site| member(Origin::Rules, "rules", site)));
        for claim in &bug.claims {
            let (content, findings) = match self.attempts.entry(claim.attempt.clone()) {
                Entry::Occupied(loaded) => loaded.into_mut(),
                Entry::Vacant(slot) => {
                    let Attempt { content, findings, .. } =
                        self.workbench.store.attempt(&claim.attempt)?;
                    slot.insert((content, findings))
                }
            };
            for finding in claim.findings.iter().filter_map(|at| findings.get(*at)) {
                let now =
                    self.follower.follow(content, &finding.place.anchor, &finding.place.lines)?;
                members.push(Member {
                    origin: Origin::System { id: claim.system.clone(), runs: claim.runs.clone() },
                    name: self.workbench.ledger.name(&claim.system).into(),
                    finding: Finding { place: now.place, ..finding.clone() },
                    outdated: now.changed,
                });
            }
        }
        members.sort_by_key(|member| member.outdated);
        if let (true, Some((origins, finding))) = (members.is_empty(), &bug.sighting) {
            members.push(member(Origin::Past, &origins.join(", "), finding));
        }
        Ok(members)
    }
}
