//! The engine as its callers meet it, with the real binary as its worker.

use std::{fs, path::Path};

use solscope::{
    domain::Ending,
    engine::{Request, Shape, Trial},
};

use super::{Reply, ask, choose, open};
use crate::support::{
    Home,
    models::{smollm2, tiny},
};

#[test]
fn smollm2_answers_sensibly() {
    let engine = open(&smollm2(), Trial::default()).unwrap();
    let greedy = |question, max_tokens| {
        let mut request = ask(question, 1, max_tokens);
        request.sampling.temperature = 0.0;
        request
    };
    let france = "What is the capital of France?";
    let schema = serde_json::json!({
        "type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"],
    });
    let streams = [
        greedy(france, 12),
        choose(&format!("{france} Answer in one word."), &["Rome", "Paris", "Oslo"]),
        Request { shape: Shape::Json(schema), ..greedy(france, 30) },
        greedy("Repeat after me: 漢字 🌞", 24),
    ];
    let [prose, choice, json, wide] =
        streams.map(|request| engine.generate(request)).map(Reply::of);
    assert!(prose.text.contains("Paris"), "{prose:?}");
    assert!(choice.outcome.probabilities.as_ref().unwrap()[1] > 0.9, "{choice:?}");
    assert!(json.text.contains("\"Paris"), "{json:?}");
    assert!(!wide.text.contains('\u{fffd}'), "{wide:?}");
    assert_eq!(engine.info().context, Some(8192));
}

#[test]
fn a_seed_gives_its_answer_again() {
    let engine = open(&tiny("jamba"), super::FULL_LENGTH).unwrap();
    let [first, other, again] =
        [1, 2, 1].map(|seed| Reply::of(engine.generate(ask("Hi", seed, 12))));
    assert_eq!(first.text, again.text);
    assert_ne!(first.text, other.text);
    assert_eq!(first.outcome.ending, Ending::Truncated);
    assert_eq!(engine.info().hash.as_ref().unwrap().len(), 64);
}

#[test]
fn a_bad_file_gets_one_sentence_with_the_cause() {
    let home = Home::new();
    let good = fs::read(tiny("gemma3")).unwrap();
    let renamed = |from: &str, to: &str| {
        let at = good.windows(from.len()).position(|bytes| bytes == from.as_bytes()).unwrap();
        [&good[..at], to.as_bytes(), &good[at + to.len()..]].concat()
    };
    let problem = |file: &Path| format!("{:#}", open(file, Trial::default()).err().unwrap());
    for (file, cause) in [
        (home.path("missing.gguf"), "missing.gguf"),
        (home.write("page.gguf", "<!DOCTYPE html><html>Not found</html>"), "page.gguf"),
        (home.write("half.gguf", &good[..good.len() / 2]), "half.gguf"),
        (
            home.write("new.gguf", renamed("gemma3", "gemma9")),
            "unknown model architecture: 'gemma9'",
        ),
        (home.write("odd.gguf", renamed("blk.1.ffn_up", "blk.1.ffn_uq")), "blk.1.ffn_up"),
    ] {
        let problem = problem(&file);
        assert!(problem.contains(cause) && !problem.contains('\n'), "{problem}");
    }
}

#[test]
fn a_model_larger_than_memory_is_refused_before_it_is_read() {
    let spec = solscope::models::Spec::parse(tiny("gemma3").to_str().unwrap(), &super::settings());
    let mut model = solscope::models::require(&spec.unwrap()).unwrap();
    model.header.bytes = 1 << 50;
    let load = super::Load::of(&model, &super::settings(), Trial::default()).unwrap();
    let problem = super::Model::load(load).err().unwrap().to_string();
    assert!(problem.starts_with("it needs 1") && problem.contains("is free"), "{problem}");
}

#[cfg(target_os = "linux")]
mod process {
    use std::{
        io::{BufRead, BufReader, Write},
        os::unix::fs::PermissionsExt,
        process::Stdio,
        sync::Arc,
    };

    use solscope::{
        engine::{self, Engine, Event, OpenOptions, Stream},
        host::http,
        models::{self, Spec},
    };

    use super::{super::*, *};
    use crate::support::BINARY;

    /// An engine that serves one request at a time, and whose workers note their ids in `pid`.
    fn watched(home: &Home) -> Arc<dyn Engine> {
        let script = format!(
            "#!/bin/sh\necho $$ >'{}'\nexec '{BINARY}' \"$@\"\n",
            home.path("pid").display()
        );
        let source = home.write("source", script);
        fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
        // A file that this process has written may still be open in another test's fork.
        let program = home.path("worker");
        assert!(
            std::process::Command::new("cp").arg(source).arg(&program).status().unwrap().success()
        );
        let trial = Trial { one_at_a_time: true, ..FULL_LENGTH };
        let options = OpenOptions { program: Some(program), trial };
        let name = tiny("jamba");
        http::runtime()
            .block_on(engine::open(name.to_str().unwrap(), &settings(), &options))
            .unwrap()
    }

    fn long_answer(engine: &dyn Engine) -> Stream {
        let mut stream = engine.generate(ask("Go on.", 1, 16_000));
        while !matches!(stream.blocking_recv().unwrap(), Event::Text(_)) {}
        stream
    }

    #[test]
    fn an_abort_costs_what_was_in_flight_and_nothing_else() {
        let home = Home::new();
        let engine = watched(&home);
        let (in_flight, queued) = (long_answer(&*engine), engine.generate(ask("Next.", 1, 3)));
        let pid: i32 = home.read("pid").trim().parse().unwrap();
        // SAFETY: plain calls, aimed at the worker that this test started.
        let priority = unsafe { libc::getpriority(libc::PRIO_PROCESS, pid as u32) };
        assert!(priority >= 10);
        assert_eq!(unsafe { libc::kill(pid, libc::SIGKILL) }, 0);

        let lost = Reply::of(in_flight).outcome;
        assert_eq!(lost.ending, Ending::Failed);
        assert!(lost.problem.unwrap().contains("worker was killed"));
        assert_eq!(Reply::of(queued).outcome.timings.tokens, 3);
        assert_eq!(Reply::of(engine.generate(ask("Later.", 1, 2))).outcome.timings.tokens, 2);
    }

    #[test]
    fn dropping_a_stream_frees_its_place_and_dropping_the_engine_ends_the_rest() {
        let home = Home::new();
        let engine = watched(&home);
        drop(long_answer(&*engine));
        let second = long_answer(&*engine);
        drop(engine);
        assert_eq!(Reply::of(second).outcome.ending, Ending::Cancelled);
    }

    #[test]
    fn the_worker_ends_with_its_parents_pipe() {
        let home = Home::new();
        let spec = Spec::parse(tiny("jamba").to_str().unwrap(), &settings()).unwrap();
        let load = Load::of(&models::require(&spec).unwrap(), &settings(), FULL_LENGTH).unwrap();
        let mut command = home.command("worker");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut worker = command.spawn().unwrap();
        let mut input = worker.stdin.take().unwrap();
        writeln!(input, "{}", serde_json::to_string(&load).unwrap()).unwrap();
        let ready =
            BufReader::new(worker.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(ready.contains("Ready"), "{ready}");
        drop(input);
        assert!(worker.wait().unwrap().success());
    }
}
