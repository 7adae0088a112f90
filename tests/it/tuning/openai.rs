//! `tune` against a stand-in for OpenAI's files, fine-tuning and chat routes.

use std::{
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use serde_json::json;

use super::{dataset, numbered};
use crate::{
    models::{command, ends_with, fails_with, succeeds},
    support::{
        Home, Ran,
        server::{Asked, Reply, Server},
    },
};

const TUNED: &str = "ft:gpt-4o-mini:org:mine:7p4l";
const KEY: &str = "sk-never-shown";

/// `state` answers each look at the job, counted from 0.
fn openai(state: impl Fn(usize) -> Reply + Send + Sync + 'static) -> Server {
    let looks = AtomicUsize::new(0);
    Server::start(move |asked| match asked.path.trim_end_matches('?') {
        "/v1/files" => Reply::whole(200, json!({"id": "file-1", "object": "file"})),
        "/v1/fine_tuning/jobs" => job("validating_files"),
        "/v1/fine_tuning/jobs/ftjob-1" => state(looks.fetch_add(1, Ordering::SeqCst)),
        "/v1/chat/completions" if asked.body["model"] == TUNED => right_answer(asked),
        "/v1/chat/completions" => Reply::text("It may have an Integer Overflow and Underflow."),
        _ => events(asked),
    })
}

fn right_answer(asked: &Asked) -> Reply {
    let is_asked = |text: &str| asked.prompt().contains(text.lines().nth(1).unwrap());
    let (.., present) = numbered(16).into_iter().find(|(_, text, _)| is_asked(text)).unwrap();
    let found = "The provided contract has 1 or more of the following vulnerabilities:";
    Reply::text(&match present[..] {
        [] => "The provided smart contract has none of the following vulnerabilities:".into(),
        ["RENT"] => format!("{found}\nSWC-107 - Reentrancy"),
        _ => format!("{found}\nSWC-101 - Integer Overflow and Underflow"),
    })
}

fn job(status: &str) -> Reply {
    let model = (status == "succeeded").then_some(TUNED);
    let error =
        (status == "failed").then(|| json!({"code": "invalid", "message": "Line 3 is bad."}));
    Reply::whole(
        200,
        json!({"id": "ftjob-1", "status": status, "fine_tuned_model": model, "error": error}),
    )
}

/// Newest first, in two pages.
fn events(asked: &Asked) -> Reply {
    let step = |step: u32| {
        let data = json!({"step": step, "train_loss": 3 - step, "total_steps": 3});
        json!({"id": format!("ftevent-{step}"), "type": "metrics", "message": "Step", "data": data})
    };
    let created =
        json!({"id": "ftevent-0", "type": "message", "message": "Created job", "data": null});
    Reply::whole(
        200,
        match asked.path.contains("after=ftevent-2") {
            false => json!({"object": "list", "data": [step(3), step(2)], "has_more": true}),
            true => json!({"object": "list", "data": [step(1), created], "has_more": false}),
        },
    )
}

fn home(server: &Server) -> Home {
    let home = Home::new();
    dataset(&home, "set", &numbered(16));
    let endpoint =
        format!("urls = [\"{}\"]\nmodel = \"gpt-4o-mini\"\nkey_env = \"KEY\"", server.url());
    home.write(".home/config/settings.toml", format!("[endpoints.mini]\n{endpoint}"));
    home
}

fn keyed(home: &Home, line: &str) -> Command {
    let mut command = command(home, line);
    command.env("KEY", KEY);
    command
}

fn tune(home: &Home, more: &str) -> Command {
    keyed(home, &format!("tune set --model mini --name mine --test 0.25 {more}"))
}

fn sent(server: &Server, path: &str) -> Vec<Asked> {
    server.asked().into_iter().filter(|asked| asked.path == path).collect()
}

#[test]
fn nothing_leaves_before_it_is_shown_and_allowed() {
    let server = openai(|_| job("succeeded"));
    let home = home(&server);
    let ran = Ran::of(&mut tune(&home, ""));
    assert_eq!(ran.code, Some(2));
    for fact in
        ["This sends to 127.0.0.1", "12 contracts", "train.jsonl", "4 test contracts", "--yes"]
    {
        assert!(ran.err.contains(fact), "{fact}: {}", ran.err);
    }
    fails_with(&mut tune(&home, "--yes --limit 8"), "needs 10 contracts");
    assert!(server.asked().is_empty());
}

#[test]
fn a_job_is_uploaded_started_and_followed() {
    let server = openai(|look| match look {
        0 => job("queued"),
        1 => Reply::error(429, "Slow down").header("Retry-After", "0"),
        2 => job("running"),
        _ => job("succeeded"),
    });
    let home = home(&server);
    let ran = succeeds(&mut tune(&home, "--yes --epochs 2"));

    let upload = String::from_utf8(sent(&server, "/v1/files")[0].bytes.clone()).unwrap();
    assert!(upload.contains("name=\"purpose\"\r\n\r\nfine-tune") && upload.contains("train.jsonl"));
    assert!(upload.contains(&home.read(".home/data/models/mine/data/train.jsonl")));
    let method = json!({"type": "supervised", "supervised": {"hyperparameters": {"n_epochs": 2}}});
    assert_eq!(
        sent(&server, "/v1/fine_tuning/jobs")[0].body,
        json!({"model": "gpt-4o-mini", "training_file": "file-1", "suffix": "mine", "seed": 0, "method": method})
    );
    assert!(
        server.asked().iter().all(|asked| asked.authorization == Some(format!("Bearer {KEY}")))
    );
    assert_eq!(home.read(".home/data/models/mine/loss.csv"), "step,loss\n1,2.0\n2,1.0\n3,0.0\n");
    assert_eq!(ran.err.matches("Created job").count(), 1);
    assert_eq!(sent(&server, "/v1/chat/completions").len(), 8);
    insta::assert_snapshot!(ran.out);
}

#[test]
fn a_job_that_was_lost_sight_of_is_not_paid_for_twice() {
    let server = openai(|look| match look {
        0 => Reply::error(401, &format!("Incorrect API key provided: {KEY}")),
        _ => job("succeeded"),
    });
    let home = home(&server);
    let lost = Ran::of(&mut tune(&home, "--yes"));
    assert!(lost.err.contains("the same command finds it again") && !lost.err.contains(KEY));
    succeeds(&mut tune(&home, ""));
    assert_eq!(sent(&server, "/v1/fine_tuning/jobs").len(), 1);
}

#[test]
fn a_failed_job_gives_its_reason_and_no_model() {
    let server = openai(|_| job("failed"));
    let home = home(&server);
    fails_with(&mut tune(&home, "--yes"), "ended as failed: Line 3 is bad.");
    ends_with(&mut command(&home, "models info mine"), 2, "there is no model `mine`");
}

#[test]
fn a_score_on_what_was_trained_on_is_marked() {
    let server = openai(|_| job("succeeded"));
    let home = home(&server);
    assert!(!succeeds(&mut tune(&home, "--yes")).out.contains('†'));
    succeeds(&mut keyed(
        &home,
        "run set --model mine mini --protocol detect-llama --set chat=true",
    ));
    let scores = home.ok("score set");
    assert!(
        scores.contains("mine/detect-llama: 12 contracts of 16 in the model's training set"),
        "{scores}"
    );
    assert!(!scores.contains("mini/detect-llama: 12"), "{scores}");
}
