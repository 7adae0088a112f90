//! The choice of system, run, view and truth, whose answers and matrix show.

use super::{
    Triage,
    action::{Fx, Message},
    load::Known,
};
use crate::{
    domain::{SystemId, text::count},
    tui::popups::{Choice, Picker},
    workbench::scoring::{Selection, View},
};

impl Triage {
    pub(super) fn known(&self, id: &SystemId) -> Option<&Known> {
        self.board.setting.systems.iter().find(|known| known.id == *id)
    }

    /// A run that was started here shows once it has a result. Apart from that, the newest system
    /// shows until the user picks one.
    pub(super) fn follow_newest_system(&mut self, fx: &mut Fx) {
        let systems = &self.board.setting.systems;
        let newest = systems.iter().max_by_key(|known| known.since).map(|known| known.id.clone());
        let is_known = |(id, _): &mut (SystemId, u32)| systems.iter().any(|known| known.id == *id);
        if let Some((system, run)) = self.running.awaited.take_if(is_known) {
            self.choose(fx, |selection| (selection.system, selection.run) = (Some(system), run));
        }
        if fx.shared.selection.system == self.followed && newest != self.followed {
            self.followed.clone_from(&newest);
            self.choose(fx, |selection| selection.system = newest);
        }
    }

    pub(super) fn choose(&mut self, fx: &mut Fx, change: impl FnOnce(&mut Selection)) {
        change(&mut fx.shared.selection);
        self.ask_dossier(fx);
        self.ask_matrix(fx);
    }

    /// A matrix that rests on evidence waits for the sweep, or else every judgement would wait for it.
    pub(super) fn ask_matrix(&self, fx: &mut Fx) {
        let selection = fx.shared.selection.clone();
        if self.board.is_complete() || (selection.system.is_some() && selection.view == View::Raw) {
            fx.ask("matrix", move |workbench| workbench.matrix(&selection).map(Message::Matrix));
        }
    }

    pub(super) fn pick_system(&self, fx: &mut Fx) {
        let systems = &self.board.setting.systems;
        let choice = |known: &Known| {
            Choice::new(
                &*known.name,
                count(known.attempts, "attempt"),
                Message::System(Some(known.id.clone())),
            )
        };
        let rules = Choice::new("rules alone", "no model", Message::System(None));
        let now =
            systems.iter().position(|known| Some(&known.id) == fx.shared.selection.system.as_ref());
        fx.popup(
            Picker::new("System", systems.iter().map(choice).chain([rules]))
                .at(now.or(Some(systems.len()))),
        );
    }

    pub(super) fn next_run(&mut self, fx: &mut Fx) {
        let runs = self.matrix.as_ref().map(|matrix| matrix.runs.clone()).unwrap_or_default();
        if runs.len() < 2 {
            return fx.say("This system has one run");
        }
        self.answer.forget_ended();
        self.choose(fx, |selection| {
            let now = selection.run_among(&runs);
            selection.run = runs.iter().copied().find(|run| *run > now).unwrap_or(runs[0]);
        });
    }

    pub(super) fn other_truth(&mut self, fx: &mut Fx) {
        fx.switch_truth(self.board.setting.corpus.is_dataset());
        self.ask_matrix(fx);
    }
}
