//! A person's work: each piece is saved first, and shows only when the workbench says it is.

use anyhow::Result;

use super::{
    Triage,
    action::{Fx, Message},
    board::Waiting,
    load,
};
use crate::{
    domain::{
        Amendment, ClassId, ContractPath, Ruling, Scores, Severity, Span, Subject, text::count,
    },
    tui::popups::{Choice, Picker},
    workbench::Workbench,
};

/// One step of undo.
pub enum Edit {
    Judge(Subject, Option<Ruling>),
    JudgeAll(Waiting, Ruling),
    Note(Subject, String),
    Score(Subject, Option<Scores>, String),
    Amend(Subject, Amendment),
    Add(ContractPath, Draft),
    Label(ContractPath, ClassId, Option<bool>),
    /// Marks a contract reviewed, or unmarks it.
    Review(ContractPath),
}

/// A finding as a person has typed it.
pub struct Draft {
    pub title: String,
    pub class: Option<ClassId>,
    pub severity: Option<Severity>,
    pub lines: Vec<Span>,
    pub reason: String,
}

impl Edit {
    /// `None` for many, which the next sweep brings in.
    fn contract(&self) -> Option<&ContractPath> {
        match self {
            Self::JudgeAll(..) => None,
            Self::Judge(subject, _)
            | Self::Note(subject, _)
            | Self::Score(subject, ..)
            | Self::Amend(subject, _) => Some(&subject.contract),
            Self::Add(path, _) | Self::Label(path, ..) | Self::Review(path) => Some(path),
        }
    }

    fn save(&self, workbench: &mut Workbench) -> Result<Message> {
        let mut added = None;
        match self {
            Self::Judge(subject, ruling) => {
                workbench.judge(std::slice::from_ref(subject), *ruling)?
            }
            Self::JudgeAll(waiting, ruling) => {
                let subjects = Vec::from_iter(waiting.rows().map(|row| row.subject.clone()));
                workbench.judge(&subjects, Some(*ruling))?
            }
            Self::Note(subject, note) => workbench
                .revise(std::slice::from_ref(subject), |judgement| {
                    judgement.note.clone_from(note)
                })?,
            Self::Score(subject, scores, criticism) => {
                workbench.revise(std::slice::from_ref(subject), |judgement| {
                    (judgement.scores, judgement.criticism) = (*scores, criticism.clone());
                })?
            }
            Self::Amend(subject, amendment) => workbench.amend(subject, amendment.clone())?,
            Self::Add(path, Draft { title, class, severity, lines, reason }) => {
                added = Some(workbench.add_finding(
                    path,
                    lines.clone(),
                    class.clone(),
                    title,
                    reason,
                    *severity,
                )?);
            }
            Self::Label(path, class, present) => workbench.set_label(path, class, *present)?,
            Self::Review(path) => workbench.review(path, !workbench.is_reviewed(path))?,
        }
        let contract = self.contract().and_then(|path| workbench.contract(path).ok());
        let survey = contract.map(|contract| load::survey(workbench, contract));
        Ok(Message::Saved(survey.transpose()?, added))
    }
}

impl Triage {
    pub(super) fn save(&mut self, edit: Edit, fx: &mut Fx) {
        if matches!(edit, Edit::Add(..)) {
            self.code.select(false);
        }
        fx.change(move |workbench| edit.save(workbench));
    }

    /// The cursor moves on at once, so that the next key is for the next finding.
    pub(super) fn judge(&mut self, ruling: Option<Ruling>, fx: &mut Fx) {
        let Some(subject) = self.subject(fx) else { return };
        self.save(Edit::Judge(subject.clone(), ruling), fx);
        if ruling.is_some() {
            self.board.begin_judging(&subject);
            self.next_open(fx);
        }
    }

    pub(super) fn judge_all(&mut self, fx: &mut Fx) {
        let open = self.board.count_waiting();
        if !self.board.is_complete() {
            return fx.say("Some contracts are still being examined");
        } else if open == 0 {
            return fx.say("No listed finding is unjudged");
        }
        let title = format!("Judge {}", count(open, "unjudged finding"));
        let rulings = [
            Ruling::Rejected,
            Ruling::Confirmed,
            Ruling::Unsure,
            Ruling::Duplicate,
            Ruling::OutOfScope,
        ];
        let choice = |ruling: Ruling| {
            Choice::new(
                ruling.to_string(),
                "",
                Message::Edit(Edit::JudgeAll(self.board.waiting(), ruling)),
            )
        };
        fx.popup(Picker::new(title, rulings.map(choice)));
    }

    pub(super) fn review(&mut self, fx: &mut Fx) {
        if let Some(path) = self.path().cloned() {
            self.save(Edit::Review(path), fx);
        }
    }

    /// Each class comes once for every label that it does not have by hand already.
    pub(super) fn label(&mut self, fx: &mut Fx) {
        let Some(dossier) = self.dossier() else { return };
        let path = &dossier.survey.path;
        let word = |present: bool| if present { "present" } else { "absent" };
        let mut choices = Vec::new();
        let mut start = None;
        for (label, class) in dossier.labels.iter().zip(&self.board.setting.taxonomy.classes) {
            if self
                .findings
                .selected()
                .is_some_and(|row| row.finding.class.as_ref() == Some(&class.id))
            {
                start = Some(choices.len());
            }
            let by_hand = label.own.map(|own| format!("now {} by hand", word(own)));
            let now = by_hand
                .or(label.published.map(|published| format!("dataset: {}", word(published))));
            for present in
                [Some(true), Some(false), None].into_iter().filter(|present| *present != label.own)
            {
                let edit = Edit::Label(path.clone(), class.id.clone(), present);
                let name = format!("{}: {}", class.short(), present.map_or("clear", word));
                choices.push(Choice::new(
                    name,
                    now.clone().unwrap_or_default(),
                    Message::Edit(edit),
                ));
            }
        }
        fx.popup(Picker::new(format!("Label {}", path.file_name()), choices).at(start));
    }

    /// The selected finding's, or else a word on what to do.
    pub(super) fn subject(&self, fx: &mut Fx) -> Option<Subject> {
        let subject = self.findings.selected().map(|row| row.subject.clone());
        if subject.is_none() {
            fx.say(format!("No finding is selected; {} goes to the next", fx.key("next_open")));
        }
        subject
    }
}
