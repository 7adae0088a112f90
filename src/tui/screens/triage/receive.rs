//! Asking for what Triage shows, and taking in the answers.

use std::cmp::Reverse;

use super::{
    Triage,
    action::{Fx, Message},
    board::Sieve,
    layout::Pane,
    load::{self, Dossier, Setting, Survey, Sweep},
};
use crate::tui::Link;

impl Triage {
    pub(super) fn ask_all(&self, fx: &mut Fx) {
        fx.ask("setting", |workbench| Ok(Message::Setting(load::setting(workbench))));
        self.ask_dossier(fx);
    }

    pub(super) fn ask_dossier(&self, fx: &mut Fx) {
        let Some(path) = self.path().cloned() else { return };
        let (selection, after) = (fx.shared.selection.clone(), self.board.changes);
        fx.ask("dossier", move |workbench| load::dossier(workbench, &path, &selection, after));
    }

    fn ask_sweep(sweep: Sweep, fx: &mut Fx) {
        fx.ask("sweep", move |workbench| load::sweep(workbench, sweep));
    }

    pub(super) fn receive(&mut self, message: Message, fx: &mut Fx) {
        match message {
            Message::Setting(setting) => self.take_setting(setting, fx),
            Message::Dossier(dossier) => self.take_dossier(dossier, fx),
            Message::Swept(surveys, rest) => self.take_sweep(surveys, rest, fx),
            Message::Examined => {}
            Message::Matrix(matrix) => self.matrix = Some(matrix),
            Message::Highlighted(listing) => self.code.highlight(listing),
            Message::Replayed(part) => {
                self.answer.replay.iter_mut().for_each(|replay| replay.take_in(&part))
            }

            Message::Protocols(protocols) => self.running.protocols = protocols,
            Message::Model(model) => self.take_model(model, fx),
            Message::Protocol(protocol) => {
                fx.say(format!("Runs now use {protocol}"));
                fx.shared.protocol = Some(protocol);
            }
            Message::Agreed(action) => self.start_on_all(action, fx),
            Message::Question(question) => Self::put(question, fx),
            Message::Started(jobs) => self.running.own.extend(jobs),
            Message::Preview(text) => Self::show_text("What a run would send", &text, fx),

            Message::Edit(edit) => self.save(edit, fx),
            Message::Saved(survey, added) => {
                self.board.take_in(survey);
                self.align(fx);
                if let Some(subject) = added {
                    self.go_to_finding(&subject.contract, &subject.fingerprint, fx);
                    self.focus = Pane::Findings;
                }
            }

            Message::Filtering(step) => self.filter(step, fx),
            Message::Find(sought) => {
                self.code.sought = Some(sought);
                self.find_next(fx);
            }
            Message::GoTo(path, line) => self.go_to_line(&path, line, fx),
            Message::System(system) => {
                self.answer.forget_ended();
                self.choose(fx, |selection| selection.system = system);
            }

            Message::Report(filter) => Self::name_report(filter, fx),
            Message::Export(export) => Self::export(export, fx),
            Message::Exists(export) => Self::offer_to_replace(export, fx),
            Message::Copy(text) => {
                fx.copy(text);
                fx.say("Copied as Markdown");
            }
            Message::Elsewhere(offer) => Self::open_elsewhere(offer, fx),
            Message::Reopen(launch) => fx.reopen(*launch),
            Message::Say(text) => fx.say(text),
            Message::Warn(text) => fx.warn(text),
        }
    }

    fn take_setting(&mut self, setting: Setting, fx: &mut Fx) {
        let first = self.board.is_blank();
        if self.board.adopt(setting)
            && let Some(examine) = self.board.setting.examiner.take()
        {
            fx.compute("examine", move || {
                examine();
                Ok(Message::Examined)
            });
        }
        if first {
            self.welcome(fx);
            self.ask_protocols(fx);
            let asked = self.board.setting.corpus.asked();
            let start = asked.first().and_then(|contract| self.board.position(&contract.path));
            self.contracts.set_len(self.board.len());
            self.contracts.select(start.unwrap_or(0));
            self.opening = Some(asked.iter().map(|contract| contract.path.clone()).collect());
        }
        self.follow_renaming();
        self.align(fx);
        self.follow_newest_system(fx);
        self.ask_matrix(fx);
        self.passes += 1;
        Self::ask_sweep(Sweep { pass: self.passes, next: 0 }, fx);
    }

    /// A contract that is gone, and whose code stands under another path, is still the one in view.
    fn follow_renaming(&mut self) {
        let gone = self.code.contract().filter(|shown| self.board.entry(&shown.path).is_none());
        let renamed = gone.and_then(|gone| {
            self.board.listed().position(|(contract, _)| contract.content == gone.content)
        });
        self.contracts.set_len(self.board.len());
        renamed.into_iter().for_each(|position| self.contracts.select(position));
    }

    fn take_dossier(&mut self, dossier: Box<Dossier>, fx: &mut Fx) {
        self.board.take_in([dossier.survey.clone()]);
        self.board.settle(dossier.after);
        if Some(&dossier.survey.path) == self.path() {
            let is_new = self.answer.store(dossier.attempt.clone());
            if is_new && fx.shared.demo && dossier.attempt.is_some() && self.answer.live.is_empty()
            {
                self.toggle_replay(fx);
            }
            self.dossier = Some(dossier);
        }
        self.align(fx);
    }

    fn take_sweep(&mut self, surveys: Vec<Survey>, rest: Option<Sweep>, fx: &mut Fx) {
        let was_complete = self.board.is_complete();
        self.board.take_in(surveys);
        self.align(fx);
        if let Some(rest) = rest.filter(|rest| rest.pass == self.passes) {
            Self::ask_sweep(rest, fx);
        }
        if self.board.is_complete() {
            self.open_on_the_gravest(fx);
            if !was_complete || self.matrix.is_none() {
                self.ask_matrix(fx);
            }
        }
    }

    /// By what the code supports, and then by severity: a model's rank may be confident and wrong.
    fn open_on_the_gravest(&mut self, fx: &mut Fx) {
        let Some(asked) = self.opening.take() else { return };
        let entries = asked.iter().filter_map(|path| self.board.entry(path));
        let gravest = entries.flat_map(|entry| self.board.open_rows(entry)).min_by_key(|row| {
            Reverse((row.evidence.grade, row.finding.severity, row.members.len()))
        });
        if let Some(subject) = gravest.map(|row| row.subject.clone()) {
            self.go_to_finding(&subject.contract, &subject.fingerprint, fx);
        }
    }

    pub(super) fn follow_link(&mut self, link: &Link, fx: &mut Fx) {
        let Link::Contracts { title, contracts, system, class } = link else { return };
        self.board.narrow(Some((title.clone(), contracts.iter().cloned().collect())));
        self.set_filter(Sieve::default(), fx);
        if system.is_some() {
            self.choose(fx, |selection| selection.system.clone_from(system));
        }
        contracts.first().into_iter().for_each(|path| self.go_to(path, fx));
        self.select_first(|row| class.is_some() && row.finding.class == *class);
        self.focus = if contracts.len() > 1 { Pane::Contracts } else { Pane::Findings };
        fx.say(format!("{title}; {} lists all contracts again", fx.key("back")));
    }
}
