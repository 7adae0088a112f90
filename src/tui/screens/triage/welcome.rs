//! What is offered where there are no contracts.

use anyhow::Result;
use ratatui::layout::Rect;

use super::{
    Triage,
    action::{Fx, Message},
};
use crate::{
    corpus::fetch,
    host::http,
    tui::{
        Canvas, Launch,
        popups::{Choice, Picker},
    },
    workbench::{Options, demo},
};

#[derive(Clone, Copy)]
pub enum Offer {
    Demo,
    SmartBugs,
}

impl Triage {
    pub(super) fn welcome(&self, fx: &mut Fx) {
        if self.board.is_blank() || !self.board.contracts().is_empty() {
            return;
        }
        let choices = [
            Choice::new(
                "Open the demo",
                "examples with recorded answers, offline",
                Message::Elsewhere(Offer::Demo),
            ),
            Choice::new(
                "Fetch SmartBugs",
                "142 contracts, under 1 MB from GitHub",
                Message::Elsewhere(Offer::SmartBugs),
            ),
        ];
        fx.popup(Picker::new("No contracts here", choices));
    }

    pub(super) fn open_elsewhere(offer: Offer, fx: &mut Fx) {
        if matches!(offer, Offer::SmartBugs) {
            fx.say("Fetching SmartBugs…");
        }
        fx.compute("elsewhere", move || Ok(Message::Reopen(Box::new(offer.launch()?))));
    }

    pub(super) fn draw_welcome(&self, canvas: &mut Canvas, area: Rect) {
        let corpus = &self.board.setting.corpus;
        let left_out = match (corpus.out_of_scope, corpus.problems.len()) {
            (0, 0) => String::new(),
            (out, problems) => {
                format!(
                    "Out of scope: {out}, which --include brings in. Unreadable: {problems}.\n{{overview}} says why.\n"
                )
            }
        };
        let advice = "{accept} offers the demo. To open your own: solscope PATH";
        match self.board.is_blank() {
            true => canvas.empty(area, "Opening…"),
            false => canvas.empty(
                area,
                &format!("There is no Solidity or Vyper file to show.\n{left_out}\n{advice}"),
            ),
        }
    }
}

impl Offer {
    fn launch(self) -> Result<Launch> {
        match self {
            Self::Demo => {
                let options = demo::open(&Options::default())?;
                Ok(Launch { options, demo: true, ..Launch::default() })
            }
            Self::SmartBugs => {
                let folder = fetch::folder("smartbugs")?;
                http::runtime().block_on(fetch::smartbugs(&folder))?;
                Ok(Launch {
                    options: Options { path: Some(folder), ..Options::default() },
                    ..Launch::default()
                })
            }
        }
    }
}
