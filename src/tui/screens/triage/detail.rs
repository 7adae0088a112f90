//! The pane that says all that is known of the selected finding.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};

use super::{Triage, findings, load::Dossier};
use crate::{
    domain::{Critique, FollowUp, Scores},
    tui::{Canvas, Theme, widgets::text},
    workbench::{Judged, Member, Origin, Row},
};

impl Triage {
    pub(super) fn draw_detail(&self, canvas: &mut Canvas, area: Rect, focused: bool) {
        let row = self.findings.selected();
        let severity =
            row.and_then(|row| row.finding.severity).map(|severity| severity.to_string());
        let title = row.map_or("Detail", |row| &row.finding.title);
        let inside = canvas.pane_with(area, title, severity.unwrap_or_default(), focused);
        let mut page = Sheet { lines: Vec::new(), theme: canvas.theme };
        if let Some(row) = row {
            page.finding(row, self.dossier(), self);
        }
        let on_lines = self.dossier().into_iter().flat_map(|dossier| &dossier.follow_ups);
        on_lines
            .filter(|asked| asked.fingerprint.is_none())
            .for_each(|asked| page.follow_up(asked));
        if page.lines.is_empty() && self.path().is_some() {
            return canvas.empty(inside, "A finding's evidence and reasons show here.\n{select} selects lines, {ask} asks about them");
        }
        self.detail.draw(canvas, inside, page.lines.len(), |index| page.lines[index].clone());
    }
}

struct Sheet<'a> {
    lines: Vec<Line<'a>>,
    theme: &'a Theme,
}

impl<'a> Sheet<'a> {
    /// What decides a judgement comes first, since a small pane shows little else.
    fn finding(&mut self, row: &'a Row, dossier: Option<&'a Dossier>, triage: &'a Triage) {
        let theme = self.theme;
        row.judgements.iter().for_each(|judged| self.judgement(judged));
        if let Some(difference) =
            dossier.and_then(|dossier| dossier.differences.get(&row.subject.fingerprint))
        {
            self.difference(difference);
        }
        let grade = Span::styled(
            format!("{} ", row.evidence.grade),
            theme.grade(row.evidence.grade).bold(),
        );
        self.lines.push(Line::from(vec![grade, row.evidence.reason.as_str().into()]));
        if row.quote_found == Some(false) {
            self.lines
                .push(Line::styled("! The code that it quotes is not in the file.", theme.warning));
        }
        self.fact("by", row.members.iter().map(|member| origin(member, triage)).collect());
        self.place(row, triage);
        let label = dossier
            .into_iter()
            .flat_map(|dossier| &dossier.labels)
            .find(|label| Some(&label.class) == row.finding.class.as_ref());
        if let Some(label) = label {
            let said = |who: &str, present: bool| {
                format!("{} ({who})", if present { "present" } else { "absent" })
            };
            let labels = [
                label.own.map(|present| said("set by hand", present)),
                label.published.map(|present| said("dataset", present)),
            ];
            self.fact("label", labels.into_iter().flatten().collect());
        }
        row.critiques.iter().for_each(|critique| self.critique(critique));
        for member in row.members.iter().filter(|member| {
            !member.finding.reason.is_empty() && member.finding.reason != row.evidence.reason
        }) {
            self.heading(&member.name, member.finding.rule.clone().unwrap_or_default());
            self.prose(&member.finding.reason);
        }
        row.follow_ups.iter().for_each(|asked| self.follow_up(asked));
    }

    fn place(&mut self, row: &Row, triage: &Triage) {
        let place = &row.finding.place;
        let lines = place.lines.iter().map(|span| format!("L{span}"));
        let mut parts =
            Vec::from_iter(place.anchor.function.iter().map(ToString::to_string).chain(lines));
        parts.extend((!row.is_placed()).then(|| "no place in the file".into()));
        self.fact("at", parts);
        let class =
            row.finding.class.as_ref().and_then(|class| triage.board.setting.taxonomy.class(class));
        match class {
            Some(class) if class.name == row.finding.title => {}
            Some(class) => self.fact("class", vec![class.name.clone()]),
            None => self.fact("class", vec!["none, so it is not scored".into()]),
        }
    }

