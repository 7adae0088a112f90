//! The event loop: take all that has happened, then paint once, and sleep until there is more.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem,
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use anyhow::Result;
use crossterm::event::{Event as TerminalEvent, KeyEvent, KeyModifiers};
use ratatui::Frame;

use super::{
    Canvas, Gesture, Input, Keys, Launch, Shared, Theme,
    chrome::{self, Chrome},
    desk::{Desk, caught},
    effects::{Effect, Notice, Parcel, Surroundings, Work},
    keys::SHARED,
    lane::{Lane, Slot},
    orders::Planned,
    screens,
    tab::{Delivery, Tab},
    terminal::Terminal,
};
use crate::{
    domain::Act,
    workbench::{
        Change, Options,
        jobs::{JobEvent, Jobs},
    },
};

/// What streams is painted this often at most. A key is painted at once.
const FRAME: Duration = Duration::from_millis(16);
/// An editor saves in several steps.
const FILES_SETTLE: Duration = Duration::from_millis(120);

/// All that other threads tell the drawing thread.
pub(super) enum Signal {
    /// With the receipt for which the reader waits.
    Terminal(Vec<TerminalEvent>, Sender<()>),
    /// With the session's name.
    Opened(Result<String>),
    Answer(&'static str, Result<Parcel>),
    /// A change has ended, saved or not.
    Written(bool),
    Reverted(Vec<Act>),
    Noticed(Change),
    Changed,
    Notice(Notice),
    Job(JobEvent),
    /// Jobs that need a download, to which the user must agree.
    Offer(Planned),
    Submit(Planned),
    /// The hosts that the chosen model sends code to.
    Located(Vec<String>),
    Suspend,
    End,
}

pub(super) struct App<'a> {
    tabs: Vec<Box<dyn Tab>>,
    visible: usize,
    shared: Shared,
    theme: &'a Theme,
    keys: &'a Keys,
    chrome: Chrome,
    signals: Sender<Signal>,
    desk: Desk,
    jobs: Jobs,
    /// The model whose hosts the header knows.
    located: Option<String>,
    lanes: HashMap<Slot, Lane<()>>,
    /// What screens have asked for, each with its screen.
    effects: Vec<(&'static str, Effect)>,
    /// Whether the visible screen has yet to hear of a change.
    outdated: bool,
    paint_at: Option<Instant>,
    painted: Instant,
    reload_at: Option<Instant>,
    ended: bool,
    /// What to open once this has ended.
    next: Option<Box<Launch>>,
}

impl<'a> App<'a> {
    pub fn new(
        options: Options,
        shared: Shared,
        theme: &'a Theme,
        keys: &'a Keys,
        signals: Sender<Signal>,
    ) -> Result<Self> {
        let mut tabs = screens::all();
        tabs.sort_by_key(|tab| chrome::action_for(keys, tab.title()));
        let reports = signals.clone();
        Ok(Self {
            jobs: Jobs::new(move |event| drop(reports.send(Signal::Job(event)))),
            located: None,
            desk: Desk::open(options, signals.clone())?,
            tabs,
            visible: 0,
            shared,
            theme,
            keys,
            chrome: Chrome::default(),
            signals,
            lanes: HashMap::new(),
            effects: Vec::new(),
            outdated: false,
            paint_at: Some(Instant::now()),
            painted: Instant::now(),
            reload_at: None,
            ended: false,
            next: None,
        })
    }

