//! Work that leaves the workbench: for the editor, the clipboard or a report.

use std::path::PathBuf;

use anyhow::ensure;

use super::{
    Triage,
    action::{Fx, Message},
};
use crate::{
    tui::{
        popups::{Confirm, Form},
        widgets::Field,
    },
    workbench::Filter,
};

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

    pub(super) fn open_export(&self, fx: &mut Fx) {
        let form = Form::new("Write a report: .md, .html, .sarif or .csv", |texts| {
            ensure!(!texts[0].is_empty(), "name a file");
            let in_home = texts[0].strip_prefix("~/").zip(std::env::home_dir());
            Ok(Message::Export(in_home.map_or(texts[0].into(), |(rest, home)| home.join(rest))))
        });
        fx.popup(form.field("file", Field::new("report.md")));
    }

    /// The report is of all the work, whatever filter happens to be on.
    pub(super) fn export(file: PathBuf, replace: bool, fx: &mut Fx) {
        fx.change(move |workbench| {
            if !replace && file.exists() {
                return Ok(Message::Exists(file));
            }
            let written = workbench.export(&file, &Filter::default());
            Ok(written.map_or_else(|error| Message::Warn(format!("{error:#}")), Message::Say))
        });
    }

    pub(super) fn offer_to_replace(file: PathBuf, fx: &mut Fx) {
        let question = format!("{} exists. Replace it?", file.display());
        fx.popup(Confirm::new("Write a report", question, Message::Replace(file)));
    }
}
