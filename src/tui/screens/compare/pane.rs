//! Draws one seat: what the model is, how it is doing, and its text.

use ratatui::{
    layout::{Margin, Rect},
    text::{Line, Span},
};

use super::seat::{Seat, Show};
use crate::{
    domain::{Class, Ending, ModelCard},
    models::parameters_text,
    tui::{Canvas, Theme, canvas, widgets::Pace},
};

/// What stands for a seat in its title and in the grid.
pub fn letter(at: usize) -> char {
    ('A'..).nth(at).unwrap_or('?')
}

/// From the fullest to the shortest.
fn descriptions(card: &ModelCard) -> [String; 3] {
    let ModelCard { architecture, family, quantisation, .. } = card;
    let size = parameters_text(card.parameters);
    [
        format!("{family} · {architecture} · {size} {quantisation}"),
        format!("{family} · {architecture} · {size}"),
        format!("{family} · {size}"),
    ]
}

fn ending(ending: Ending, theme: &Theme) -> Span<'static> {
    Span::styled(
        ending.to_string(),
        if ending == Ending::Answered { theme.good } else { theme.bad },
    )
}

impl Seat {
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        at: usize,
        focused: bool,
        class: &Class,
    ) {
        self.area.set(area);
        let title = format!("{} {}", letter(at), self.contender.name);
        let room = usize::from(area.width).saturating_sub(Line::from(title.as_str()).width() + 6);
        let cards = self.contender.card.as_ref().map(descriptions);
        let note = cards.iter().flatten().find(|text| text.chars().count() <= room);
        let inside = canvas.pane_with(area, title, note.map_or_default(String::as_str), focused);
        let card = cards
            .as_ref()
            .filter(|_| note.is_none())
            .map(|cards| Line::styled(cards[1].clone(), canvas.theme.dim));
        let head = card.into_iter().chain(self.status(canvas.theme));
        let used = canvas.paragraph(inside.inner(Margin::new(1, 0)), head);
        let body = canvas::below(inside, used);
        match (&self.passage, &self.show) {
            (Some((_, passage)), _) if passage.is_empty() => {
                canvas.empty(
                    body,
                    &format!("It says nothing of {}.", class.short().replace(['{', '}'], "")),
                );
            }
            (Some((_, passage)), _) => passage.draw(canvas, body),
            (None, Show::Stored(stream)) if stream.is_empty() => canvas.empty(body, self.advice()),
            (None, Show::Stored(stream)) => stream.draw(canvas, body),
            (None, Show::Replay(replay)) => replay.live.draw_inside(canvas, body),
            (None, Show::Asking(asking)) if asking.has_begun() => {
                asking.live.draw_inside(canvas, body)
            }
            (None, Show::Asking(asking)) => {
                let state = Line::styled(asking.state.to_string(), canvas.theme.warning);
                canvas.paragraph(body.inner(Margin::new(1, 0)), [state]);
            }
        }
    }

    fn advice(&self) -> &'static str {
        match (&self.answer, &self.contender.model) {
            (Some(_), _) => "It has verdicts, and no text.",
            (None, Some(_)) => "Press {run} to ask it.",
            (None, None) => "It has no answer on this contract.\n{next_contract} goes to the next.",
        }
    }

    /// Whether it is live, a replay or stored; how fast it went; and how it ended.
    fn status(&self, theme: &Theme) -> Option<Line<'static>> {
        let dim = |text: String| Span::styled(text, theme.dim);
        let figures = |pace: Pace| pace.first_token().into_iter().chain(pace.speed()).map(dim);
        let mut parts = Vec::new();
        if let Show::Asking(asking) = &self.show {
            let live = Span::styled("LIVE", theme.accent.bold());
            parts.push(asking.live.ending().map_or(live, |how| ending(how, theme)));
            parts.extend(figures(asking.live.pace));
        } else {
            let answer = self.answer.as_ref()?;
            let pace = Pace::of(&answer.attempt);
            let is_replay = matches!(self.show, Show::Replay(_));
            parts.extend(is_replay.then(|| Span::styled("REPLAY", theme.warning.bold())));
            parts.extend((!self.is_replaying()).then(|| ending(answer.attempt.ending, theme)));
            parts.extend(figures(pace));
            if pace.first_token().is_none() {
                parts.extend(self.is_replaying().then(|| dim("at a steady pace".into())));
                parts.extend((!is_replay).then(|| dim("stored".into())));
            }
            parts.extend(
                (answer.runs.len() > 1).then(|| dim(format!("run {}", answer.attempt.key.run))),
            );
            parts.extend(
                answer.outdated.then(|| Span::styled("the code has changed since", theme.warning)),
            );
        }
        let joined = parts.into_iter().flat_map(|part| [dim(" · ".into()), part]).skip(1);
        Some(joined.collect())
    }
}
