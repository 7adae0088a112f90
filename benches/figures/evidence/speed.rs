//! How long `solscope scan` takes on one thread, from its start to its exit.

use std::{fs, path::PathBuf, time::Instant};

use anyhow::{Result, ensure};

use crate::{Bench, support::Home};

/// Slither 0.11.6's median on SmartBugs, not counting the compiler. It was measured apart from this run.
const SLITHER_SECONDS: f64 = 1.0;

pub fn scan(bench: &Bench) -> Result<()> {
    let files = ignore::Walk::new(bench.data("smartbugs/dataset")?)
        .flatten()
        .map(|entry| entry.into_path());
    let files: Vec<PathBuf> = files.filter(|path| solscope::corpus::is_contract(path)).collect();
    let home = Home::new();
    for (folder, copies) in [("files-1", 1), ("files-10", 10)] {
        for (copy, (index, file)) in
            (0..copies).flat_map(|copy| files.iter().enumerate().map(move |file| (copy, file)))
        {
            // Equal files would be parsed once.
            let text = [fs::read(file)?, format!("\n// {copy} {index}\n").into_bytes()].concat();
            home.write(&format!("{folder}/{copy}-{index}.sol"), text);
        }
    }
    home.write("one-1/A.sol", one_contract(300));
    home.write("one-10/A.sol", one_contract(3000));

    let (once, tenfold) = (seconds(&home, "files-1")?, seconds(&home, "files-10")?);
    let each = once / files.len() as f64;
    println!("{} files of SmartBugs: {once:.3} s, {:.2} ms a contract", files.len(), each * 1000.0);
    println!(
        "{:.0} times as fast as Slither's {SLITHER_SECONDS:.1} s a contract",
        SLITHER_SECONDS / each
    );
    println!("ten times the files: {tenfold:.3} s, {:.1} times as long", tenfold / once);
    let (once, tenfold) = (seconds(&home, "one-1")?, seconds(&home, "one-10")?);
    println!(
        "one contract of 600 functions: {once:.3} s; of 6,000: {tenfold:.3} s, {:.1} times as long",
        tenfold / once
    );
    Ok(())
}

/// The best of three runs.
fn seconds(home: &Home, folder: &str) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        let output = home
            .command(&format!("scan {folder} --format json"))
            .env("RAYON_NUM_THREADS", "1")
            .output()?;
        best = best.min(start.elapsed().as_secs_f64());
        ensure!(output.status.success(), "the scan of {folder} failed");
    }
    Ok(best)
}

/// Pairs of functions that share state and a modifier, and that several rules have to weigh.
fn one_contract(pairs: usize) -> String {
    let pair = |n| {
        format!(
            "uint fee{n};
            function set{n}(uint to) public byChief {{ fee{n} = to; }}
            function take{n}(uint amount) public {{
                require(owed[msg.sender] >= amount && now > fee{n});
                msg.sender.call.value(amount * fee{n})();
                owed[msg.sender] -= amount;
            }}\n"
        )
    };
    let functions: String = (0..pairs).map(pair).collect();
    format!(
        "contract A {{ address chief; mapping(address => uint) owed;
        modifier byChief() {{ require(msg.sender == chief); _; }}\n{functions}}}"
    )
}