    /// Returns what the user wants opened next, if anything.
    pub fn run(
        &mut self,
        terminal: &mut Terminal,
        inbox: &Receiver<Signal>,
    ) -> Result<Option<Box<Launch>>> {
        while !self.ended {
            if self.paint_at.take_if(|at| *at <= Instant::now()).is_some() {
                self.painted = Instant::now();
                // Only a terminal that has closed refuses a frame.
                self.ended |= terminal.draw(|frame| self.draw(frame)).is_err();
                continue;
            }
            let first = match self.paint_at.into_iter().chain(self.reload_at).min() {
                Some(at) => inbox.recv_timeout(at.saturating_duration_since(Instant::now())),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            let woke = Instant::now();
            for signal in first.into_iter().chain(inbox.try_iter()) {
                self.handle(signal, terminal)?;
                if self.ended || woke.elapsed() > FRAME / 4 {
                    break;
                }
            }
            if self.reload_at.take_if(|at| *at <= woke).is_some() {
                self.desk.reload();
            }
            if self.chrome.is_open() && mem::take(&mut self.outdated) {
                self.deliver(self.visible, Delivery::Changed);
                self.perform(terminal);
            }
        }
        let saved = self.save(inbox);
        self.jobs.stop();
        saved.map(|()| self.next.take())
    }

    /// Waits for the changes in hand. If one fails now, there is no screen left to say so.
    fn save(&mut self, inbox: &Receiver<Signal>) -> Result<()> {
        if self.chrome.writing == 0 {
            return Ok(());
        }
        self.desk.finish();
        let mut last = Ok(());
        for signal in inbox.try_iter() {
            match signal {
                Signal::Answer(_, Err(error)) => last = Err(error),
                Signal::Written(false) if last.is_err() => return last,
                _ => {}
            }
        }
        Ok(())
    }

    fn handle(&mut self, signal: Signal, terminal: &mut Terminal) -> Result<()> {
        let mut soonest = self.painted + FRAME;
        match signal {
            Signal::Terminal(events, _receipt) => {
                for event in events {
                    let resized = matches!(event, TerminalEvent::Resize(..));
                    let input = Input::of(event, self.keys).filter(|_| !self.ended);
                    if resized || input.is_some() {
                        self.paint_at = Some(self.painted);
                    }
                    input.into_iter().for_each(|input| self.input(input, terminal));
                }
                return Ok(());
            }
            Signal::Opened(session) => {
                self.chrome.session = Some(session?);
                self.deliver(self.visible, Delivery::Changed);
                self.perform(terminal);
                self.desk.watch();
            }
            Signal::Answer(screen, Ok(parcel)) => {
                self.deliver(self.tab(screen), Delivery::Message(parcel))
            }
            Signal::Answer(_, Err(error)) => self.chrome.notice = Some(error.into()),
            Signal::Written(saved) => {
                self.chrome.written(saved);
                self.outdated = true;
                soonest = self.painted;
            }
            Signal::Reverted(acts) => self.deliver(self.visible, Delivery::Reverted(&acts)),
            Signal::Noticed(change) => {
                match change {
                    Change::Session => self.desk.refresh(),
                    Change::Files => {
                        _ = self.reload_at.get_or_insert(Instant::now() + FILES_SETTLE)
                    }
                }
                return Ok(());
            }
            Signal::Changed => self.outdated = true,
            Signal::Notice(notice) => self.chrome.notice = Some(notice),
            Signal::Job(event) => self.broadcast(&event),
            Signal::Offer(planned) => self.chrome.overlay = Some(Box::new(planned.offer())),
            Signal::Submit(planned) => self
                .deliver(self.tab(planned.screen), Delivery::Message(planned.submit(&self.jobs))),
            Signal::Located(hosts) => self.chrome.bound_for = hosts,
            Signal::Suspend => self.report(terminal.suspend()),
            Signal::End => self.ended = true,
        }
        self.perform(terminal);
        self.paint_at = Some(self.paint_at.map_or(soonest, |at| at.min(soonest)));
        Ok(())
    }

    fn broadcast(&mut self, event: &JobEvent) {
        match event {
            JobEvent::Status(status) => {
                self.chrome.sent_to.extend(status.leaves_for.iter().cloned())
            }
            JobEvent::Ended { .. } => self.desk.refresh(),
            _ => {}
        }
        (0..self.tabs.len()).for_each(|tab| self.deliver(tab, Delivery::Job(event)));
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
            "undo" | "redo" => {
                self.chrome.writing += 1;
                self.desk.revert(action == "redo");
            }
            screen => {
                let title = self.keys.binding(SHARED, screen).map(|binding| &*binding.hint);
                self.show(self.tab(title.unwrap_or_default()));
            }
        }
    }

    fn tab(&self, title: &str) -> usize {
        self.tabs.iter().position(|tab| tab.title() == title).unwrap_or(self.visible)
    }

    fn show(&mut self, tab: usize) {
        self.outdated |= mem::replace(&mut self.visible, tab) != tab;
    }

    fn deliver(&mut self, tab: usize, delivery: Delivery) {
        let Self { shared, jobs, theme, keys, signals, .. } = self;
        let mut effects = Vec::new();
        let tab = &mut self.tabs[tab];
        tab.deliver(
            delivery,
            Surroundings { shared, jobs, theme, keys, signals, effects: &mut effects },
        );
        self.effects.extend(effects.into_iter().map(|effect| (tab.title(), effect)));
    }

    fn perform(&mut self, terminal: &mut Terminal) {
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
        let lane = match self.lanes.entry(slot) {
            Entry::Occupied(lane) => lane.into_mut(),
            Entry::Vacant(place) => place.insert(Lane::new(slot.1, || Some(()))?),
        };
        let signals = self.signals.clone();
        lane.push(Some(slot), move |state| {
            drop(signals.send(Signal::Answer(slot.0, caught(|| work(state)))))
        });
        Ok(())
    }

    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.chrome.notice = Some(error.into());
        }
    }

    fn draw(&self, frame: &mut Frame) {
        let area = frame.area();
        let Self { shared, theme, keys, .. } = self;
        let screen = self.tabs[self.visible].title();
        let mut canvas =
            Canvas { theme, shared, keys, screen, buffer: frame.buffer_mut(), cursor: None };
        self.chrome.draw(&mut canvas, area, &self.tabs, self.visible);
        if let Some(at) = canvas.cursor.filter(|at| area.contains(*at)) {
            frame.set_cursor_position(at);
        }
    }
}

impl Drop for App<'_> {
    /// Reached with changes in hand only by a panic or an error.
    fn drop(&mut self) {
        if self.chrome.writing > 0 {
            self.desk.finish();
        }
    }
}
