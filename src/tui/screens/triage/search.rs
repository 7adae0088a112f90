//! Finding text in the code, and jumping to a file or a function.

use anyhow::ensure;
use regex::{Regex, RegexBuilder};

use super::{
    Triage,
    action::{Fx, Message},
};
use crate::{
    domain::{Contract, ContractPath, text::line_at},
    tui::{
        popups::{Choice, Form, Picker},
        widgets::Field,
    },
};

impl Triage {
    pub(super) fn open_find(&self, fx: &mut Fx) {
        let form = Form::new("Find in the code", |texts| {
            ensure!(!texts[0].is_empty(), "type what to find");
            let any_case = !texts[0].contains(char::is_uppercase);
            Ok(Message::Find(
                RegexBuilder::new(&regex::escape(texts[0])).case_insensitive(any_case).build()?,
            ))
        });
        fx.popup(
            form.field("", Field::default().placeholder("in any case, unless it has a capital")),
        );
    }

    pub(super) fn find_next(&self, fx: &mut Fx) {
        let (Some(sought), Some(path)) = (self.code.sought.clone(), self.path().cloned()) else {
            return self.open_find(fx);
        };
        let (corpus, line) = (self.board.setting.corpus.clone(), self.code.line());
        fx.compute("find", move || {
            Ok(match next_match(corpus.contracts(), &path, line, &sought) {
                Some((path, line)) => Message::GoTo(path, Some(line)),
                None => Message::Say("No contract holds that text".into()),
            })
        });
    }

    pub(super) fn jump(&self, fx: &mut Fx) {
        let paths = Vec::from_iter(self.board.contracts().iter().map(|it| it.path.clone()));
        let file = |path: ContractPath| Choice::new(&*path.clone(), "", Message::GoTo(path, None));
        let surveys = self.board.entries().filter_map(|(_, entry)| entry.survey.clone());
        let functions = Vec::from_iter(surveys).into_iter().flat_map(|survey| {
            Vec::from_iter(survey.examination.outline().functions().iter().map(|function| {
                let (path, line) = (survey.path.clone(), function.span.first);
                let place = format!("{}:{line}", path.file_name());
                Choice::new(&*function.qualified, place, Message::GoTo(path, Some(line)))
            }))
        });
        let choices = paths.into_iter().map(file).chain(functions);
        fx.popup(Picker::long("Jump to a file or function", choices));
    }
}

/// The first match after a line, going on through the other contracts and round to the start.
fn next_match(
    contracts: &[Contract],
    path: &ContractPath,
    line: u32,
    sought: &Regex,
) -> Option<(ContractPath, u32)> {
    let here = contracts.iter().position(|contract| contract.path == *path)?;
    (0..=contracts.len()).find_map(|step| {
        let Contract { path, text, .. } = &contracts[(here + step) % contracts.len()];
        let skipped = if step == 0 { line as usize } else { 0 };
        let found =
            sought.find_at(text, text.split_inclusive('\n').take(skipped).map(str::len).sum())?;
        Some((path.clone(), line_at(text, found.start()) as u32))
    })
}
