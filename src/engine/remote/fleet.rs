//! Shares requests out among the servers of one model, and keeps them off one that died.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{Instant, timeout_at},
};

use super::server::Server;

/// How long a server that failed gets no work, unless all have failed.
const AVOID_FOR: Duration = Duration::from_secs(15);

pub struct Fleet {
    servers: Vec<Server>,
    concurrency: usize,
    states: Mutex<Vec<State>>,
    /// Its holder is the next to get a slot, which keeps requests in their order.
    turn: tokio::sync::Mutex<()>,
    freed: Notify,
}

#[derive(Clone, Copy)]
struct State {
    in_flight: usize,
    avoided_until: Instant,
    /// What the server's last "try later" asked for. It binds every request.
    rests_until: Instant,
}

/// The right to have one request at one server.
pub struct Slot<'a> {
    fleet: &'a Fleet,
    index: usize,
}

impl Fleet {
    pub fn new(servers: Vec<Server>, concurrency: usize) -> Self {
        let now = Instant::now();
        let idle = State { in_flight: 0, avoided_until: now, rests_until: now };
        let states = Mutex::new(vec![idle; servers.len()]);
        Self { servers, concurrency, states, turn: Default::default(), freed: Notify::new() }
    }

    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    pub fn has_healthy(&self, except: &[usize]) -> bool {
        let now = Instant::now();
        let states = self.states.lock();
        states
            .iter()
            .enumerate()
            .any(|(i, state)| !except.contains(&i) && state.avoided_until <= now)
    }

    /// Waits for room at the least busy server. `except` must leave one.
    pub async fn slot(&self, except: &[usize]) -> Slot<'_> {
        let _turn = self.turn.lock().await;
        loop {
            match self.take(except) {
                Ok(index) => return Slot { fleet: self, index },
                Err(next_change) => drop(timeout_at(next_change, self.freed.notified()).await),
            }
        }
    }

    /// A server with room, or else the time at which one may have some without a slot being freed.
    fn take(&self, except: &[usize]) -> Result<usize, Instant> {
        let choosy = self.has_healthy(except);
        let now = Instant::now();
        let mut states = self.states.lock();
        let open = states.iter_mut().enumerate().filter(|(i, state)| {
            !except.contains(i)
                && state.in_flight < self.concurrency
                && state.rests_until <= now
                && (!choosy || state.avoided_until <= now)
        });
        if let Some((index, state)) = open.min_by_key(|(_, s)| (s.in_flight, s.avoided_until)) {
            state.in_flight += 1;
            return Ok(index);
        }
        let changes = states.iter().flat_map(|state| [state.rests_until, state.avoided_until]);
        Err(changes.filter(|at| *at > now).min().unwrap_or(now + AVOID_FOR))
    }
}

impl Slot<'_> {
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn server(&self) -> &Server {
        &self.fleet.servers[self.index]
    }

    pub fn avoid(&self) {
        self.fleet.states.lock()[self.index].avoided_until = Instant::now() + AVOID_FOR;
    }

    pub fn rest(&self, wait: Duration) {
        let until = &mut self.fleet.states.lock()[self.index].rests_until;
        *until = (*until).max(Instant::now() + wait);
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.fleet.states.lock()[self.index].in_flight -= 1;
        self.fleet.freed.notify_one();
    }
}
