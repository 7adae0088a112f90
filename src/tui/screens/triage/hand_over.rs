//! Work that leaves the workbench: for the editor, the clipboard or a report.

use std::path::PathBuf;

use anyhow::ensure;

use super::{
    Triage,
    action::{Fx, Message},
    board::Board,
};
use crate::{
    tui::{
        popups::{Choice, Confirm, Form, Picker},
        widgets::Field,
    },
    workbench::Filter,
};

pub struct Export {
    file: PathBuf,
    filter: Filter,
    /// Whether the user has agreed to lose what the file holds.
    replaces: bool,
}

impl Triage {
    pub(super) fn edit(&self, fx: &mut Fx) {
        if let Some(path) = self.path() {
            fx.edit(self.board.setting.corpus.file(path), self.code.line());
        }
    }

    pub(super) fn copy(&self, fx: &mut Fx) {
        if let Some(row) = self.subject(fx).and(self.findings.selected().cloned()) {
            fx.ask("copy", move |workbench| {
                Ok(Message::Copy(workbench.report_item(&row)?.markdown()))
            });
        }
    }

    /// Under a filter, the user says which findings they mean.
    pub(super) fn open_export(&self, fx: &mut Fx) {
        let Board { query, setting, .. } = &self.board;
        let confirmed = Filter::parse(&format!("judgement:confirmed {query}"), &setting.taxonomy);
        let Some(confirmed) = confirmed.ok().filter(|_| !self.board.filter().is_empty()) else {
            return Self::name_report(Filter::default(), fx);
        };
        let choices = [
            ("Confirmed findings that match", confirmed),
            ("All that match, whatever their judgement", self.board.filter().clone()),
            ("All confirmed findings, with no filter", Filter::default()),
        ];
        let choices =
            choices.map(|(label, filter)| Choice::new(label, "", Message::Report(filter)));
        fx.popup(Picker::new(format!("Report on {query}"), choices));
    }

    pub(super) fn name_report(filter: Filter, fx: &mut Fx) {
        let form = Form::new("Write a report: .md, .html, .sarif or .csv", move |texts| {
            ensure!(!texts[0].is_empty(), "name a file");
            let in_home = texts[0].strip_prefix("~/").zip(std::env::home_dir());
            let file = in_home.map_or(texts[0].into(), |(rest, home)| home.join(rest));
            Ok(Message::Export(Export { file, filter: filter.clone(), replaces: false }))
        });
        fx.popup(form.field("file", Field::new("report.md")));
    }

    pub(super) fn export(export: Export, fx: &mut Fx) {
        fx.change(move |workbench| {
            if !export.replaces && export.file.exists() {
                return Ok(Message::Exists(export));
            }
            let written = workbench.export(&export.file, &export.filter);
            Ok(written.map_or_else(|error| Message::Warn(format!("{error:#}")), Message::Say))
        });
    }

    pub(super) fn offer_to_replace(export: Export, fx: &mut Fx) {
        let question = format!("{} exists. Replace it?", export.file.display());
        let yes = Message::Export(Export { replaces: true, ..export });
        fx.popup(Confirm::new("Write a report", question, yes));
    }
}
