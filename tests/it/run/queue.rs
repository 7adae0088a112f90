//! The job queue, as a screen uses it.

use std::{
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use serde_json::json;
use solscope::{
    domain::{ContractPath, Span},
    engine::Event,
    protocol::Choices,
    workbench::{
        Options, Workbench,
        jobs::{JobEvent, JobId, Jobs, Machine, Question, RunOrder, Selection, State, Status},
    },
};

use super::*;
use crate::support::{
    models::{options, tiny},
    server::{Asked, Gate, Reply, Server},
};

struct Fixture {
    workbench: Workbench,
    jobs: Jobs,
    events: Receiver<JobEvent>,
    _home: Home,
}

impl Fixture {
    /// With room for one local model at a time.
    fn new(home: Home) -> Self {
        let (path, session) = (Some(home.path("data")), Some(home.path("s.db")));
        let workbench = Workbench::open(&Options { path, session, ..Options::default() }).unwrap();
        let (report, events) = channel();
        let jobs = Jobs::on(Machine { engine: options(), memory: Some(1) }, move |event| {
            drop(report.send(event))
        });
        Self { workbench, jobs, events, _home: home }
    }

    fn run(&self, order: RunOrder) -> JobId {
        self.jobs.submit(self.workbench.plan_run(&order).unwrap())
    }

    #[track_caller]
    fn until(&self, id: JobId, wanted: impl Fn(&State) -> bool) {
        while !matches!(self.events.recv_timeout(Duration::from_secs(120)).unwrap(),
            JobEvent::Status(status) if status.id == id && wanted(&status.state))
        {}
    }
}

/// Contracts that a model reads quickly.
fn stubs(contracts: usize) -> Home {
    let home = Home::new();
    for n in 0..contracts {
        home.write(&format!("data/reentrancy/{n}.sol"), format!("contract C{n} {{}}"));
    }
    home
}

fn order(model: String) -> RunOrder {
    let choices = Choices { max_tokens: Some(4), ..Choices::default() };
    RunOrder {
        model: Some(model),
        protocol: Some("detect-llama".into()),
        choices,
        ..RunOrder::default()
    }
}

fn local(architecture: &str) -> String {
    tiny(architecture).display().to_string()
}

fn first() -> ContractPath {
    "reentrancy/0.sol".into()
}

fn script(asked: &Asked) -> Reply {
    match asked.path.as_str() {
        "/v1/completions" => Reply::text("SWC-107 - Reentrancy"),
        _ if asked.schema().is_some() => {
            Reply::json(json!({"correctness": 8, "severity": 6, "profitability": 4}))
        }
        _ => Reply::text("It holds."),
    }
}

fn held() -> (Server, Gate) {
    let gate = Gate::default();
    let held = gate.clone();
    (Server::start(move |asked| script(asked).held(&held)), gate)
}

#[test]
fn a_pause_finishes_what_is_in_flight_and_starts_nothing() {
    let (fixture, (server, gate)) = (Fixture::new(dataset(10)), held());
    let id = fixture.run(order(server.model("m")));
    server.wait_for(4);
    fixture.jobs.pause(id);
    gate.open();
    fixture.until(id, |state| *state == State::Paused);
    assert_eq!((fixture.jobs.list()[0].progress.done, server.asked().len()), (4, 4));
    fixture.jobs.resume(id);
    assert_eq!(fixture.jobs.wait()[0].state, State::Done);
    assert_eq!(server.asked().len(), 10);
}

#[test]
fn a_cancelled_job_is_retried_under_its_id() {
    let (fixture, (server, gate)) = (Fixture::new(dataset(6)), held());
    let id = fixture.run(order(server.model("m")));
    server.wait_for(4);
    fixture.jobs.cancel(id);
    assert_eq!(fixture.jobs.wait()[0].state, State::Cancelled);
    gate.open();
    fixture.jobs.retry(id);
    let [status] = &fixture.jobs.wait()[..] else { panic!("one job") };
    assert_eq!((&status.state, status.progress.done), (&State::Done, 6));
}

#[test]
fn critiques_and_answers_are_kept_with_their_finding() {
    let (mut fixture, server) = (Fixture::new(dataset(1)), Server::start(script));
    let (model, workbench) = (server.model("critic"), &mut fixture.workbench);
    let row = workbench.rows(&first()).unwrap()[0].clone();
    fixture.jobs.submit(workbench.plan_critiques(&model, [&row]).unwrap());
    for question in [
        Question::Explain(Box::new(row)),
        Question::AboutLines(first(), Span::new(14, 15), "Why?".into()),
    ] {
        fixture.jobs.submit(workbench.plan_question(&model, question).unwrap());
    }
    assert!(fixture.jobs.wait().iter().all(|status| !status.is_incomplete()));
    workbench.refresh().unwrap();
    let row = &workbench.rows(&first()).unwrap()[0];
    assert_eq!(
        (row.critiques[0].criticism.as_str(), row.rank(), row.ruling()),
        ("It holds.", Some(6.5), None)
    );
    assert_eq!((row.follow_ups.len(), workbench.follow_ups(&first()).count()), (1, 2));
    for prompt in server.asked().iter().map(Asked::prompt) {
        assert!(
            prompt.contains(CALL) && !prompt.contains("<yes>") && !prompt.contains(".sol"),
            "{prompt}"
        );
    }
}

#[test]
fn models_that_do_not_fit_together_take_turns_and_a_person_goes_first() {
    let fixture = Fixture::new(stubs(500));
    let long = fixture.run(order(local("gemma3")));
    fixture.until(long, |state| *state == State::Running);
    let urgent =
        fixture.run(RunOrder { contracts: Selection::One(first()), ..order(local("mamba2")) });
    fixture.until(urgent, |state| *state == State::Waiting(vec!["tiny-gemma3".into()]));
    fixture.until(urgent, |state| *state == State::Done);
    fixture.until(long, |state| *state == State::Running);
    fixture.jobs.stop();
}

#[test]
fn a_model_and_its_analyzer_take_turns_and_no_step_is_asked_twice() {
    let fixture = Fixture::new(stubs(1));
    let (model, analyzer) = (Some(local("mamba2")), Some(local("rwkv7")));
    // Long enough for some answers of a model with random weights to end by chance.
    let choices = Choices { max_tokens: Some(300), ..Choices::default() };
    fixture.run(RunOrder {
        model,
        analyzer,
        protocol: Some("two-step".into()),
        runs: Some(8),
        choices,
        ..RunOrder::default()
    });
    assert_eq!(fixture.jobs.wait()[0].state, State::Done);
    let mut story = Vec::new();
    for event in fixture.events.try_iter() {
        match event {
            JobEvent::Status(Status { state: State::Loading(model), .. }) => story.push(model),
            JobEvent::Stream { step, event: Event::Done(_), .. } => story.push(step.to_string()),
            _ => {}
        }
    }
    assert_eq!(story.iter().filter(|step| *step == "detection").count(), 8);
    story.dedup();
    assert_eq!(story, ["tiny-mamba2", "detection", "tiny-rwkv7", "analysis"]);
}
