//! Popups that are only read: what a model was sent, and what the lists leave out.

use ratatui::{style::Style, text::Line};

use super::{
    Triage,
    action::{Fx, Message},
};
use crate::{
    domain::{Sampling, Step, text::count},
    tui::{popups::Page, widgets::text},
    workbench::jobs::{self, RunOrder, Selection},
};

impl Triage {
    /// The stored attempt's prompts; where there are none, those that a run would send.
    pub(super) fn show_sent(&self, fx: &mut Fx) {
        let steps = self.answer.attempt().into_iter().flat_map(|attempt| &attempt.steps);
        let sent = Vec::from_iter(steps.filter_map(sent));
        let Some(path) = self.path().cloned() else { return };
        if !sent.is_empty() && !self.answer.is_live(&path) {
            return Self::show_text(
                &format!("Sent about {}", path.file_name()),
                &sent.concat(),
                fx,
            );
        }
        let order = RunOrder { contracts: Selection::One(path), ..Self::order(fx) };
        fx.ask("preview", move |workbench| {
            let requests = workbench.preview(&order)?.flat_map(|(_, requests)| requests);
            Ok(Message::Preview(
                requests.map(|(step, request)| jobs::request_text(&step, &request)).collect(),
            ))
        });
    }

    pub(super) fn show_text(title: &str, text: &str, fx: &mut Fx) {
        let line = |line: &str| {
            Line::styled(
                line.to_owned(),
                if line.starts_with("── ") { fx.theme.accent } else { Style::new() },
            )
        };
        let lines = text::pieces(text.trim_end()).map(line).collect();
        fx.popup(Page::new(title, lines));
    }

    pub(super) fn show_overview(&self, fx: &mut Fx) {
        let (setting, theme) = (&self.board.setting, fx.theme);
        let corpus = &setting.corpus;
        let mut lines = vec![
            Line::styled(corpus.root.display().to_string(), theme.strong),
            format!(
                "{}, {}, taxonomy {}",
                corpus.location().layout,
                count(corpus.contracts().len(), "contract"),
                setting.taxonomy.id
            )
            .into(),
            format!("Session {}, as {}", setting.session.display(), setting.rater).into(),
        ];
        let mut section = |heading: String, items: Vec<String>| {
            lines.extend([Line::default(), Line::styled(heading, theme.strong)]);
            lines.extend(items.into_iter().map(Line::from));
        };
        let advice = "Dependencies, tests and scripts, unless scope.txt, --include or --exclude says otherwise.";
        let out_of_scope = Vec::from_iter((corpus.out_of_scope > 0).then(|| advice.into()));
        section(format!("{} out of scope", count(corpus.out_of_scope, "file")), out_of_scope);
        section(count(corpus.problems.len(), "problem"), corpus.problems.clone());
        let rows =
            self.board.entries().flat_map(|(_, entry)| entry.rows()).filter(|row| !row.is_placed());
        let unplaced = Vec::from_iter(rows.map(|row| {
            format!(
                "{}: {} ({})",
                row.subject.contract,
                row.finding.title,
                row.origins().join(", ")
            )
        }));
        section(
            format!("{} with no place (judgement:unplaced)", count(unplaced.len(), "finding")),
            unplaced,
        );
        fx.popup(Page::new("Overview", lines));
    }
}

fn sent(step: &Step) -> Option<String> {
    let sampling = step.sampling.map(|Sampling { temperature, top_p, seed, max_tokens, .. }| {
        format!(", temperature {temperature}, top-p {top_p}, seed {seed}, at most {max_tokens} tokens")
    });
    let prompt = jobs::prompt_text(&step.name, step.prompt.as_ref()?);
    Some(format!("── {} · to {}{}\n{prompt}", step.name, step.model, sampling.unwrap_or_default()))
}
