//! A project of 2,000 files and 10,000 imported findings, and one a tenth of that.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use solscope::workbench::{Filter, Options, Workbench, import::Unknown};
use tempfile::TempDir;

use super::project::{self, FINDINGS_PER_FILE};
use crate::Bench;

const QUERIES: [&str; 5] = [
    "path:part7/",
    "class:reentrancy severity:high",
    "origin:slither -evidence:refuted judgement:unjudged",
    "caller",
    "\"found nowhere\"",
];

pub fn measure(_: &Bench) -> Result<()> {
    [200, 2_000].into_iter().try_for_each(project_of)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn project_of(files: usize) -> Result<()> {
    let scratch = TempDir::new()?;
    let report = project::generate(&scratch.path().join("project"), files)?;
    let options = Options {
        path: Some(scratch.path().join("project")),
        session: Some(scratch.path().join("project.audit")),
        ..Options::default()
    };
    let (receipt, import) = timed(|| Workbench::open(&options)?.import(&[report], Unknown::Refuse));
    let findings = receipt?.systems[0].findings;
    ensure!(findings == files * FINDINGS_PER_FILE, "only {findings} findings were imported");

    let (workbench, open) = timed(|| Workbench::open(&options));
    let workbench = workbench?;
    let (rows, evidence) = timed(|| workbench.all_rows());
    let rows = rows?;
    let rows = || rows.iter().flat_map(|rows| rows.iter());
    let mut slowest = Duration::ZERO;
    for query in QUERIES {
        let filtered = || {
            let filter = Filter::parse(query, &workbench.taxonomy).unwrap();
            std::hint::black_box(rows().filter(|row| filter.matches(row)).count())
        };
        let mut times = [(); 5].map(|()| timed(filtered).1);
        times.sort();
        slowest = slowest.max(times[2]);
    }
    let all = Filter::parse("origin:slither", &workbench.taxonomy)?;
    let (written, export) = timed(|| workbench.export(&scratch.path().join("report.html"), &all));
    written?;

    let lines: usize = workbench.corpus.contracts().iter().map(|it| it.text.lines().count()).sum();
    println!("{files} files, {lines} lines, {findings} findings, {} rows", rows().count());
    println!("  import {import:.2?}; open {open:.2?}");
    println!("  from the start until every row has its evidence: {:.2?}", open + evidence);
    println!("  slowest of {} filters, median of 5: {slowest:.2?}", QUERIES.len());
    println!("  an HTML report of every imported finding: {export:.2?}");
    Ok(())
}
