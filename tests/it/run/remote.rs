//! The remote engine's wire format and faults.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use solscope::{
    domain::{Ending, Message, Prompt, Role, Sampling},
    engine::{
        Engine, Event, Outcome, Request, Shape, Stream,
        remote::{self, Remote},
    },
    host::settings::Endpoint,
};

use crate::support::server::{Gate, Reply, Server, event};

#[derive(Debug, Default)]
struct Heard {
    text: String,
    thinking: String,
    outcome: Outcome,
}

fn request(content: &str, shape: Shape) -> Request {
    let prompt = Prompt::Chat(vec![Message { role: Role::User, content: content.into() }]);
    let sampling =
        Sampling { temperature: 0.7, top_p: 1.0, seed: 1, max_tokens: 50, thinking: false };
    Request { prompt, sampling, shape, stop: Vec::new() }
}

fn fleet(urls: &[String], concurrency: usize) -> Remote {
    Remote::new(
        "m",
        &Endpoint { urls: urls.into(), concurrency: Some(concurrency), ..Endpoint::default() },
    )
    .unwrap()
}

fn hear(mut stream: Stream) -> Heard {
    let mut heard = Heard::default();
    while let Some(event) = stream.blocking_recv() {
        match event {
            Event::Text(text) => heard.text += &text,
            Event::Thinking(text) => heard.thinking += &text,
            Event::Restart => heard = Heard::default(),
            Event::Reading { .. } => {}
            Event::Done(outcome) => return Heard { outcome, ..heard },
        }
    }
    panic!("no ending after {heard:?}")
}

fn ask(server: &Server, request: Request) -> Heard {
    hear(fleet(&[server.url()], 1).generate(request))
}

fn answer(reply: Reply) -> Heard {
    ask(&Server::start(move |_| reply.clone()), request("Hello.", Shape::Free))
}

fn delta(delta: Value) -> String {
    event(&json!({"choices": [{"delta": delta}]}))
}

fn finish(reason: &str) -> String {
    event(&json!({"choices": [{"delta": {}, "finish_reason": reason}]}))
}

#[test]
fn noise_changes_nothing_whole_or_byte_by_byte() {
    let usage =
        event(&json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 7}}));
    let stream = [
        ": ping\n\n",
        "data:\n\n",
        &delta(json!({"role": "assistant", "content": null})),
        &delta(json!({"content": "½ "})),
        &event(&json!({"choices": []})),
        &delta(json!({"content": "🌞"})),
        &finish("stop"),
        &usage,
        "data: [DONE]",
    ]
    .concat();
    for stream in [stream.clone(), stream.replace('\n', "\r\n")] {
        let bytes = Reply::raw(stream.bytes().map(|byte| [byte])).paced(Duration::from_micros(200));
        for reply in [Reply::raw([stream]), bytes] {
            let Heard { text, outcome, .. } = answer(reply);
            assert_eq!((text.as_str(), outcome.ending), ("½ 🌞", Ending::Answered));
            assert_eq!((outcome.timings.prompt_tokens, outcome.timings.tokens), (9, 7));
        }
    }
}

#[test]
fn a_fault_under_http_200_fails() {
    let start = delta(json!({"content": "Reentrancy: 0"}));
    let cases = [
        (
            Reply::raw([
                &*start,
                "data: {\"error\":{\"message\":\"out of memory\"}}\n\n",
                &finish("stop"),
            ]),
            "out of memory",
        ),
        (Reply::raw([&*start, "error: {\"code\":500,\"message\":\"slot died\"}\n\n"]), "slot died"),
        (Reply::raw([&*start]), "no finish reason"),
        (Reply::raw([&*start, "data: [DONE]\n\n"]), "no finish reason"),
        (Reply::raw([&*start, &finish("content_filter")]), "content filter"),
        (Reply::raw([&*start, "data: {\"choi"]), "not JSON"),
        (Reply::raw(["<html>Sign in</html>"]), "no finish reason"),
        (Reply::whole(200, json!({"error": "model is loading"})), "model is loading"),
    ];
    for (reply, cause) in cases {
        let Outcome { ending, problem, .. } = answer(reply).outcome;
        assert!(
            ending == Ending::Failed && problem.as_ref().unwrap().contains(cause),
            "{cause}: {problem:?}"
        );
    }
}

