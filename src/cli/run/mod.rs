//! `solscope run`

mod args;
mod progress;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Result, ensure};
use serde_json::json;
use signal_hook::{consts, flag};

pub use self::args::Args;
use self::progress::Board;
use super::{Exit, Global, WrongCall, notice, print};
use crate::{
    domain::{
        SystemId,
        text::{count, visible},
    },
    exchange::table::{Format, escape},
    host::http::runtime,
    workbench::{
        Options, Workbench,
        jobs::{Claims, Jobs, RunOrder, State, Status, Work, request_text},
        scoring::Request,
    },
};

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let args = args.with_trailing_path();
    let (taxonomy, labels, scope) =
        (args.taxonomy.clone(), args.labels.clone(), args.scope.clone());
    let options = Options { taxonomy, labels, scope, ..global.options(args.path.clone()) };
    let mut workbench = Workbench::open(&options)?;
    workbench.corpus.problems.iter().for_each(notice);
    let root = workbench.corpus.root.display();
    ensure!(!workbench.corpus.asked().is_empty(), "there is no contract in scope under {root}");
    let orders = args.orders(&workbench)?;
    if args.dry_run {
        return dry_run(&workbench, &orders[0], args.format);
    }
    let works = plan(&workbench, &orders)?;
    for spec in works.iter().flat_map(Work::models) {
        super::models::obtain(spec)?;
    }
    let statuses = carry_out(works)?;
    workbench.refresh()?;
    let systems = statuses.iter().filter_map(|status| status.system.clone());
    let systems: Vec<_> = systems.filter(|id| workbench.ledger.system(id).is_some()).collect();
    let failing = conclude(&workbench, &systems, &args)?;
    if statuses.iter().any(Status::is_incomplete) {
        let has_saved = |Status { state, progress, .. }: &Status| {
            *state == State::Cancelled || progress.done > progress.failed
        };
        if statuses.iter().any(has_saved) {
            notice("What was finished is saved. The same command does the rest.");
        }
        return Ok(Exit::PartlyFailed);
    }
    Ok(if failing { Exit::PartlyFailed } else { Exit::Done })
}

fn plan(workbench: &Workbench, orders: &[RunOrder]) -> Result<Vec<Work>> {
    let mut works: Vec<Work> = Vec::new();
    for order in orders {
        let work = workbench.plan_run(order)?;
        match works.iter().find(|other| other.title() == work.title()) {
            None => works.push(work),
            // Such as `random`, which is the same whatever the model.
            Some(other) if other.models() == work.models() => {}
            Some(_) => Err(WrongCall(format!(
                "two models would both be called {}; rename one, or give one model several servers as NAME@URL,URL",
                work.title()
            )))?,
        }
    }
    Ok(works)
}

pub(super) fn carry_out(works: Vec<Work>) -> Result<Vec<Status>> {
    // The first signal cancels the jobs, which then save. One that follows ends the process.
    let stopping = Arc::new(AtomicBool::new(false));
    for signal in [consts::SIGINT, consts::SIGTERM] {
        flag::register_conditional_shutdown(signal, 1, stopping.clone())?;
        flag::register(signal, stopping.clone())?;
    }
    let board = Arc::new(Board::default());
    let shown = board.clone();
    let jobs = Jobs::new(move |event| shown.show(&event));
    for work in works {
        if let hosts @ [_, ..] = work.leaves_for().as_slice() {
            board.say(&format!("{}: code is sent to {}", work.title(), hosts.join(", ")));
        }
        jobs.submit(work);
    }
    let (stopped, signalled) = (jobs.clone(), stopping.clone());
    runtime().spawn(async move {
        while !signalled.load(Ordering::Relaxed) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        stopped.cancel_all();
    });
    let statuses = jobs.wait();
    stopping.store(true, Ordering::Relaxed);
    Ok(statuses)
}

/// Prints a dataset's scores, or a project's findings. True if `--fail-on` is met.
fn conclude(workbench: &Workbench, systems: &[SystemId], args: &Args) -> Result<bool> {
    let is_dataset = workbench.corpus.is_dataset();
    if systems.is_empty() {
        // As after a shard with no contract. A program still expects its document.
        if args.format == Format::Json {
            let list = if is_dataset { "systems" } else { "findings" };
            print(&escape::json(&json!({ list: [] })))?;
        }
        return Ok(false);
    }
    let needs_claims = !is_dataset || args.fail_on.is_some();
    let claims = if needs_claims { workbench.claims(systems)? } else { Claims::default() };
    if is_dataset {
        let request = Request { systems: systems.into(), ..Request::default() };
        print(&workbench.scores(&request)?.render(args.format))?;
    } else {
        print(&claims.table().render(args.format))?;
    }
    let Some(least) = args.fail_on else { return Ok(false) };
    let failing = claims.at_least(least);
    if failing > 0 {
        notice(format!("--fail-on {least}: {} at that level or above", count(failing, "finding")));
    }
    if claims.unanswered > 0 {
        notice(format!(
            "--fail-on {least}: {} gave no verdict",
            count(claims.unanswered, "attempt")
        ));
    }
    Ok(failing + claims.unanswered > 0)
}

fn dry_run(workbench: &Workbench, order: &RunOrder, format: Format) -> Result<Exit> {
    let mut all = Vec::new();
    for (contract, requests) in workbench.preview(order)? {
        for (step, request) in requests {
            if format == Format::Json {
                all.push(json!({"contract": contract.path, "step": step, "request": request}));
            } else {
                print(&visible(&format!(
                    "══ {}\n{}",
                    contract.path,
                    request_text(&step, &request)
                )))?;
            }
        }
    }
    if format == Format::Json {
        print(&escape::json(&json!({"requests": all})))?;
    }
    Ok(Exit::Done)
}
