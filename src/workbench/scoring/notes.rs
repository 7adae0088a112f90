//! What a reader must know before trusting a table.

use std::collections::BTreeMap;

use super::{Entrant, Report, Score, Unanswered, View};
use crate::domain::{Reader, Truth, text::count};

impl Report<'_> {
    pub fn notes(&self) -> Vec<String> {
        let is_system =
            |s: &&Score| s.terms.view == View::Raw && matches!(s.entrant, Entrant::System(_));
        let systems: Vec<_> = self.scores.iter().filter(is_system).collect();
        let mut notes = self.on_session(&systems);
        notes.extend(readers(&systems));
        for score in systems {
            notes.extend(
                self.on_system(score).into_iter().map(|note| format!("{}: {note}.", score.name)),
            );
        }
        notes
    }

    fn on_session(&self, systems: &[&Score]) -> Vec<String> {
        let (workbench, mut notes) = (self.workbench, Vec::new());
        let others =
            workbench.ledger.systems().filter(|(_, s)| s.taxonomy != workbench.taxonomy.id);
        for (id, system) in others {
            let (name, taxonomy) = (workbench.ledger.name(id), &system.taxonomy);
            notes.push(format!(
                "{name} answers in another taxonomy; see it with --taxonomy {taxonomy}."
            ));
        }
        if systems.is_empty() && notes.is_empty() {
            notes.push(
                "There is no system yet. `solscope run` and `solscope import` add one.".into(),
            );
        }
        if !workbench.corpus.is_dataset() {
            notes.push(match self.terms.truth {
                Truth::Published => "A project has no published labels; use --truth mine.".into(),
                Truth::Mine => {
                    let contracts = workbench.scored_contracts();
                    let reviewed =
                        contracts.iter().filter(|c| workbench.is_reviewed(&c.path)).count();
                    format!(
                        "Precision counts every judged pair. The other rates count only reviewed \
                         contracts: {reviewed} of {}.",
                        contracts.len()
                    )
                }
            });
        }
        notes
    }

    fn on_system(&self, score: &Score) -> Vec<String> {
        let (coverage, mut notes) = (&score.coverage, Vec::new());
        let fate = match self.terms.unanswered {
            Unanswered::Skip => "left out",
            Unanswered::Negative => "scored as negative",
        };
        let attempts = coverage.answered() + coverage.unanswered();
        let members = score.entrant.members().iter();
        let stored: usize = members.map(|id| self.workbench.ledger.attempts(id).count()).sum();
        let mut say = |n: usize, noun: &str, rest: &str| {
            notes.extend((n > 0).then(|| format!("{} {rest}", count(n, noun))));
        };
        let endings = coverage.by_ending();
        say(
            coverage.unanswered(),
            "attempt",
            &format!("of {attempts} unanswered ({endings}), {fate}"),
        );
        say(coverage.silent, "pair", &format!("with no verdict in an answered attempt, {fate}"));
        say(
            coverage.outdated,
            "attempt",
            match self.terms.truth {
                Truth::Published => "on code that has changed since, left out",
                Truth::Mine => {
                    "on code that has changed since, left out but for judged findings in unchanged \
                 functions, which count for precision"
                }
            },
        );
        say(stored.saturating_sub(attempts), "attempt", "on contracts that are not here, left out");
        say(coverage.unmapped, "finding", "unmapped to any class, and so in no score");
        let trained =
            format!("of {} in the model's training set (†), so this is no test", score.contracts);
        say(score.trained_on, "contract", &trained);
        let lines = score.classes().iter().zip(&score.summary.classes);
        let empty: Vec<_> =
            lines.filter(|(_, line)| line.runs == 0).map(|(c, _)| c.short()).collect();
        if !empty.is_empty() && score.contracts > 0 && self.workbench.corpus.is_dataset() {
            notes.push(format!(
                "no pair is counted for {}, which the averages leave out",
                empty.join(", ")
            ));
        }
        notes
    }
}

fn readers(systems: &[&Score]) -> Vec<String> {
    let mut users = BTreeMap::<Reader, Vec<String>>::new();
    for Score { name, coverage, .. } in systems {
        for (reader, &attempts) in &coverage.readers {
            users.entry(*reader).or_default().push(match coverage.readers.len() {
                1 => name.clone(),
                _ => format!("{name} ({})", count(attempts, "attempt")),
            });
        }
    }
    let sentence = |(reader, names): (Reader, Vec<String>)| {
        let how = match reader {
            Reader::Given => "as given by an import",
            Reader::Analyzer => "read from an analyzer model's answer",
            Reader::BuiltIn => "read from prose by the built-in reader",
            Reader::Structured => "from structured answers or findings",
        };
        format!("Verdicts {how}: {}.", names.join(", "))
    };
    users.into_iter().map(sentence).collect()
}
