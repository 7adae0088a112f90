//! The filter, applied as it is typed.

use std::sync::Arc;

use ratatui::{
    layout::{Constraint, Layout, Rect},
    text::Line,
};

use super::{
    Triage,
    action::{Fx, Message},
    board::{Board, Sieve},
};
use crate::{
    domain::{ContractPath, Fingerprint, Taxonomy},
    tui::{
        Canvas, Input, Motion, canvas,
        popups::{Popup, Reply},
        widgets::Field,
    },
    workbench::Filter,
};

pub type Spot = (Option<ContractPath>, Option<Fingerprint>);

/// What comes of the keys in the bar. A spot is where to stay, or to return to, if it matches.
pub enum Filtering {
    /// It is counted on another thread, so that no key waits for that.
    Typed(Sieve, Spot),
    Counted(Sieve),
    /// The keys that follow are meant for what was typed, so it must show now.
    Kept,
    Cancelled(Sieve, Spot),
}

impl Triage {
    pub(super) fn filter(&mut self, step: Filtering, fx: &mut Fx) {
        let due = match step {
            Filtering::Typed(sieve, spot) => {
                let count = self.board.counter(sieve.clone());
                self.uncounted = Some((sieve, spot));
                return fx
                    .compute("filter", || Ok(Message::Filtering(Filtering::Counted(count()))));
            }
            Filtering::Counted(sieve) => {
                let typed = self.uncounted.take_if(|(typed, _)| typed.query == sieve.query);
                typed.map(|(_, spot)| (sieve, spot))
            }
            Filtering::Kept => self.uncounted.take(),
            Filtering::Cancelled(sieve, spot) => {
                self.uncounted = None;
                Some((sieve, spot))
            }
        };
        if let Some((sieve, spot)) = due {
            self.set_filter(sieve, fx);
            self.return_to(&spot, fx);
        }
    }
}

pub struct FilterBar {
    field: Field,
    taxonomy: Arc<Taxonomy>,
    /// What going back restores.
    before: Sieve,
    /// Where the user was. A word that is half typed must not take them away for good.
    spot: Spot,
    problem: Option<String>,
}

impl FilterBar {
    pub fn new(board: &Board, spot: Spot) -> Self {
        Self {
            spot,
            field: Field::new(&board.query)
                .placeholder("such as: severity:medium+ -evidence:refuted oracle"),
            taxonomy: board.setting.taxonomy.clone(),
            before: board.sieve(),
            problem: None,
        }
    }
}

impl Popup<Message> for FilterBar {
    fn input(&mut self, input: &Input) -> Reply<Message> {
        match input.motion_while_typing() {
            Some(Motion::Back) => {
                let before = std::mem::take(&mut self.before);
                Reply::Done(Message::Filtering(Filtering::Cancelled(before, self.spot.clone())))
            }
            Some(Motion::Accept) if self.problem.is_none() => {
                Reply::Done(Message::Filtering(Filtering::Kept))
            }
            _ if self.field.input(input) => {
                let query = self.field.value().trim();
                let filter = Filter::parse(query, &self.taxonomy);
                self.problem = filter.as_ref().err().map(|problem| format!("{problem:#}"));
                filter.map_or(Reply::Stay, |filter| {
                    let sieve = Sieve::new(query.into(), filter);
                    Reply::Send(Message::Filtering(Filtering::Typed(sieve, self.spot.clone())))
                })
            }
            _ => Reply::Stay,
        }
    }

    /// Over the footer, so that the findings stay in sight.
    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let [_, frame] = Layout::vertical([Constraint::Fill(1), Constraint::Length(4)]).areas(area);
        let inside = canvas.frame(frame, "Filter", "{accept} keep  {back} cancel");
        self.field.draw(canvas, canvas::row(inside, 0), true);
        let advice = match &self.problem {
            Some(problem) => Line::styled(problem, canvas.theme.warning),
            None => Line::styled(
                format!("{}: or any text; - negates", Filter::KEYS.join(": ")),
                canvas.theme.dim,
            ),
        };
        canvas.line(canvas::row(inside, 1), advice);
    }
}
