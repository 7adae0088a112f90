//! A screen with its popup, behind a type that the shell can keep in a list.

use ratatui::layout::Rect;

use super::{
    Canvas, Effects, Event, Link, Screen,
    effects::{Parcel, Surroundings},
    input::Input,
    popups::{self, Popup},
};
use crate::{domain::Act, workbench::jobs::JobEvent};

/// An [`Event`], before its screen is known.
pub(super) enum Delivery<'a> {
    Changed,
    Input(Input),
    /// By its name in the key table.
    Action(&'a str),
    Message(Parcel),
    Reverted(&'a [Act]),
    Job(&'a JobEvent),
    Link(&'a Link),
}

pub(super) trait Tab {
    fn title(&self) -> &'static str;
    fn keys(&self) -> &'static str;
    fn knows(&self, action: &str) -> bool;
    fn has_popup(&self) -> bool;
    fn hints(&self) -> Vec<&'static str>;
    fn deliver(&mut self, delivery: Delivery, around: Surroundings);
    /// As [`Popup::catch_up`].
    fn catch_up(&mut self) -> bool;
    fn draw(&self, canvas: &mut Canvas, area: Rect);
}

pub(super) fn tab<S: Screen>() -> Box<dyn Tab> {
    Box::new(Mounted { screen: S::default(), popup: None })
}

struct Mounted<S: Screen> {
    screen: S,
    popup: Option<Box<dyn Popup<S::Message>>>,
}

impl<S: Screen> Mounted<S> {
    fn event<'a>(&mut self, delivery: Delivery<'a>) -> Option<Event<'a, S>> {
        match delivery {
            Delivery::Changed => Some(Event::Changed),
            Delivery::Reverted(acts) => Some(Event::Reverted(acts)),
            Delivery::Job(event) => Some(Event::Job(event)),
            Delivery::Link(link) => Some(Event::Link(link)),
            Delivery::Action(name) => name.parse().ok().map(Event::Action),
            Delivery::Message(parcel) => parcel.downcast().ok().map(|m| Event::Message(*m)),
            Delivery::Input(input) if self.popup.is_some() => {
                popups::feed(&mut self.popup, &input).map(Event::Message)
            }
            Delivery::Input(Input::Key(_, motion)) => motion.map(Event::Motion),
            Delivery::Input(Input::Mouse(mouse)) => Some(Event::Mouse(mouse)),
            Delivery::Input(Input::Paste(_)) => None,
        }
    }
}

impl<S: Screen> Tab for Mounted<S> {
    fn title(&self) -> &'static str {
        S::TITLE
    }

    fn keys(&self) -> &'static str {
        S::KEYS
    }

    fn knows(&self, action: &str) -> bool {
        action.parse::<S::Action>().is_ok()
    }

    fn has_popup(&self) -> bool {
        self.popup.is_some()
    }

    fn hints(&self) -> Vec<&'static str> {
        self.screen.hints()
    }

    fn deliver(&mut self, delivery: Delivery, around: Surroundings) {
        let Some(event) = self.event(delivery) else { return };
        let Surroundings { shared, jobs, theme, keys, signals, effects } = around;
        let popup = &mut self.popup;
        let mut fx =
            Effects { shared, jobs, theme, keys, screen: S::TITLE, signals, effects, popup };
        self.screen.update(event, &mut fx);
    }

    fn catch_up(&mut self) -> bool {
        self.popup.as_mut().is_some_and(|popup| popup.catch_up())
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect) {
        self.screen.draw(canvas, area);
        if let Some(popup) = &self.popup {
            popup.draw(canvas, area);
        }
    }
}
