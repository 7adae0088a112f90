//! Who gets a key: a popup, else the visible screen's own keys, else the shared ones.

use std::time::Instant;

use crossterm::event::{Event, KeyEvent, KeyModifiers};

use super::App;
use crate::tui::{Gesture, Input, keys::SHARED, tab::Delivery, terminal::Terminal};

impl App<'_> {
    pub(super) fn take_typed(&mut self, terminal: &mut Terminal) {
        while !self.reverting && !self.ended {
            let Some(event) = self.typed.as_mut().and_then(|(events, _)| events.pop_front()) else {
                self.typed = None;
                return;
            };
            if matches!(event, Event::Resize(..)) {
                self.ended |= terminal.repaint().is_err();
            } else if let Some(input) = Input::of(event, self.keys) {
                self.input(input, terminal);
            } else {
                continue;
            }
            (self.paint_at, self.awaited) = (Some(self.painted), Instant::now());
        }
    }

    fn input(&mut self, input: Input, terminal: &mut Terminal) {
        self.chrome.notice = None;
        let tab = &self.tabs[self.visible];
        let (title, modal) = (tab.title(), tab.has_popup() || self.chrome.overlay.is_some());
        let action = |section, key: KeyEvent| self.keys.action(section, key).map(String::from);
        match input {
            // Ctrl-C and Ctrl-Z work in the midst of typing too.
            Input::Key(key, _)
                if modal
                    && key.modifiers == KeyModifiers::CONTROL
                    && let Some(action) = action(SHARED, key)
                        .filter(|action| matches!(&**action, "quit" | "suspend")) =>
            {
                self.shared_action(&action, terminal);
            }
            _ if self.chrome.overlay.is_some() => self.chrome.overlay_input(&input, &self.signals),
            Input::Key(key, _) if !modal && let Some(action) = action(title, key) => {
                self.deliver(self.visible, Delivery::Action(&action));
            }
            Input::Key(key, None) if !modal && let Some(action) = action(SHARED, key) => {
                self.shared_action(&action, terminal)
            }
            Input::Mouse(mouse)
                if mouse.gesture == Gesture::Click
                    && let Some(tab) = self.chrome.tab_at(mouse.at) =>
            {
                self.show(tab)
            }
            input => self.deliver(self.visible, Delivery::Input(input)),
        }
        self.perform(terminal);
    }

    fn shared_action(&mut self, action: &str, terminal: &mut Terminal) {
        match action {
            "quit" => self.ended = true,
            "suspend" => self.report(terminal.suspend()),
            "help" => self.chrome.open_help(self.tabs[self.visible].title(), self.keys, self.theme),
            "undo" | "redo" if !self.chrome.is_open() => {}
            "undo" | "redo" => {
                self.reverting = true;
                self.chrome.writing += 1;
                self.desk.revert(action == "redo");
            }
            screen => {
                let title = self.keys.binding(SHARED, screen).map(|binding| &*binding.hint);
                self.show(self.tab(title.unwrap_or_default()));
            }
        }
    }
}
