//! All that has been claimed of one contract, gathered into bugs, with the work done on each.
//!
//! It reads summaries only, so that scoring never loads a text. `rows` adds the texts.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use indexmap::IndexMap;

use super::{Workbench, follow::Follower};
use crate::{
    domain::{
        Act, Amendment, ClassId, ContentHash, Contract, Critique, EntryId, Finding, Fingerprint,
        FollowUp, Grade, Judgement, Place, Rater, Ruling, Stamp, Subject, SystemId,
    },
    session::Stored,
};

#[derive(Debug, Default)]
pub(super) struct Case {
    /// By their fingerprints in the present code.
    pub bugs: IndexMap<Fingerprint, Bug>,
    /// From a claim on earlier code to its fingerprint in the present code.
    pub moved: HashMap<(ContentHash, Fingerprint), Fingerprint>,
    pub labels: HashMap<ClassId, bool>,
    pub reviewed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Bug {
    pub claims: Vec<SystemClaim>,
    pub sites: Vec<Finding>,
    pub addition: Option<(Rater, Finding)>,
    pub sighting: Option<(Vec<String>, Finding)>,
    pub amendment: Amendment,
    pub critiques: Vec<Critique>,
    pub follow_ups: Vec<FollowUp>,
    /// Oldest first: each rater's last, and the last that settles.
    pub judgements: Vec<Judged>,
}

/// One system's claim of a bug, as the first run that made it has it.
#[derive(Debug)]
pub(super) struct SystemClaim {
    pub system: SystemId,
    pub runs: Vec<u32>,
    pub attempt: EntryId,
    /// Among that attempt's findings.
    pub findings: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Judged {
    pub rater: Rater,
    pub judgement: Judgement,
    /// What was judged, if that code has changed since. A stale judgement counts nowhere.
    pub stale: Option<Subject>,
}

impl Bug {
    /// The judgement that counts for `me`: a settlement or my own, whichever came last;
    /// else the other raters', unless they disagree.
    pub fn standing(&self, me: &Rater) -> Option<&Judged> {
        let ruled = || self.judgements.iter().filter(|judged| judged.judgement.ruling.is_some());
        let own = |judged: &&Judged| judged.judgement.settles || judged.rater == *me;
        let agreed = || {
            let last = ruled().next_back()?;
            ruled().all(|other| other.judgement.ruling == last.judgement.ruling).then_some(last)
        };
        ruled().rfind(own).or_else(agreed).or_else(|| self.judgements.iter().rfind(own))
    }

    pub fn ruling(&self, me: &Rater) -> Option<Ruling> {
        match self.standing(me) {
            Some(Judged { stale: Some(_), .. }) => None,
            standing => standing?.judgement.ruling,
        }
    }

    pub fn class<'a>(&'a self, fingerprint: &'a Fingerprint) -> Option<&'a ClassId> {
        self.amendment.class.as_ref().or(fingerprint.class())
    }

    fn judge(&mut self, judged: Judged) {
        self.judgements.retain(|old| match judged.judgement.settles {
            true => !old.judgement.settles,
            false => old.judgement.settles || old.rater != judged.rater,
        });
        self.judgements.push(judged);
    }

    pub fn is_raised(&self) -> bool {
        !self.claims.is_empty() || !self.sites.is_empty() || self.addition.is_some()
    }
}

impl Workbench {
    pub(super) fn case(&self, contract: &Contract) -> Result<Arc<Case>> {
        if let Some(case) = self.derived.borrow().cases.get(&contract.path) {
            return Ok(case.clone());
        }
        let case = Arc::new(self.gather(contract)?);
        self.derived.borrow_mut().cases.insert(contract.path.clone(), case.clone());
        Ok(case)
    }

    fn gather(&self, contract: &Contract) -> Result<Case> {
        let examination = self.analyser.examine(contract);
        let mut follower = Follower::new(&self.store, contract, examination.outline());
        let mut case = Case { reviewed: self.is_reviewed(&contract.path), ..Case::default() };
        for class in &self.taxonomy.classes {
            for site in examination.sites(class).iter().filter(|s| s.grade == Grade::Supported) {
                let finding = site.finding(class);
                case.bugs.entry(finding.fingerprint()).or_default().sites.push(finding);
            }
        }
        let paths = self.paths_of(&contract.path);
        for (id, _) in self.ledger.systems().filter(|(_, s)| s.taxonomy == self.taxonomy.id) {
            for stored in self.runs_on(id, contract) {
                self.gather_claims(&mut case, &mut follower, contract, stored)?;
            }
        }
        let mut acts: Vec<_> = paths.flat_map(|path| self.ledger.acts_on(path)).collect();
        acts.sort_by_key(|(stamp, _)| *stamp);
        for (stamp, act) in acts {
            case.apply(&mut follower, stamp, act)?;
        }
        case.bugs.retain(|fingerprint, bug| {
            let kept = bug.sighting.is_some() && !bug.judgements.is_empty();
            let known = fingerprint.class().is_none_or(|id| self.taxonomy.class(id).is_some());
            known && (bug.is_raised() || kept)
        });
        Ok(case)
    }

