//! From a screen's order to submitted jobs.

use std::sync::mpsc::Sender;

use anyhow::Result;

use super::{app::Signal, effects::Parcel, popups::Confirm};
use crate::{
    host::http,
    models::Plan,
    workbench::{
        Workbench,
        jobs::{JobId, Jobs, Work},
    },
};

pub type Planner = Box<dyn FnOnce(&mut Workbench) -> Result<Vec<Work>> + Send>;
pub type Reply = Box<dyn FnOnce(Vec<JobId>) -> Parcel + Send>;

pub struct Order {
    pub plan: Planner,
    pub reply: Reply,
}

/// An order whose jobs are known, each with what it must download first.
pub struct Planned {
    pub screen: &'static str,
    jobs: Vec<(Work, Vec<Plan>)>,
    reply: Reply,
}

/// Finds out what is missing, which may take a call to a hub, and then tells the drawing thread.
pub fn check(screen: &'static str, works: Vec<Work>, reply: Reply, signals: Sender<Signal>) {
    http::runtime().spawn(async move {
        let mut jobs = Vec::new();
        for work in works {
            match work.missing().await {
                Ok(missing) => jobs.push((work, missing)),
                Err(error) => return signals.send(Signal::Notice(error.into())).is_ok(),
            }
        }
        let planned = Planned { screen, jobs, reply };
        let is_ready = planned.downloads().iter().all(|plan| plan.bytes == 0);
        signals
            .send(if is_ready { Signal::Submit(planned) } else { Signal::Offer(planned) })
            .is_ok()
    });
}

impl Planned {
    /// Each once, though several jobs may need it.
    fn downloads(&self) -> Vec<Plan> {
        let mut plans = Vec::from_iter(self.jobs.iter().flat_map(|(_, missing)| missing.clone()));
        plans.sort_by(|a, b| a.spec.name.cmp(&b.spec.name));
        plans.dedup_by(|a, b| a.spec.name == b.spec.name);
        plans
    }

    pub fn offer(self) -> Confirm<Signal> {
        Confirm::download(&self.downloads(), Signal::Submit(self))
    }

    /// Returns the screen's message.
    pub fn submit(self, queue: &Jobs) -> Parcel {
        let ids = self.jobs.into_iter().map(|(work, missing)| queue.submit(work.after(missing)));
        (self.reply)(ids.collect())
    }
}
