//! A finding that raters judged differently, beside its code.

use ratatui::{
    layout::{Margin, Rect},
    text::{Line, Span},
};

use super::Validate;
use crate::{
    tui::{
        Canvas,
        widgets::{claim, text},
    },
    workbench::validation::Dispute,
};

pub fn code(screen: &Validate, dispute: &Dispute, canvas: &mut Canvas, area: Rect) {
    let theme = canvas.theme;
    let decor = |line| claim::decor(&dispute.row, line, theme).unwrap_or_default();
    screen.code.draw(canvas, area, false, decor);
}

pub fn judgements(dispute: &Dispute, canvas: &mut Canvas, area: Rect) {
    let (theme, row) = (canvas.theme, &dispute.row);
    let mut lines = Vec::new();
    for judged in row.judgements.iter().filter(|judged| judged.stale.is_none()) {
        let Some(ruling) = judged.judgement.ruling else { continue };
        let verb = if judged.judgement.settles { " settled: " } else { " " };
        lines.push(Line::from_iter([
            Span::styled(judged.rater.as_str(), theme.strong),
            Span::raw(verb),
            Span::styled(ruling.to_string(), theme.ruling(ruling)),
        ]));
        lines.extend(
            judged.judgement.note.lines().take(4).map(|note| Line::styled(note, theme.dim)),
        );
    }
    let grade = Span::styled(format!("{} ", row.evidence.grade), theme.grade(row.evidence.grade));
    lines.extend([
        Line::default(),
        Line::from_iter([grade, Span::raw(&row.evidence.reason)]),
        Line::default(),
    ]);
    let reason = &row.finding.reason[..row.finding.reason.floor_char_boundary(4000)];
    if reason != row.evidence.reason {
        lines.extend(reason.lines().map(|line| text::markdown(line, theme)));
    }
    canvas.paragraph(area.inner(Margin::new(1, 0)), lines);
}
