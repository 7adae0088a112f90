//! What an entrant says of one contract, class by class.

use std::sync::Arc;

use anyhow::Result;

use super::{Entrant, Terms, Unanswered, View, coverage::Seen};
use crate::{
    domain::{
        Act, AttemptSummary, Claim, Class, ClassId, Contract, Ending, Grade, Ruling, Scores,
        SystemId, Truth,
    },
    workbench::{
        Workbench,
        case::{Bug, Case},
        truth::{all_rejected, telling},
    },
};

/// A verdict, and what a person made of the findings behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Call {
    Clear,
    /// Each is a duplicate or out of scope.
    SetAside,
    /// Each was rejected.
    Rejected,
    Flagged,
}

/// One run's word on a contract.
pub(super) struct Answer {
    pub run: u32,
    /// `None` where there is no verdict.
    pub calls: Vec<Option<Call>>,
    /// The code has changed since, so only claims on functions that did not change are left.
    pub outdated: bool,
}

pub(super) struct Caller<'a> {
    workbench: &'a Workbench,
    contract: &'a Contract,
    classes: &'a [Class],
    terms: &'a Terms,
    /// `None` where nobody has worked on the contract.
    case: Option<Arc<Case>>,
}

impl Call {
    fn of(verdict: bool) -> Self {
        if verdict { Self::Flagged } else { Self::Clear }
    }

    pub fn is_flag(self) -> bool {
        self != Self::Clear
    }
}

impl<'a> Caller<'a> {
    pub fn new(
        workbench: &'a Workbench,
        contract: &'a Contract,
        classes: &'a [Class],
        terms: &'a Terms,
    ) -> Result<Self> {
        let case = workbench.worked_case(&contract.path)?;
        Ok(Self { workbench, contract, classes, terms, case })
    }

    /// Adds to `seen` each attempt that went into them.
    pub fn answers(&self, entrant: &Entrant, seen: &mut Vec<Seen>) -> Result<Vec<Answer>> {
        let mut answers = match entrant {
            Entrant::System(id) => self.runs(id, seen)?,
            Entrant::Rules(beside) => self.rules(beside).into_iter().collect(),
            Entrant::Vote(ids) => {
                let votes = ids.iter().map(|id| Ok(self.majority(self.runs(id, seen)?)));
                vec![self.majority(votes.collect::<Result<_>>()?)]
            }
        };
        if self.terms.view == View::Grounded && !matches!(entrant, Entrant::Rules(_)) {
            self.ground(&mut answers);
        }
        Ok(answers)
    }

    fn ground(&self, answers: &mut [Answer]) {
        let mut examination = None;
        for (call, class) in answers.iter_mut().flat_map(|a| a.calls.iter_mut().zip(self.classes)) {
            let examine = || self.workbench.analyser.examine(self.contract);
            if call.is_some_and(Call::is_flag)
                && !examination.get_or_insert_with(examine).keeps(class)
            {
                *call = Some(Call::Clear);
            }
        }
    }

    /// More than half of those who have a verdict must flag a class, so a tie is clear.
    fn majority(&self, answers: Vec<Answer>) -> Answer {
        let call = |class: usize| {
            let calls = || answers.iter().filter(|a| !a.outdated).filter_map(|a| a.calls[class]);
            let carried = 2 * calls().filter(|call| call.is_flag()).count() > calls().count();
            calls().max().map(|strongest| if carried { strongest } else { Call::Clear })
        };
        Answer { run: 1, calls: (0..self.classes.len()).map(call).collect(), outdated: false }
    }

    fn rules(&self, beside: &[SystemId]) -> Option<Answer> {
        let asked = |id| !self.workbench.runs_on(id, self.contract).is_empty();
        if !(beside.is_empty() || beside.iter().any(asked)) {
            return None;
        }
        let examination = self.workbench.analyser.examine(self.contract);
        let call = |class: &Class| {
            let Some(case) = self.judged_case() else {
                let strongest = examination.sites(class).first();
                return Some(Call::of(
                    strongest.is_some_and(|site| site.grade == Grade::Supported),
                ));
            };
            let sites = (case.bugs.iter())
                .filter(|(at, bug)| !bug.sites.is_empty() && bug.class(at) == Some(&class.id));
            let bugs: Vec<_> = sites.map(|(_, bug)| Some(bug)).collect();
            Some(if bugs.is_empty() { Call::Clear } else { self.flag(&bugs) })
        };
        Some(Answer { run: 1, calls: self.classes.iter().map(call).collect(), outdated: false })
    }

