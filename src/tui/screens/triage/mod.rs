//! Triage: contracts beside their code.

use std::sync::Arc;

use ratatui::layout::{Constraint, Rect};
use strum::EnumString;

use crate::{
    corpus::Corpus,
    tui::{
        Canvas, Effects, Event, Screen, canvas,
        widgets::{Code, Decor, List, Listing},
    },
};

#[derive(Default)]
pub struct Triage {
    corpus: Option<Arc<Corpus>>,
    contracts: List,
    code: Code,
}

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Edit,
}

pub enum Message {
    Corpus(Arc<Corpus>),
    Highlighted(Listing),
}

impl Screen for Triage {
    const TITLE: &'static str = "Triage";
    const KEYS: &'static str = include_str!("keys.toml");
    type Action = Action;
    type Message = Message;

    fn update(&mut self, event: Event<Self>, fx: &mut Effects<Message>) {
        match event {
            Event::Changed => {
                fx.ask("corpus", |workbench| Ok(Message::Corpus(workbench.corpus.clone())))
            }
            Event::Message(Message::Corpus(corpus)) => {
                self.contracts.set_len(corpus.contracts().len());
                self.corpus = Some(corpus);
            }
            Event::Message(Message::Highlighted(listing)) => self.code.highlight(listing),
            Event::Motion(motion) => _ = self.contracts.motion(motion),
            Event::Mouse(mouse) => _ = self.contracts.mouse(mouse) || self.code.mouse(mouse),
            Event::Action(Action::Edit) => {
                if let Some((corpus, contract)) = self.corpus.as_ref().zip(self.code.contract()) {
                    fx.edit(corpus.file(&contract.path), self.code.line());
                }
            }
            _ => {}
        }
        if let Some((corpus, index)) = self.corpus.as_ref().zip(self.contracts.selected()) {
            self.code.open(&corpus.contracts()[index], fx, Message::Highlighted);
        }
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let Some(corpus) = &self.corpus else { return };
        let [left, right] = canvas::columns(area, [Constraint::Length(28), Constraint::Fill(1)]);
        let left = canvas.pane(left, "Contracts", true);
        self.contracts.draw(canvas, left, true, |index| {
            (corpus.contracts()[index].path.file_name().into(), "".into())
        });
        let right =
            canvas.pane(right, self.code.contract().map_or("", |contract| &contract.path), false);
        self.code.draw(canvas, right, false, |_| Decor::default());
    }

    fn hints(&self) -> Vec<&'static str> {
        vec!["edit"]
    }
}
