//! What the keys and the mouse do.

use std::str::FromStr;

use strum::EnumString;

use super::{Fx, Message, Validate, View};
use crate::{
    domain::Ruling,
    tui::{
        Gesture, Motion, Mouse,
        popups::{Choice, Picker},
    },
    workbench::validation::{Item, Progress},
};

#[derive(Clone, Copy)]
pub enum Action {
    Plain(Plain),
    /// A class, by its place in the taxonomy.
    Flip(usize),
}

#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Plain {
    Agree,
    Reject,
    Flip,
    More,
    NextClass,
    PreviousClass,
    Previous,
    Next,
    Raw,
    Results,
    Queue,
    System,
    Blind,
    Analyse,
}

impl FromStr for Action {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.strip_prefix("flip_").and_then(|n| n.parse::<usize>().ok()?.checked_sub(1)) {
            Some(class) => Ok(Self::Flip(class)),
            None => name.parse().map(Self::Plain),
        }
    }
}

impl Validate {
    pub(super) fn act(&mut self, action: Plain, fx: &mut Fx) {
        let toggled = |view| if self.view == view { View::Prose } else { view };
        let last = self.done.len().checked_sub(1);
        match action {
            Plain::Agree => self.save(Ruling::Confirmed, fx),
            Plain::Reject => self.save(Ruling::Rejected, fx),
            Plain::Flip => self.flip(self.classes.selected().unwrap_or(0)),
            Plain::More => self.motion(Motion::PageDown),
            Plain::NextClass => self.step_class(Motion::Down),
            Plain::PreviousClass => self.step_class(Motion::Up),
            Plain::Previous => self.open(self.at.map(|at| at.saturating_sub(1)).or(last), fx),
            Plain::Next => self.open(self.at.map(|at| at + 1).min(last), fx),
            Plain::Raw if self.task().is_some() => self.view = toggled(View::Raw),
            Plain::Raw => {}
            Plain::Results => {
                self.view = toggled(View::Results);
                self.refresh(fx);
            }
            Plain::Queue => self.choose(self.system.clone(), self.queue.next(), fx),
            Plain::System => self.pick_system(fx),
            Plain::Blind => self.unblinded = !self.unblinded,
            Plain::Analyse if self.system.is_none() => fx.say("There is no prose to analyse"),
            Plain::Analyse => {
                fx.pick_model("Analyse this prose again", Vec::new(), Message::Analyzer)
            }
        }
    }

    pub(super) fn flip(&mut self, class: usize) {
        let id = self.board.as_ref().and_then(|board| board.taxonomy.ids().nth(class));
        if self.is_in_hand()
            && self.task().is_some()
            && let Some(verdict) = id.and_then(|id| self.draft.get_mut(id))
        {
            *verdict = !*verdict;
            self.classes.select(class);
        }
    }

    /// An answer can only be accepted; a finding is settled either way.
    fn save(&mut self, ruling: Ruling, fx: &mut Fx) {
        let (Some(board), Some(at), true) = (&self.board, self.at, self.is_in_hand()) else {
            return;
        };
        match &board.items[at] {
            Item::Answer(_) if ruling != Ruling::Confirmed => {
                return fx.say("Flip the classes that are wrong, then accept");
            }
            Item::Answer(task) => {
                let validation = board.validation(task, self.draft.clone());
                fx.change(move |wb| wb.validate(validation).map(|()| Message::Saved));
            }
            Item::Finding(dispute) => {
                let subject = dispute.row.subject.clone();
                fx.change(move |wb| wb.settle(subject, ruling).map(|()| Message::Saved));
            }
        }
        self.turn += 1;
        self.done[at] = true;
        self.open(self.undone_from(at), fx);
    }

    fn pick_system(&self, fx: &mut Fx) {
        let Some(board) = self.board.as_ref().filter(|board| !board.systems.is_empty()) else {
            return;
        };
        let choices = board.systems.iter().map(|(id, name, Progress { done, total })| {
            let note =
                if *total == 0 { "not begun".into() } else { format!("{done} of {total} read") };
            Choice::new(name, note, Message::Choose(id.clone()))
        });
        let at = board.systems.iter().position(|(id, ..)| Some(id) == board.system.as_ref());
        fx.popup(Picker::new("System to validate", choices).at(at));
    }

    pub(super) fn pick_answers(model: &str, fx: &mut Fx) {
        let choices = [
            ("The sample's contracts", "enough to compare analyzers", false),
            ("All answers", "also scores the run anew", true),
        ];
        let choices = choices.map(|(label, note, all)| {
            Choice::new(label, note, Message::Analyse(model.into(), all))
        });
        fx.popup(Picker::new("What to analyse", choices));
    }

    fn step_class(&mut self, motion: Motion) {
        self.classes.motion(motion);
        self.prose.show(self.classes.selected().unwrap_or(0));
    }

    pub(super) fn motion(&mut self, motion: Motion) {
        match self.view {
            _ if motion == Motion::Back => self.view = View::Prose,
            View::Results => self.results_scroll.motion(motion),
            View::Raw => self.raw.scroll.motion(motion),
            View::Prose if self.task().is_some() => self.prose.scroll.motion(motion),
            View::Prose => self.code.motion(motion),
        }
    }

    /// A click goes to a class's passage, and a second flips it.
    pub(super) fn mouse(&mut self, mouse: Mouse) {
        let before = self.classes.selected();
        match self.view {
            View::Results => _ = self.results_scroll.mouse(mouse),
            _ if self.task().is_none() => _ = self.code.mouse(mouse),
            _ if self.classes.mouse(mouse) => match self.classes.selected() {
                Some(class) if before == Some(class) && mouse.gesture == Gesture::Click => {
                    self.flip(class)
                }
                class => self.prose.show(class.unwrap_or(0)),
            },
            View::Raw => _ = self.raw.scroll.mouse(mouse),
            View::Prose => _ = self.prose.scroll.mouse(mouse),
        }
    }
}