    fn runs(&self, system: &SystemId, seen: &mut Vec<Seen>) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        for stored in self.workbench.runs_on(system, self.contract) {
            let attempt = &stored.summary;
            let outdated = !self.workbench.saw_present_code(attempt, self.contract)?;
            let call = |class: &Class| self.call(attempt, &class.id, outdated);
            let calls = self.classes.iter().map(call).collect();
            answers.push(Answer { run: attempt.key.run, calls, outdated });
            let is_silent = |class: &&Class| !attempt.verdicts.contains_key(&class.id);
            let is_unmapped = |claim: &&Claim| self.class_of(attempt, claim).is_none();
            seen.push(Seen {
                run: attempt.key.run,
                ending: attempt.ending,
                reader: attempt.reader,
                outdated,
                silent: self.classes.iter().filter(is_silent).count(),
                unmapped: attempt.claims.iter().filter(is_unmapped).count(),
            });
        }
        Ok(answers)
    }

    fn call(&self, attempt: &AttemptSummary, class: &ClassId, outdated: bool) -> Option<Call> {
        let verdict = attempt.verdicts.get(class).filter(|_| attempt.ending == Ending::Answered);
        let Some(&verdict) = verdict else {
            return (self.terms.unanswered == Unanswered::Negative && !outdated)
                .then_some(Call::Clear);
        };
        if self.case.is_none() && self.terms.threshold.is_none() {
            return (!outdated).then_some(Call::of(verdict));
        }
        let claims = (attempt.claims.iter())
            .filter(|claim| {
                self.class_of(attempt, claim) == Some(class) && self.stands(attempt, claim)
            })
            .filter(|claim| !outdated || self.is_unchanged(attempt, claim));
        let bugs: Vec<_> = claims.map(|claim| self.judged_case()?.bug_of(attempt, claim)).collect();
        if !bugs.is_empty() {
            return Some(self.flag(&bugs));
        }
        let had_claims =
            attempt.claims.iter().any(|claim| claim.fingerprint.class() == Some(class));
        (!outdated).then_some(Call::of(verdict && !had_claims))
    }

    /// One bug for each finding, `None` where no person's work bears on it.
    fn flag(&self, bugs: &[Option<&Bug>]) -> Call {
        let rulings: Vec<Option<Ruling>> =
            telling(bugs.iter().flatten().copied(), self.workbench.store.rater());
        match () {
            _ if bugs.iter().any(Option::is_none) => Call::Flagged,
            _ if rulings.is_empty() => Call::SetAside,
            _ if all_rejected(&rulings) => Call::Rejected,
            _ => Call::Flagged,
        }
    }

    /// To give a class to a finding that had none is part of reading the system's answer, under
    /// either truth. To change one that it had is the person's own work.
    fn class_of<'c>(&'c self, attempt: &AttemptSummary, claim: &'c Claim) -> Option<&'c ClassId> {
        let own = claim.fingerprint.class();
        let case = if own.is_some() { self.judged_case() } else { self.case.as_deref() };
        case.and_then(|case| case.bug_of(attempt, claim))
            .map_or(own, |bug| bug.class(&claim.fingerprint))
    }

    /// Whether the system puts a finding forward. A protocol keeps those that its critic dropped.
    fn stands(&self, attempt: &AttemptSummary, claim: &Claim) -> bool {
        let class = claim.fingerprint.class();
        let put_forward = class.is_none_or(|class| attempt.verdicts.get(class) == Some(&true));
        let Some(threshold) = self.terms.threshold else { return put_forward };
        let of_rank = |rank| Scores { correctness: rank, severity: rank, profitability: rank };
        match claim.scores.or(claim.rank.map(of_rank)) {
            Some(scores) => threshold.passes(scores),
            None => put_forward && self.later_scores(claim).is_none_or(|s| threshold.passes(s)),
        }
    }

    /// From critics that were asked after the attempt, each one's last.
    fn later_scores(&self, claim: &Claim) -> Option<Scores> {
        let paths = self.workbench.paths_of(&self.contract.path);
        let acts = paths.flat_map(|path| self.workbench.ledger.acts_on(path));
        let critiques = acts.filter_map(|(_, act)| match act {
            Act::Critique(subject, critique) if subject.fingerprint == claim.fingerprint => {
                Some((&critique.critic, critique))
            }
            _ => None,
        });
        Scores::mean(std::collections::BTreeMap::from_iter(critiques).into_values())
    }

    /// Whether a finding on earlier code is judged, and its own code is still as it was.
    fn is_unchanged(&self, attempt: &AttemptSummary, claim: &Claim) -> bool {
        let Some(case) = self.judged_case() else { return false };
        let now = case.moved.get(&(attempt.content.clone(), claim.fingerprint.clone()));
        let ruling =
            case.bug_of(attempt, claim).and_then(|bug| bug.ruling(self.workbench.store.rater()));
        ruling.is_some() && now.is_some_and(|now| now.anchor.code == claim.fingerprint.anchor.code)
    }

    /// The work that counts under these terms.
    fn judged_case(&self) -> Option<&Case> {
        self.case.as_deref().filter(|_| self.terms.truth == Truth::Mine)
    }
}
