//! The forms in which a person writes notes, scores and findings.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use strum::IntoEnumIterator;

use super::{
    Triage,
    action::{Fx, Message},
    judging::{Draft, Edit},
};
use crate::{
    domain::{Amendment, ClassId, Finding, Judgement, Scores, Severity, Span, Taxonomy},
    tui::{popups::Form, widgets::Field},
};

impl Triage {
    fn own_judgement(&self) -> Judgement {
        let mut judgements = self.findings.selected().into_iter().flat_map(|row| &row.judgements);
        let own = judgements.rfind(|judged| judged.rater == self.board.setting.rater);
        own.map(|judged| judged.judgement.clone()).unwrap_or_default()
    }

    pub(super) fn note(&self, fx: &mut Fx) {
        let Some(subject) = self.subject(fx) else { return };
        let form = Form::new("Note", move |texts| {
            Ok(Message::Edit(Edit::Note(subject.clone(), texts[0].into())))
        });
        fx.popup(form.tall_field("", Field::new(self.own_judgement().note), 4));
    }

    pub(super) fn score(&self, fx: &mut Fx) {
        let Some(subject) = self.subject(fx) else { return };
        let Judgement { scores, criticism, .. } = self.own_judgement();
        let field = |of: fn(Scores) -> f64| {
            Field::new(scores.map(|s| of(s).to_string()).unwrap_or_default()).placeholder("0 to 10")
        };
        let submit = move |texts: &[&str]| {
            Ok(Message::Edit(Edit::Score(
                subject.clone(),
                read_scores(&texts[..3])?,
                texts[3].into(),
            )))
        };
        let form = Form::new("Your scores", submit)
            .field("correctness", field(|scores| scores.correctness))
            .field("severity", field(|scores| scores.severity))
            .field("profitability", field(|scores| scores.profitability))
            .tall_field("criticism", Field::new(criticism), 4);
        fx.popup(form);
    }

    pub(super) fn amend(&self, fx: &mut Fx) {
        let (Some(subject), Some(row)) = (self.subject(fx), self.findings.selected()) else {
            return;
        };
        let (reader, old) = (self.reader(), row.finding.clone());
        let form = Form::new("Edit the finding", move |texts| {
            let Draft { title, class, severity, lines, .. } = reader.draft(texts)?;
            ensure!(
                class.is_some() || old.class.is_none(),
                "a class can be changed, and not taken away"
            );
            let title = Some(title).filter(|title| *title != old.title);
            // A title that only named the old class follows the new one.
            let named = |class: &Option<ClassId>| {
                Some(reader.taxonomy.class(class.as_ref()?)?.name.clone())
            };
            let title = title.or(named(&class)
                .filter(|_| class != old.class && named(&old.class) == Some(old.title.clone())));
            let amendment = Amendment {
                title,
                class: class.filter(|class| Some(class) != old.class.as_ref()),
                severity: severity.filter(|severity| Some(*severity) != old.severity),
                lines: Some(lines).filter(|lines| *lines != old.place.lines),
            };
            Ok(Message::Edit(Edit::Amend(subject.clone(), amendment)))
        });
        fx.popup(with_fields(form, Some(&row.finding), &row.finding.place.lines));
    }

    pub(super) fn add(&self, fx: &mut Fx) {
        let Some(path) = self.path().cloned() else { return };
        let reader = self.reader();
        let form = Form::new("Add a finding", move |texts| {
            Ok(Message::Edit(Edit::Add(path.clone(), reader.draft(texts)?)))
        });
        fx.popup(with_fields(form, None, &[self.code.lines()]).tall_field(
            "reason",
            Field::default(),
            4,
        ));
    }

    fn reader(&self) -> Reader {
        let last_line = self.code.listing().map_or(0, |listing| listing.len() as u32);
        Reader { taxonomy: self.board.setting.taxonomy.clone(), last_line }
    }
}

fn with_fields(form: Form<Message>, finding: Option<&Finding>, lines: &[Span]) -> Form<Message> {
    let field =
        |of: fn(&Finding) -> Option<String>| Field::new(finding.and_then(of).unwrap_or_default());
    let lines = Vec::from_iter(lines.iter().map(Span::to_string)).join(", ");
    form.field(
        "title",
        field(|finding| Some(finding.title.clone())).placeholder("the class's name, if left empty"),
    )
    .field(
        "class",
        field(|finding| Some(finding.class.as_ref()?.to_string()))
            .placeholder("its first letters; empty for none"),
    )
    .field(
        "severity",
        field(|finding| Some(finding.severity?.to_string()))
            .placeholder("info, low, medium, high or critical"),
    )
    .field("lines", Field::new(lines).placeholder("12-15, 40"))
}

/// Reads the fields of a finding.
struct Reader {
    taxonomy: Arc<Taxonomy>,
    last_line: u32,
}

impl Reader {
    fn draft(&self, texts: &[&str]) -> Result<Draft> {
        let named = self.taxonomy.named(texts[1]).map_or(texts[1], |class| &class.id);
        let class = starting(
            "class",
            named,
            self.taxonomy.classes.iter().map(|class| (class.id.to_string(), class)),
        )?;
        let title =
            Some(texts[0]).filter(|title| !title.is_empty()).or(class.map(|class| &*class.name));
        let spans = texts[3].split(',').map(str::trim).filter(|span| !span.is_empty());
        Ok(Draft {
            title: title.context("give it a title or a class")?.into(),
            class: class.map(|class| class.id.clone()),
            severity: starting(
                "severity",
                texts[2],
                Severity::iter().map(|level| (level.to_string(), level)),
            )?,
            lines: spans.map(|span| self.span(span)).collect::<Result<_>>()?,
            reason: texts.get(4).copied().unwrap_or_default().into(),
        })
    }

    fn span(&self, text: &str) -> Result<Span> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let line = |line: &str| {
            line.trim()
                .trim_start_matches('L')
                .parse()
                .ok()
                .filter(|line| (1..=self.last_line).contains(line))
        };
        let span = line(first).zip(line(last)).map(Span::from);
        span.with_context(|| {
            format!("`{text}` is not a line or a range within 1-{}", self.last_line)
        })
    }
}

/// The one option whose name is, or starts with, what was typed. `None` if nothing was.
fn starting<T>(
    what: &str,
    typed: &str,
    options: impl Iterator<Item = (String, T)>,
) -> Result<Option<T>> {
    if typed.is_empty() {
        return Ok(None);
    }
    let (names, options): (Vec<_>, Vec<_>) = options.unzip();
    let starts = |name: &String| name.to_lowercase().starts_with(&typed.to_lowercase());
    let exact = names.iter().position(|name| name.eq_ignore_ascii_case(typed));
    let only = names
        .iter()
        .position(starts)
        .filter(|_| names.iter().filter(|name| starts(name)).count() == 1);
    let option = exact.or(only).and_then(|at| options.into_iter().nth(at));
    option
        .map(Some)
        .ok_or_else(|| anyhow!("`{typed}` is not one {what}; choose from {}", names.join(", ")))
}

/// All three, or none.
fn read_scores(texts: &[&str]) -> Result<Option<Scores>> {
    if texts.iter().all(|text| text.is_empty()) {
        return Ok(None);
    }
    let score = |at: usize| {
        let score =
            texts[at].replace(',', ".").parse().ok().filter(|score| (0.0..=10.0).contains(score));
        score.context("each of the three scores is a number from 0 to 10")
    };
    Ok(Some(Scores { correctness: score(0)?, severity: score(1)?, profitability: score(2)? }))
}
