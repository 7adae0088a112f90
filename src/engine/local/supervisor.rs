//! Keeps a worker behind a local engine, and starts a new one after a crash.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use tokio::sync::mpsc;

use super::process::Process;
use crate::{
    domain::Ending,
    engine::{
        Event, Outcome, Request,
        wire::{Load, Order, Report, RequestId},
    },
};

pub enum Call {
    Start { id: RequestId, request: Request, events: mpsc::UnboundedSender<Event> },
    Cancel(RequestId),
}

pub struct Supervisor {
    program: PathBuf,
    load: Load,
    process: Option<Process>,
    open: BTreeMap<RequestId, Open>,
}

struct Open {
    events: mpsc::UnboundedSender<Event>,
    /// Kept until work on it begins, so that it can outlive a crash that others caused.
    queued: Option<Request>,
}

impl Supervisor {
    pub fn new(program: PathBuf, load: Load, process: Process) -> Self {
        Self { program, load, process: Some(process), open: BTreeMap::new() }
    }

    /// Runs until the engine is dropped.
    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Call>) {
        loop {
            let working = self.process.is_some();
            tokio::select! {
                call = inbox.recv() => match call {
                    Some(Call::Start { id, request, events }) => self.start(id, request, events),
                    Some(Call::Cancel(id)) => self.cancel(id),
                    None => return,
                },
                report = async { self.process.as_mut()?.report().await }, if working => {
                    match report {
                        Some(Report::Event(id, event)) => self.pass_on(id, event),
                        Some(Report::Ready { .. }) => {}
                        last => self.recover(last).await,
                    }
                }
            }
        }
    }

    fn start(&mut self, id: RequestId, request: Request, events: mpsc::UnboundedSender<Event>) {
        match self.order(&Order::Start(id, request.clone())) {
            Ok(()) => drop(self.open.insert(id, Open { events, queued: Some(request) })),
            Err(error) => fail(&events, &format!("{error:#}")),
        }
    }

    fn cancel(&mut self, id: RequestId) {
        if let (Some(_), Some(process)) = (self.open.remove(&id), &self.process) {
            let _ = process.send(&Order::Cancel(id));
        }
    }

    fn order(&mut self, order: &Order) -> Result<()> {
        let process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.program, &self.load)?,
        };
        self.process.insert(process).send(order)
    }

    fn pass_on(&mut self, id: RequestId, event: Event) {
        let done = matches!(event, Event::Done(_));
        if let Some(open) = self.open.get_mut(&id) {
            open.queued = None;
            let _ = open.events.send(event);
        }
        if done {
            self.open.remove(&id);
        }
    }

    /// Every crash ends at least one request, so a worker that cannot run is not started forever.
    async fn recover(&mut self, last: Option<Report>) {
        let Some(process) = self.process.take() else { return };
        let cause = process.cause(last).await;
        tracing::error!("{cause}");
        let any_begun = self.open.values().any(|open| open.queued.is_none());
        for (id, open) in std::mem::take(&mut self.open) {
            match open.queued {
                Some(request) if any_begun => self.start(id, request, open.events),
                _ => fail(&open.events, &cause),
            }
        }
    }
}

fn fail(events: &mpsc::UnboundedSender<Event>, cause: &str) {
    let _ = events.send(Event::Done(Outcome::unanswered(Ending::Failed, cause)));
}