    fn gather_claims(
        &self,
        case: &mut Case,
        follower: &mut Follower,
        contract: &Contract,
        stored: &Stored,
    ) -> Result<()> {
        let summary = &stored.summary;
        let mut now: Vec<_> = summary.claims.iter().map(|c| c.fingerprint.clone()).collect();
        if summary.content != contract.content && !now.is_empty() {
            let findings = self.store.attempt(&stored.id)?.findings;
            for (fingerprint, Finding { place, .. }) in now.iter_mut().zip(findings) {
                let was = (summary.content.clone(), fingerprint.clone());
                fingerprint.anchor =
                    follower.follow(&was.0, &place.anchor, &place.lines)?.place.anchor;
                case.moved.insert(was, fingerprint.clone());
            }
        }
        for (at, fingerprint) in now.into_iter().enumerate() {
            let claims = &mut case.bugs.entry(fingerprint).or_default().claims;
            match claims.last_mut().filter(|claim| claim.system == summary.key.system) {
                Some(claim) if claim.attempt == stored.id => claim.findings.push(at),
                Some(claim) if claim.runs.contains(&summary.key.run) => {}
                Some(claim) => claim.runs.push(summary.key.run),
                None => claims.push(SystemClaim {
                    system: summary.key.system.clone(),
                    runs: vec![summary.key.run],
                    attempt: stored.id.clone(),
                    findings: vec![at],
                }),
            }
        }
        Ok(())
    }
}

impl Case {
    fn apply(&mut self, follower: &mut Follower, stamp: &Stamp, act: &Act) -> Result<()> {
        match act {
            Act::Label { class, present: Some(present), .. } => {
                self.labels.insert(class.clone(), *present);
            }
            Act::Label { class, present: None, .. } => {
                self.labels.remove(class);
            }
            Act::FollowUp(asked @ FollowUp { fingerprint: Some(fingerprint), .. }) => {
                let place =
                    follower.follow(&asked.content, &fingerprint.anchor, &asked.lines)?.place;
                self.bug(fingerprint, &place).follow_ups.push(asked.clone());
            }
            _ => {}
        }
        let Some(subject) = act.subject() else { return Ok(()) };
        let followed =
            follower.follow(&subject.content, &subject.fingerprint.anchor, &subject.lines)?;
        let bug = self.bug(&subject.fingerprint, &followed.place);
        let judged = |judgement: Judgement| Judged {
            rater: stamp.rater.clone(),
            judgement,
            stale: followed.changed.then(|| subject.clone()),
        };
        let placed =
            |finding: &Finding| Finding { place: followed.place.clone(), ..finding.clone() };
        match act {
            Act::Judgement(_, judgement) => bug.judge(judged(judgement.clone())),
            Act::Addition(_, finding) => {
                bug.addition = Some((stamp.rater.clone(), placed(finding)));
                // To add a finding by hand is to confirm it.
                bug.judge(judged(Judgement {
                    ruling: Some(Ruling::Confirmed),
                    ..Default::default()
                }));
            }
            Act::Sighting(_, origins, finding) => {
                bug.sighting = Some((origins.clone(), placed(finding)))
            }
            Act::Critique(_, critique) if !followed.changed => {
                bug.critiques.retain(|old| old.critic != critique.critic);
                bug.critiques.push(critique.clone());
            }
            Act::Amendment(_, new) => {
                let old = std::mem::take(&mut bug.amendment);
                let lines = new.lines.as_ref().map(|lines| follower.lines(&subject.content, lines));
                bug.amendment = Amendment {
                    title: new.title.clone().or(old.title),
                    class: new.class.clone().or(old.class),
                    severity: new.severity.or(old.severity),
                    lines: lines.transpose()?.or(old.lines),
                };
            }
            _ => {}
        }
        Ok(())
    }

    fn bug(&mut self, was: &Fingerprint, now: &Place) -> &mut Bug {
        let fingerprint = Fingerprint { topic: was.topic.clone(), anchor: now.anchor.clone() };
        self.bugs.entry(fingerprint).or_default()
    }
}
