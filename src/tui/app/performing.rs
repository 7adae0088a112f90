//! Doing what screens have asked for, each thing on the thread that it belongs to.

use std::{collections::hash_map::Entry, mem};

use anyhow::Result;

use super::{App, Signal};
use crate::{
    models,
    tui::{
        desk::caught,
        effects::{Effect, Work},
        lane::{Lane, Slot},
        tab::Delivery,
        terminal::Terminal,
    },
};

impl App<'_> {
    pub(super) fn perform(&mut self, terminal: &mut Terminal) {
        while !self.effects.is_empty() {
            for (screen, effect) in mem::take(&mut self.effects) {
                let done = self.effect(screen, effect, terminal);
                self.report(done);
            }
        }
        if self.located != self.shared.model {
            self.located.clone_from(&self.shared.model);
            self.located.iter().for_each(|model| self.desk.locate(model.clone()));
        }
    }

    fn effect(
        &mut self,
        screen: &'static str,
        effect: Effect,
        terminal: &mut Terminal,
    ) -> Result<()> {
        match effect {
            Effect::Ask(name, query) => self.desk.ask((screen, name), query),
            Effect::Change(change) => {
                self.chrome.writing += 1;
                self.desk.change(screen, change);
            }
            Effect::Compute(name, work) => self.compute((screen, name), work)?,
            Effect::Start(order) => self.desk.order(screen, order),
            Effect::ListModels => self.list_models()?,
            Effect::Notice(notice) => self.chrome.notice = Some(notice),
            Effect::Go(link) => {
                self.show(self.tab(link.title()));
                self.deliver(self.visible, Delivery::Link(&link));
            }
            Effect::Reopen(launch) => (self.next, self.ended) = (Some(launch), true),
            Effect::Copy(text) => terminal.copy(&text)?,
            Effect::Edit(file, line) => {
                terminal.edit(&file, line)?;
                self.desk.reload();
            }
        }
        Ok(())
    }

    fn compute(&mut self, slot: Slot, work: Work<()>) -> Result<()> {
        self.on_lane(slot, move || Signal::Answer(slot.0, caught(|| work(&mut ()))))
    }

    pub(super) fn list_models(&mut self) -> Result<()> {
        let settings = self.shared.settings.clone();
        self.on_lane(("", "models"), move || Signal::Models(caught(|| Ok(models::list(&settings)))))
    }

    fn on_lane(
        &mut self,
        slot: Slot,
        work: impl FnOnce() -> Signal + Send + 'static,
    ) -> Result<()> {
        let lane = match self.lanes.entry(slot) {
            Entry::Occupied(lane) => lane.into_mut(),
            Entry::Vacant(place) => place.insert(Lane::new(slot.1, || Some(()))?),
        };
        let signals = self.signals.clone();
        lane.push(Some(slot), move |()| drop(signals.send(work())));
        Ok(())
    }
}
