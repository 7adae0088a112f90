//! The worker's peak memory against the estimate, over 200 attempts.

use std::fs;

use anyhow::{Context, Result};
use solscope::{
    engine::{self, Trial},
    host::settings::Settings,
    models::size_text,
};
use sysinfo::{ProcessesToUpdate, System};

use super::{local, smollm2, workload::Workload};
use crate::Bench;

pub fn measure(bench: &Bench) -> Result<()> {
    let estimate = engine::estimate(&smollm2()?, &Settings::load()?)?;
    println!("estimate: {}", size_text(estimate));
    let engine = local(Trial { full_length: true, ..Trial::default() })?;
    // Each round has other contracts. The longest come first, since a longer one needs more.
    for round in 0..4 {
        let workload = Workload {
            protocol: "two-step",
            contracts: (3 - round..80).step_by(8).collect(),
            runs: 5,
            tokens: Some([2, 1]),
        };
        workload.run(bench, &engine)?;
        let peak = workers_peak()?;
        let share = 100.0 * peak as f64 / estimate as f64;
        println!("peak after {} attempts: {} ({share:.0}%)", 50 * (round + 1), size_text(peak));
    }
    Ok(())
}

fn workers_peak() -> Result<u64> {
    let mut system = System::new()?;
    system.refresh_processes(ProcessesToUpdate::All, true);
    let me = sysinfo::get_current_pid().ok();
    let mut children = system.processes().values().filter(|process| process.parent() == me);
    let worker = children.find(|child| child.name() == "solscope").context("there is no worker")?;
    let status =
        fs::read_to_string(format!("/proc/{}/status", worker.pid())).context("it needs Linux")?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(1024 * peak.context("the kernel states no peak")?.parse::<u64>()?)
}
