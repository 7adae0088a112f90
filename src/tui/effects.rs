//! What a screen may ask for. Nothing here is done until its `update` has returned.

use std::{any::Any, marker::PhantomData, path::PathBuf, sync::mpsc::Sender};

use anyhow::Result;

use super::{
    Keys, Launch, Link, Shared, Theme,
    app::Signal,
    orders::Order,
    popups::{self, Choice, Popup},
};
use crate::{
    domain::Truth,
    workbench::{
        Workbench,
        jobs::{self, JobId, Jobs, State, Status},
    },
};

/// A screen's message, on its way through parts that do not know its type.
pub(super) type Parcel = Box<dyn Any + Send>;
pub(super) type Work<T> = Box<dyn FnOnce(&mut T) -> Result<Parcel> + Send>;

pub(super) enum Effect {
    Ask(&'static str, Work<Workbench>),
    Change(Work<Workbench>),
    Compute(&'static str, Work<()>),
    Start(Order),
    ListModels,
    Notice(Notice),
    Go(Link),
    Reopen(Box<Launch>),
    Copy(String),
    Edit(PathBuf, u32),
}

/// A sentence on the bottom line, until the next key.
#[derive(Clone, Debug)]
pub(super) enum Notice {
    Plain(String),
    Problem(String),
}

impl From<anyhow::Error> for Notice {
    fn from(error: anyhow::Error) -> Self {
        Self::Problem(format!("{error:#}"))
    }
}

/// What a screen can reach while it updates.
pub(super) struct Surroundings<'a> {
    pub shared: &'a mut Shared,
    pub jobs: &'a Jobs,
    pub theme: &'a Theme,
    pub keys: &'a Keys,
    pub signals: &'a Sender<Signal>,
    pub effects: &'a mut Vec<Effect>,
}

/// An error from any of this work is shown to the user, and no message comes.
pub struct Effects<'a, M> {
    pub shared: &'a mut Shared,
    /// To pause, cancel and list. None of that waits.
    pub jobs: &'a Jobs,
    pub theme: &'a Theme,
    pub(super) keys: &'a Keys,
    pub(super) screen: &'static str,
    pub(super) signals: &'a Sender<Signal>,
    pub(super) effects: &'a mut Vec<Effect>,
    pub(super) popup: &'a mut Option<Box<dyn Popup<M>>>,
}

impl<M: Send + 'static> Effects<'_, M> {
    /// Reads from the workbench, on its thread, after all changes so far.
    /// It replaces a query of the same name that has not started.
    pub fn ask(
        &mut self,
        name: &'static str,
        query: impl FnOnce(&mut Workbench) -> Result<M> + Send + 'static,
    ) {
        self.effects.push(Effect::Ask(name, parcelled(query)));
    }

    /// Writes to the session. Changes keep their order and are never dropped, even by quitting.
    /// The message comes once it is durable, and `Event::Changed` after it.
    pub fn change(&mut self, change: impl FnOnce(&mut Workbench) -> Result<M> + Send + 'static) {
        self.effects.push(Effect::Change(parcelled(change)));
    }

    /// Does slow work that needs no workbench, on a thread kept for this name.
    /// It replaces work of the same name that has not started.
    pub fn compute(
        &mut self,
        name: &'static str,
        work: impl FnOnce() -> Result<M> + Send + 'static,
    ) {
        self.effects.push(Effect::Compute(name, parcelled(|_: &mut ()| work())));
    }

    /// Plans jobs on the workbench's thread, and submits them once the user has agreed to any
    /// download that they need. `started` comes before the first event of theirs.
    pub fn start(
        &mut self,
        plan: impl FnOnce(&mut Workbench) -> Result<Vec<jobs::Work>> + Send + 'static,
        started: impl FnOnce(Vec<JobId>) -> M + Send + 'static,
    ) {
        let reply = Box::new(|ids| Box::new(started(ids)) as Parcel);
        self.effects.push(Effect::Start(Order { plan: Box::new(plan), reply }));
    }

    /// For work that reports as it goes.
    pub fn poster(&self) -> Poster<M> {
        Poster { screen: self.screen, signals: self.signals.clone(), message: PhantomData }
    }

    /// Opens the picker of models, under `others`, and looks again for what there is.
    pub fn pick_model(&mut self, title: &str, others: Vec<Choice<M>>, message: fn(String) -> M) {
        self.popup(popups::models(title, others, self.shared, message));
        self.effects.push(Effect::ListModels);
    }

    /// Opens a popup, which has the keys until it closes.
    pub fn popup(&mut self, popup: impl Popup<M> + 'static) {
        *self.popup = Some(Box::new(popup));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.effects.push(Effect::Notice(Notice::Plain(text.into())));
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.effects.push(Effect::Notice(Notice::Problem(text.into())));
    }

    /// For a job that is over.
    pub fn say_how_it_ended(&mut self, Status { title, state, progress, .. }: &Status) {
        match (state, &progress.problem) {
            (State::Failed(why), _) => self.warn(format!("{title}: {why}")),
            (State::Done, Some(why)) if progress.failed > 0 => {
                self.warn(format!("{title}: {} failed: {why}", progress.failed))
            }
            _ => self.say(format!("{title}: {state}, {progress}")),
        }
    }

    /// From the user's labels to the published ones, where there are any, and back.
    pub fn switch_truth(&mut self, is_dataset: bool) {
        match self.shared.selection.truth {
            Truth::Published => self.shared.selection.truth = Truth::Mine,
            Truth::Mine if is_dataset => self.shared.selection.truth = Truth::Published,
            Truth::Mine => self.say("A project has no published labels"),
        }
    }

    pub fn go(&mut self, link: Link) {
        self.effects.push(Effect::Go(link));
    }

    /// Closes this session, and opens another in its place.
    pub fn reopen(&mut self, launch: Launch) {
        self.effects.push(Effect::Reopen(Box::new(launch)));
    }

    /// Puts text on the clipboard of the terminal, which may be at the far end of SSH.
    pub fn copy(&mut self, text: String) {
        self.effects.push(Effect::Copy(text));
    }

    /// Hands the terminal to the user's editor. Only in answer to a key: at any other time
    /// the terminal is being read, and the editor would lose keys.
    pub fn edit(&mut self, file: PathBuf, line: u32) {
        self.effects.push(Effect::Edit(file, line));
    }

    /// The first key of one of this screen's actions, or of a shared one, as the user has it.
    pub fn key(&self, action: &str) -> String {
        self.keys.label(self.screen, action)
    }
}

fn parcelled<T, M: Send + 'static>(
    work: impl FnOnce(&mut T) -> Result<M> + Send + 'static,
) -> Work<T> {
    Box::new(|state| Ok(Box::new(work(state)?)))
}

/// Sends messages to a screen from any thread.
pub struct Poster<M> {
    screen: &'static str,
    signals: Sender<Signal>,
    message: PhantomData<fn(M)>,
}

impl<M> Clone for Poster<M> {
    fn clone(&self) -> Self {
        Self { screen: self.screen, signals: self.signals.clone(), message: PhantomData }
    }
}

impl<M: Send + 'static> Poster<M> {
    /// False once the workbench has closed.
    pub fn post(&self, message: M) -> bool {
        self.signals.send(Signal::Posted(self.screen, Box::new(message))).is_ok()
    }
}
