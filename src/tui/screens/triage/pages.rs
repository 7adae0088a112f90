//! Popups that are only read: what a model was sent, and what the lists leave out.

use ratatui::text::Line;

use super::{Triage, action::Fx};
use crate::{
    domain::{Prompt, Step, text::count},
    tui::{Theme, popups::Page, widgets::text},
};

impl Triage {
    pub(super) fn show_sent(&self, fx: &mut Fx) {
        let Some(attempt) = self.answer.attempt() else {
            return fx.say(format!(
                "No answer is stored for this contract; {} asks a model",
                fx.key("run")
            ));
        };
        let lines = attempt.steps.iter().flat_map(|step| sent(step, fx.theme));
        let lines = Vec::from_iter(lines.skip(1));
        if lines.is_empty() {
            return fx.say("No model was asked: these findings were imported");
        }
        fx.popup(Page::new(format!("Sent about {}", attempt.key.contract.file_name()), lines));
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
            if !items.is_empty() {
                lines.extend([Line::default(), Line::styled(heading, theme.strong)]);
                lines.extend(items.into_iter().map(Line::from));
            }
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
            format!(
                "{} with no place; filter with judgement:unplaced",
                count(unplaced.len(), "finding")
            ),
            unplaced,
        );
        fx.popup(Page::new("Overview", lines));
    }
}

fn sent(step: &Step, theme: &Theme) -> Vec<Line<'static>> {
    let mut lines = vec![
        Line::default(),
        Line::styled(format!("── {} · {}", step.name, step.model), theme.accent),
    ];
    lines.extend(step.sampling.map(|sampling| {
        let text = format!(
            "temperature {}, top-p {}, seed {}, at most {} tokens",
            sampling.temperature, sampling.top_p, sampling.seed, sampling.max_tokens
        );
        Line::styled(text, theme.dim)
    }));
    let verbatim =
        |text: &str| Vec::from_iter(text::pieces(text).map(|line| Line::from(line.to_owned())));
    match &step.prompt {
        None => lines.push(Line::styled("The import did not say what was sent.", theme.dim)),
        Some(Prompt::Raw(text)) => lines.extend(verbatim(text)),
        Some(Prompt::Chat(messages)) => {
            for message in messages {
                lines.push(Line::styled(format!("{}:", message.role), theme.strong));
                lines.extend(verbatim(&message.content));
            }
        }
    }
    lines
}
