//! The filter, applied as it is typed.

use std::sync::Arc;

use ratatui::{
    layout::{Constraint, Layout, Rect},
    text::Line,
};

use super::{action::Message, board::Board};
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

pub struct FilterBar {
    field: Field,
    taxonomy: Arc<Taxonomy>,
    /// What going back restores.
    before: (String, Filter),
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
            before: (board.query.clone(), board.filter().clone()),
            problem: None,
        }
    }
}

impl Popup<Message> for FilterBar {
    fn input(&mut self, input: &Input) -> Reply<Message> {
        match input.motion_while_typing() {
            Some(Motion::Back) => Reply::Done(Message::Filter(
                self.before.0.clone(),
                self.before.1.clone(),
                self.spot.clone(),
            )),
            Some(Motion::Accept) if self.problem.is_none() => Reply::Close,
            _ if self.field.input(input) => {
                let query = self.field.value().trim();
                let filter = Filter::parse(query, &self.taxonomy);
                self.problem = filter.as_ref().err().map(|problem| format!("{problem:#}"));
                filter.map_or(Reply::Stay, |filter| {
                    Reply::Send(Message::Filter(query.into(), filter, self.spot.clone()))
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
