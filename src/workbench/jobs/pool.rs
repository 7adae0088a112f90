//! The loaded models. Jobs share them, and take turns where they do not fit in memory together.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::{OnceCell, Semaphore, watch};

use super::{State, job::Job, player::Known};
use crate::{
    engine::{self, Engine, OpenOptions},
    models::Memory,
};

/// Where models run.
#[derive(Clone, Default)]
pub struct Machine {
    pub engine: OpenOptions,
    /// The bytes that all local models may take together. By default, what is free while none is loaded.
    pub memory: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    /// A person is looking at it.
    Now,
    Background,
}

pub struct Pool {
    machine: Machine,
    room: Mutex<Room>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct Room {
    /// A seat is in use while a lease shares it.
    seats: Vec<Arc<Seat>>,
    budget: u64,
    urgent_waiters: usize,
}

struct Seat {
    model: Known,
    loaded: OnceCell<Loaded>,
}

pub struct Loaded {
    pub engine: Arc<dyn Engine>,
    /// A permit for each attempt of a background run, so that all together keep it just busy.
    pub gate: Arc<Semaphore>,
}

/// Keeps models loaded.
pub struct Lease<'a> {
    pool: &'a Pool,
    seats: Vec<Arc<Seat>>,
}

/// Tells background runs to make way, for as long as it lives.
struct Claim<'a>(&'a Pool);

impl Pool {
    pub fn new(machine: Machine) -> Self {
        Self { machine, room: Mutex::default(), changed: watch::Sender::new(()) }
    }

    pub fn fit_together(&self, models: &[&Known]) -> bool {
        let mut room = self.room.lock();
        self.measure(&mut room);
        let local: Vec<_> = distinct(models).filter(|model| model.bytes > 0).collect();
        local.len() < 2 || local.iter().map(|model| model.bytes).sum::<u64>() <= room.budget
    }

    /// Waits until there is room for the models, and loads them.
    pub async fn lease(&self, models: &[&Known], urgency: Urgency, job: &Job) -> Result<Lease<'_>> {
        let mut changes = self.changed.subscribe();
        let mut claim = None;
        let lease = loop {
            match self.admit(models, urgency) {
                Ok(seats) => break Lease { pool: self, seats },
                Err(others) => job.enter(State::Waiting(others)),
            }
            if urgency == Urgency::Now {
                claim.get_or_insert_with(|| Claim::on(self));
            }
            changes.changed().await?;
        };
        drop(claim);
        for seat in &lease.seats {
            seat.loaded.get_or_try_init(|| self.load(&seat.model, job)).await?;
        }
        Ok(lease)
    }

    /// Unloads every model that nobody is using.
    pub fn unload(&self) {
        let idle: Vec<_> = self.room.lock().seats.extract_if(.., |seat| is_idle(seat)).collect();
        drop(idle);
    }

    async fn load(&self, model: &Known, job: &Job) -> Result<Loaded> {
        if model.bytes > 0 {
            job.enter(State::Loading(model.name().into()));
        }
        let player = &model.player;
        let engine = engine::open(&player.typed, &player.settings, &self.machine.engine).await?;
        Ok(Loaded { gate: Arc::new(Semaphore::new(engine.info().width.max(1))), engine })
    }

    /// Mapped weights count as free memory, so what is free is only read while no model is loaded.
    fn measure(&self, room: &mut Room) {
        if room.seats.iter().all(|seat| seat.model.bytes == 0) {
            room.budget = self.machine.memory.unwrap_or_else(|| Memory::now().free);
        }
    }

    /// Seats for the models, or else the names of those in their way.
    fn admit(&self, models: &[&Known], urgency: Urgency) -> Result<Vec<Arc<Seat>>, Vec<String>> {
        let mut room = self.room.lock();
        self.measure(&mut room);
        let is_other =
            |seat: &Arc<Seat>| seat.model.bytes > 0 && !models.iter().any(|m| m.is(&seat.model));
        let others = room.seats.iter().filter(|seat| is_other(seat));
        let busy: Vec<_> =
            others.clone().filter(|seat| !is_idle(seat)).map(|seat| &seat.model).collect();
        let own: u64 = distinct(models).map(|model| model.bytes).sum();
        let crowded = !busy.is_empty()
            && own + busy.iter().map(|model| model.bytes).sum::<u64>() > room.budget;
        let is_seated =
            |model: &&Known| room.seats.iter().any(|seat| seat.model.is(model) && !is_idle(seat));
        let behind = urgency == Urgency::Background && room.urgent_waiters > 0;
        if own > 0 && (behind || (crowded && !models.iter().all(is_seated))) {
            return Err(busy.iter().map(|model| model.name().into()).collect());
        }
        if own > 0 && own + others.map(|seat| seat.model.bytes).sum::<u64>() > room.budget {
            room.seats.retain(|seat| !(is_other(seat) && is_idle(seat)));
        }
        Ok(models.iter().map(|model| room.seat(model)).collect())
    }
}

impl Room {
    fn seat(&mut self, model: &Known) -> Arc<Seat> {
        self.seats.iter().find(|seat| seat.model.is(model)).cloned().unwrap_or_else(|| {
            let seat = Arc::new(Seat { model: model.clone(), loaded: OnceCell::new() });
            self.seats.push(seat.clone());
            seat
        })
    }
}

fn is_idle(seat: &Arc<Seat>) -> bool {
    Arc::strong_count(seat) == 1
}

fn distinct<'a>(models: &'a [&'a Known]) -> impl Iterator<Item = &'a Known> {
    let is_first =
        |(at, model): &(usize, &&Known)| !models[..*at].iter().any(|other| other.is(model));
    models.iter().enumerate().filter(is_first).map(|(_, model)| *model)
}

impl Lease<'_> {
    /// In the order in which the models were asked for.
    pub fn loaded(&self) -> impl Iterator<Item = &Loaded> {
        self.seats.iter().filter_map(|seat| seat.loaded.get())
    }

    /// Whether a person waits for the memory that it holds.
    pub fn is_wanted(&self) -> bool {
        self.seats.iter().any(|seat| seat.model.bytes > 0)
            && self.pool.room.lock().urgent_waiters > 0
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.seats.clear();
        self.pool.changed.send_replace(());
    }
}

impl<'a> Claim<'a> {
    fn on(pool: &'a Pool) -> Self {
        pool.room.lock().urgent_waiters += 1;
        Self(pool)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.room.lock().urgent_waiters -= 1;
        self.0.changed.send_replace(());
    }
}