#[test]
fn thinking_is_kept_apart_and_alone_is_truncated() {
    for key in ["reasoning_content", "reasoning"] {
        let heard = answer(Reply::raw([delta(json!({key: "Hm"})), finish("length")]));
        assert_eq!(
            (&*heard.thinking, &*heard.text, heard.outcome.ending),
            ("Hm", "", Ending::Truncated)
        );
    }
    let heard = answer(Reply::text("<think>Reentrancy: 1</think>Reentrancy: 0"));
    assert_eq!((&*heard.thinking, &*heard.text), ("Reentrancy: 1", "Reentrancy: 0"));
}

#[test]
fn a_reply_that_is_not_streamed_is_read() {
    let reply = Reply::whole(
        200,
        json!({"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}),
    );
    assert_eq!(answer(reply).text, "Hi");
}

#[test]
fn an_answer_that_loops_is_stopped() {
    assert_eq!(
        answer(Reply::text(&"and so on, again. ".repeat(2000))).outcome.ending,
        Ending::Looped
    );
}

#[test]
fn a_prompt_that_was_silently_shortened_is_too_long() {
    // About 3,600 tokens.
    let prompt = "        balances[msg.sender] -= amount;\n".repeat(400);
    for (read, ending) in [
        (512, Ending::TooLong),
        (2048, Ending::TooLong),
        (2900, Ending::Answered),
        (0, Ending::Answered),
    ] {
        let usage = event(&json!({"choices": [], "usage": {"prompt_tokens": read}}));
        let server = Server::start(move |_| {
            Reply::raw([delta(json!({"content": "Fine."})), finish("stop"), usage.clone()])
        });
        assert_eq!(ask(&server, request(&prompt, Shape::Free)).outcome.ending, ending, "{read}");
    }
}

#[test]
fn a_prompt_is_too_long_only_if_no_shorter_answer_fits() {
    const FULL: &str = "This model's maximum context length is 8192 tokens. However, you requested 8200 tokens (8150 in the messages, 50 in the completion).";
    let tight = Server::start(|asked| {
        if asked.body["max_tokens"].is_null() { Reply::text("Hi") } else { Reply::error(400, FULL) }
    });
    assert_eq!(ask(&tight, request("Hello.", Shape::Free)).text, "Hi");
    assert_eq!(answer(Reply::error(400, FULL)).outcome.ending, Ending::TooLong);
}

#[test]
fn it_waits_as_long_as_retry_after_says() {
    let server = Server::start(|asked| match asked.index {
        0 => Reply::error(429, "slow down").header("Retry-After", "1"),
        1 => Reply::error(503, "loading").header("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT"),
        _ => Reply::text("Hi"),
    });
    let started = Instant::now();
    assert_eq!(ask(&server, request("Hello.", Shape::Free)).text, "Hi");
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn what_retrying_cannot_mend_fails_in_few_requests() {
    let quota =
        Reply::whole(429, json!({"error": {"message": "pay up", "code": "insufficient_quota"}}));
    let cases = [
        (quota, 1),
        (Reply::error(429, "tomorrow").header("Retry-After", "86400"), 1),
        (Reply::error(400, "bad temperature"), 1),
        (Reply::error(500, "oops").header("Retry-After", "0"), 6),
    ];
    for (reply, requests) in cases {
        let server = Server::start(move |_| reply.clone());
        assert_eq!(ask(&server, request("Hello.", Shape::Free)).outcome.ending, Ending::Failed);
        assert_eq!(server.asked().len(), requests);
    }
}

#[test]
fn fields_that_a_server_refuses_are_said_another_way_from_then_on() {
    let server = Server::start(|asked| match |field: &str| asked.body.get(field).is_some() {
        has if has("top_k") => {
            Reply::error(400, "Unrecognized request arguments supplied: min_p, top_k")
        }
        has if has("max_tokens") => Reply::error(
            400,
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        ),
        has if has("response_format") => Reply::error(
            400,
            "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model.",
        ),
        _ => Reply::raw([
            delta(json!({"tool_calls": [{"function": {"arguments": "{}"}}]})),
            finish("stop"),
        ]),
    });
    let (engine, schema) = (fleet(&[server.url()], 1), json!({"type": "object"}));
    for _ in 0..2 {
        assert_eq!(
            hear(engine.generate(request("Hello.", Shape::Json(schema.clone())))).text,
            "{}"
        );
    }
    let [first, _, _, _, last] = &server.asked()[..] else { panic!("five requests") };
    assert_eq!(
        (first.schema(), &last.body["tools"][0]["function"]["parameters"]),
        (Some(&schema), &schema)
    );
    assert_eq!(last.body["max_completion_tokens"], 50);
}

#[test]
fn a_choice_has_probabilities_where_the_server_gives_them() {
    let top = [(" yes", 0.3), ("No", 0.2), ("Yes", 0.3), ("Maybe", 0.2)]
        .map(|(token, p)| json!({"token": token, "logprob": f64::ln(p)}));
    let chunk = json!({"choices": [{"delta": {"content": "Yes"}, "finish_reason": "length", "logprobs": {"content": [{"top_logprobs": top}]}}]});
    let server = Server::start(move |_| Reply::raw([event(&chunk)]));
    let outcome =
        ask(&server, request("Is it?", Shape::Choice(vec!["Yes".into(), "No".into()]))).outcome;
    assert_eq!(outcome.ending, Ending::Answered);
    assert!((outcome.probabilities.unwrap()[0] - 0.75).abs() < 1e-9);
}

#[test]
fn work_moves_off_a_server_that_dies() {
    let dying = Server::start(|_| Reply::raw([delta(json!({"content": "Half an ans"}))]));
    let (gone, healthy) =
        (Server::start(|_| Reply::text("")), Server::start(|_| Reply::text("A whole answer.")));
    let engine = fleet(&[dying.url(), gone.url(), healthy.url()], 2);
    drop(gone);
    let streams = Vec::from_iter((0..12).map(|_| engine.generate(request("Hello.", Shape::Free))));
    for heard in streams.into_iter().map(hear) {
        assert_eq!((&*heard.text, heard.outcome.ending), ("A whole answer.", Ending::Answered));
    }
    assert!((1..12).contains(&dying.asked().len()));
}

#[test]
fn requests_are_bounded_and_a_cancelled_one_frees_its_place() {
    let gate = Gate::default();
    let held = gate.clone();
    let server = Server::start(move |asked| {
        if asked.prompt() == "slow" {
            Reply::text("Slow one").held(&held)
        } else {
            Reply::text("Quick")
        }
    });
    let engine = fleet(&[server.url()], 1);
    let mut slow = engine.generate(request("slow", Shape::Free));
    assert!(slow.blocking_recv().is_some());
    let (never, quick) = (
        engine.generate(request("never", Shape::Free)),
        engine.generate(request("quick", Shape::Free)),
    );
    drop((never, slow));
    assert_eq!(hear(quick).text, "Quick");
    assert_eq!(
        Vec::from_iter(server.asked().iter().map(|asked| asked.prompt())),
        ["slow", "quick"]
    );
    gate.open();
}

#[test]
fn it_says_where_code_goes_without_sending_any() {
    let hosts = |name: &str, urls: &[&str]| {
        remote::leaves_for(
            name,
            &Endpoint {
                urls: urls.iter().map(|url| (*url).into()).collect(),
                ..Endpoint::default()
            },
        )
    };
    assert!(
        hosts("m", &["http://localhost:1", "http://127.0.0.1:2/v1", "http://[::1]:3"]).is_empty()
    );
    assert_eq!(
        hosts("m", &["http://localhost:1", "https://me:secret@localhost.example/v1"]),
        ["localhost.example"]
    );
    assert_eq!(hosts("gpt-oss:120b-cloud", &["http://localhost:11434"]), ["ollama.com"]);
}
