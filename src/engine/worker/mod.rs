//! The process in which llama.cpp runs. It takes orders on standard input, reports on
//! standard output, and ends when its input does, which is when its parent ends.

mod answer;
mod cache;
mod choice;
mod draft;
mod grammar;
mod job;
mod model;
mod queue;
mod sampler;
mod scheduler;
mod shelf;
mod template;
mod tokenizer;
mod writer;

use std::{
    io::{self, Write},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
pub use cache::{Cache, Feed, Seq, Work};
pub use llama_cpp_2::token::LlamaToken as Token;
pub use model::Model;
pub use sampler::Sampler;
pub use scheduler::Scheduler;

pub use super::wire::{Load, RequestId};
use super::wire::{Order, Report};

/// An idle worker waits this long for the requests that were submitted together with the first.
const GATHER: Duration = Duration::from_millis(3);

/// Serves one model until the parent ends.
pub fn serve() -> Result<()> {
    step_back();
    return_freed_memory();
    let line = io::stdin().lines().next().context("solscope starts its workers itself")??;
    let load = serde_json::from_str(&line).context("solscope starts its workers itself")?;
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || listen(&sender));
    work(load, &orders).or_else(|error| report([Report::Failed(format!("{error:#}"))]))
}

fn work(load: Load, orders: &mpsc::Receiver<Order>) -> Result<()> {
    let model = Model::load(load)?;
    let mut scheduler = Scheduler::new(&model)?;
    report([Report::Ready { context: model.context as u32, width: model.width() }])?;
    loop {
        if scheduler.is_idle() {
            obey(&mut scheduler, orders.recv()?);
            while let Ok(order) = orders.recv_timeout(GATHER) {
                obey(&mut scheduler, order);
            }
        }
        orders.try_iter().for_each(|order| obey(&mut scheduler, order));
        // Who has begun is reported first, so that a crash in the step is laid at the right door.
        for phase in [Scheduler::admit, Scheduler::step] {
            let events = phase(&mut scheduler)?;
            report(events.into_iter().map(|(id, event)| Report::Event(id, event)))?;
        }
    }
}

fn obey(scheduler: &mut Scheduler, order: Order) {
    match order {
        Order::Start(id, request) => scheduler.submit(id, &request),
        Order::Cancel(id) => scheduler.cancel(id),
    }
}

fn listen(orders: &mpsc::Sender<Order>) {
    let lines = io::stdin().lines().map_while(Result::ok);
    for order in lines.map_while(|line| serde_json::from_str(&line).ok()) {
        let _ = orders.send(order);
    }
    // SAFETY: nothing here needs saving, and `exit` would run llama.cpp's destructors
    // while the other thread still computes.
    unsafe { libc::_exit(0) }
}

fn report(reports: impl IntoIterator<Item = Report>) -> Result<()> {
    let mut lines = Vec::new();
    for report in reports {
        serde_json::to_writer(&mut lines, &report)?;
        lines.push(b'\n');
    }
    Ok(io::stdout().write_all(&lines)?)
}

/// Leaves the processor to the screen, and goes first when memory runs out.
fn step_back() {
    // SAFETY: it only changes this process's priority.
    #[cfg(unix)]
    unsafe {
        libc::nice(10)
    };
    #[cfg(target_os = "linux")]
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
}

/// Left alone, glibc comes to keep buffers as large as the shelf's in its heap, which then grows.
fn return_freed_memory() {
    // SAFETY: it only tunes the allocator, before any other thread runs.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 8 << 20);
    }
}

/// How many tokens two sequences share at their start.
fn shared(a: &[Token], b: &[Token]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
