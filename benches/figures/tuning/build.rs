//! How long `data build` takes, and whether its memory follows the size of the sources.

use std::{
    fs,
    process::Stdio,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use solscope::models::size_text;

use crate::{
    Bench,
    support::{Home, models::smollm2},
};

pub fn measure(bench: &Bench) -> Result<()> {
    let tokenizer = format!("--model {}", smollm2().display());
    build(bench, 10_000, 1, &tokenizer)?;
    // No contract is dropped, so the longer ones are all written too.
    for times in [1, 8] {
        build(bench, 1_000, times, "--token-limit 100000000")?;
    }
    Ok(())
}

/// ScrawlD's sample over and over, each copy with a line of its own, and its code `times` times.
fn dataset(bench: &Bench, home: &Home, contracts: usize, times: usize) -> Result<u64> {
    let sample = bench.data("scrawld")?;
    let labels = fs::read_to_string(sample.join("majority_result.json"))?;
    let labels: Map<String, Value> = serde_json::from_str(&labels)?;
    let (mut copies, mut bytes) = (Map::new(), 0);
    for (number, (name, classes)) in labels.iter().cycle().take(contracts).enumerate() {
        let code = fs::read(sample.join("contracts").join(name))?.repeat(times);
        let code = [code, format!("\ncontract Copy{number} {{}}\n").into()].concat();
        home.write(&format!("set/contracts/{number}.sol"), &code);
        copies.insert(format!("{number}.sol"), classes.clone());
        bytes += code.len() as u64;
    }
    home.write("set/majority_result.json", Value::from(copies).to_string());
    Ok(bytes)
}

fn build(bench: &Bench, contracts: usize, times: usize, options: &str) -> Result<()> {
    let home = Home::new();
    let sources = size_text(dataset(bench, &home, contracts, times)?);
    let mut command = home.command(&format!("data build set -o out {options}"));
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak_memory(child.id()).or(peak);
        sleep(Duration::from_millis(5));
    }
    ensure!(child.wait()?.success(), "`data build` failed");
    let (seconds, peak) = (start.elapsed().as_secs_f64(), peak.context("it needs /proc")?);
    let written = size_text(home.path("out/train.jsonl").metadata()?.len());
    println!(
        "{contracts} contracts, {sources} of source: {seconds:.1} s, peak memory {}, {written} to train on",
        size_text(peak)
    );
    Ok(())
}

fn peak_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kilobytes.trim().trim_end_matches(" kB").parse::<u64>().ok()? * 1024)
}
