//! A thread that works through a queue, in which a newer query replaces a waiting one.

use std::{
    collections::VecDeque,
    sync::Arc,
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result};
use parking_lot::{Condvar, Mutex};

/// A screen, and its name for a query.
pub type Slot = (&'static str, &'static str);

struct Task<T> {
    /// `None` for a task that must never be dropped.
    slot: Option<Slot>,
    run: Box<dyn FnOnce(&mut T) + Send>,
}

struct Queue<T> {
    tasks: VecDeque<Task<T>>,
    closed: bool,
}

/// Dropping it waits for nothing; [`Lane::finish`] does.
pub struct Lane<T> {
    queue: Arc<(Mutex<Queue<T>>, Condvar)>,
    thread: Option<JoinHandle<()>>,
}

impl<T: 'static> Lane<T> {
    /// `start` runs on the new thread, and makes what the tasks work on.
    pub fn new(name: &str, start: impl FnOnce() -> Option<T> + Send + 'static) -> Result<Self> {
        let queue = Queue { tasks: VecDeque::new(), closed: false };
        let queue = Arc::new((Mutex::new(queue), Condvar::new()));
        let theirs = queue.clone();
        let work = move || {
            let Some(mut state) = start() else { return };
            while let Some(task) = next(&theirs) {
                (task.run)(&mut state);
            }
        };
        let thread = thread::Builder::new().name(name.into()).stack_size(8 << 20).spawn(work);
        Ok(Self { queue, thread: Some(thread.context("cannot start a thread")?) })
    }

    /// The newer query goes to the back, so that it sees every change queued before it.
    pub fn push(&self, slot: Option<Slot>, run: impl FnOnce(&mut T) + Send + 'static) {
        let mut queue = self.queue.0.lock();
        queue.tasks.retain(|task| slot.is_none() || task.slot != slot);
        queue.tasks.push_back(Task { slot, run: Box::new(run) });
        self.queue.1.notify_one();
    }

    /// Waits for the tasks that must not be dropped.
    pub fn finish(&mut self) {
        self.close();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl<T> Lane<T> {
    fn close(&self) {
        let mut queue = self.queue.0.lock();
        queue.tasks.retain(|task| task.slot.is_none());
        queue.closed = true;
        self.queue.1.notify_one();
    }
}

impl<T> Drop for Lane<T> {
    fn drop(&mut self) {
        self.close();
    }
}

fn next<T>((queue, wake): &(Mutex<Queue<T>>, Condvar)) -> Option<Task<T>> {
    let mut queue = queue.lock();
    wake.wait_while(&mut queue, |queue| queue.tasks.is_empty() && !queue.closed);
    queue.tasks.pop_front()
}
