//! The event loop: take all that has happened, then paint once, and sleep until there is more.

mod performing;
mod routing;
mod signal;

use std::{
    collections::{HashMap, VecDeque},
    mem,
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use anyhow::Result;
use crossterm::event::Event as TerminalEvent;
use ratatui::Frame;

pub(super) use self::signal::Signal;
use super::{
    Canvas, Keys, Launch, Shared, Theme,
    chrome::{self, Chrome},
    desk::Desk,
    effects::{Effect, Surroundings},
    lane::{Lane, Slot},
    screens,
    tab::{Delivery, Tab},
    terminal::Terminal,
};
use crate::workbench::{
    Change, Options,
    jobs::{JobEvent, Jobs, Kind},
};

/// What streams is painted this often at most. A key, and what it asked for, are painted at once.
const FRAME: Duration = Duration::from_millis(16);
/// For this long after a key or the opening, an answer is taken to be what the user waits for.
const AWAITED: Duration = Duration::from_millis(50);
/// An editor saves in several steps.
const FILES_SETTLE: Duration = Duration::from_millis(120);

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
    /// Events that have been read and not handled, with the receipt for which the reader waits.
    typed: Option<(VecDeque<TerminalEvent>, Sender<()>)>,
    /// An undo moves the cursor to what it took back, and the keys after it are meant for that.
    reverting: bool,
    paint_at: Option<Instant>,
    painted: Instant,
    awaited: Instant,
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
            typed: None,
            reverting: false,
            paint_at: Some(Instant::now()),
            painted: Instant::now(),
            awaited: Instant::now(),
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
                let is_behind = self.tabs[self.visible].catch_up();
                self.painted = Instant::now();
                // Only a terminal that has closed refuses a frame.
                self.ended |= terminal.draw(|frame| self.draw(frame)).is_err();
                self.paint_at = is_behind.then(|| Instant::now() + Duration::from_millis(1));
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
        self.typed = None;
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
            Signal::Terminal(events, receipt) => {
                self.typed = Some((events.into(), receipt));
                self.take_typed(terminal);
                return Ok(());
            }
            Signal::Opened(session) => {
                (self.chrome.session, self.awaited) = (Some(session?), Instant::now());
                self.deliver(self.visible, Delivery::Changed);
                self.perform(terminal);
                self.desk.watch();
                self.list_models()?;
            }
            Signal::Answer(screen, Ok(parcel)) => {
                self.deliver(self.tab(screen), Delivery::Message(parcel));
                if self.awaited.elapsed() < AWAITED {
                    soonest = self.painted;
                }
            }
            Signal::Posted(screen, parcel) => {
                self.deliver(self.tab(screen), Delivery::Message(parcel))
            }
            Signal::Models(listed) => {
                let listed = listed.map_err(|error| self.chrome.notice = Some(error.into()));
                self.shared.models = Some(listed.unwrap_or_default().into());
                self.outdated = true;
            }
            Signal::Answer(_, Err(error)) => self.chrome.notice = Some(error.into()),
            Signal::Written(saved) => {
                self.chrome.written(saved);
                self.outdated = true;
                soonest = self.painted;
            }
            Signal::Reverted(acts) => {
                self.deliver(self.visible, Delivery::Reverted(&acts));
                self.reverting = false;
                self.take_typed(terminal);
            }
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
                self.chrome.sent_to.extend(status.leaves_for.iter().cloned());
                if status.kind == Kind::Download && status.state.is_over() {
                    self.effects.push(("", Effect::ListModels));
                }
            }
            JobEvent::Ended { .. } => self.desk.refresh(),
            _ => {}
        }
        (0..self.tabs.len()).for_each(|tab| self.deliver(tab, Delivery::Job(event)));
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