    fn fact(&mut self, name: &str, mut values: Vec<String>) {
        values.dedup();
        if !values.is_empty() {
            self.lines.push(Line::from(vec![
                Span::styled(format!("{name} "), self.theme.dim),
                values.join(", ").into(),
            ]));
        }
    }

    fn judgement(&mut self, Judged { rater, judgement, stale }: &'a Judged) {
        let theme = self.theme;
        if let Some(ruling) = judgement.ruling {
            let mark = findings::mark(Some(ruling), stale.is_some(), theme);
            let text = match (stale, judgement.settles) {
                (Some(_), _) => {
                    format!(" stale: {ruling} by {rater}, and the code has changed since")
                }
                (None, true) => format!(" {ruling}, as settled by {rater}"),
                (None, false) => format!(" {ruling} by {rater}"),
            };
            let style = mark.style;
            self.lines.push(Line::from(vec![mark, text.into()]).style(style));
        }
        if !judgement.note.is_empty() {
            self.lines.extend(
                text::pieces(&judgement.note)
                    .map(|note| Line::from(vec![Span::styled("note ", theme.dim), note.into()])),
            );
        }
        if let Some(scores) = judgement.scores {
            self.fact(rater, vec![scores_text(scores)]);
        }
        self.prose(&judgement.criticism);
    }

    fn difference(&mut self, difference: &'a str) {
        for line in text::pieces(difference) {
            let style = match line.chars().next() {
                Some('+') => self.theme.good,
                Some('-') => self.theme.bad,
                _ => self.theme.dim,
            };
            self.lines.push(Line::styled(line, style));
        }
        self.lines.push(Line::default());
    }

    fn critique(&mut self, critique: &'a Critique) {
        let upheld = critique.upheld.map(|upheld| if upheld { "upholds it" } else { "rejects it" });
        self.heading(&format!("critic {}", critique.critic), upheld.unwrap_or_default().into());
        self.lines.extend(
            critique.scores.map(|scores| Line::styled(scores_text(scores), self.theme.number)),
        );
        self.prose(&critique.criticism);
    }

    fn follow_up(&mut self, asked: &'a FollowUp) {
        let lines = Vec::from_iter(asked.lines.iter().map(|span| format!("L{span}")));
        self.heading(&format!("asked {}", asked.model), lines.join(", "));
        self.lines.extend(
            text::pieces(&asked.question).map(|line| Line::styled(line, self.theme.strong)),
        );
        self.prose(&asked.answer);
    }

    fn heading(&mut self, name: &str, note: String) {
        self.lines.extend((!self.lines.is_empty()).then(Line::default));
        self.lines.push(Line::from(vec![
            Span::styled(format!("── {name} "), self.theme.accent),
            Span::styled(note, self.theme.dim),
        ]));
    }

    fn prose(&mut self, prose: &'a str) {
        self.lines.extend(text::pieces(prose.trim()).map(|line| text::markdown(line, self.theme)));
    }
}

fn origin(member: &Member, triage: &Triage) -> String {
    let name = &member.name;
    match &member.origin {
        Origin::Past => format!("{name} (no longer raised)"),
        _ if member.outdated => format!("{name} (on earlier code)"),
        Origin::System { id, runs } => match triage.known(id).map(|known| known.runs) {
            Some(of @ 2..) => format!("{name} ({} of {of} runs)", runs.len()),
            _ => name.clone(),
        },
        Origin::Person | Origin::Rules => name.clone(),
    }
}

fn scores_text(Scores { correctness, severity, profitability }: Scores) -> String {
    format!("correctness {correctness}, severity {severity}, profitability {profitability}")
}
