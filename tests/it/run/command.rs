//! Resuming, stopping, sharding and failing.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use serde_json::json;

use super::*;
use crate::support::server::{Asked, Gate, Reply, Server, analysis};

fn two_step(asked: &Asked) -> Reply {
    Reply::text(&if asked.is_analysis() {
        analysis(&["reentrancy"])
    } else {
        format!("{PROSE} {}", asked.body["seed"])
    })
}

#[test]
fn it_ends_with_the_scores_and_redoes_nothing() {
    let (home, server) = (dataset(3), Server::start(two_step));
    let run = |flags: &str| home.json(&format!("run --model {} data {flags}", server.model("m")));
    assert_eq!(run("--runs 2 --limit 2")["systems"][0]["answered"], 4);
    let score = run("--runs 3");
    assert_eq!(score["systems"][0]["name"], "m/two-step");
    assert_eq!(score["systems"][0]["classes"]["reentrancy"]["recall"], 1.0);
    run("--runs 3");
    assert_eq!(server.asked().len(), 3 * 3 * 2);

    home.write("data/contracts/reentrancy/1.sol", "contract Edited {}");
    run("--runs 1");
    assert_eq!(server.asked().len(), 3 * 3 * 2 + 2);
}

#[test]
fn a_failure_is_asked_again_and_the_models_own_ending_only_on_request() {
    let broken = Arc::new(AtomicBool::new(true));
    let is_broken = broken.clone();
    let server = Server::start(move |asked| match is_broken.load(Ordering::SeqCst) {
        true if asked.is_analysis() => Reply::error(401, "no"),
        true if asked.prompt().contains("Bank1") => Reply::ending("It", "length"),
        _ => two_step(asked),
    });
    let home = dataset(2);
    let run = |flags: &str| {
        let before = server.asked().len();
        let code =
            home.run(&format!("run data --runs 1 {flags} --model {}", server.model("m"))).code;
        let statuses =
            Vec::from_iter(attempts(&home).iter().map(|attempt| attempt["status"].clone()));
        json!([code, server.asked().len() - before, statuses])
    };
    assert_eq!(run(""), json!([1, 3, ["failed", "truncated"]]));
    broken.store(false, Ordering::SeqCst);
    assert_eq!(run(""), json!([0, 1, ["answered", "truncated"]]));
    assert_eq!(run("--retry-unanswered"), json!([0, 2, ["answered", "answered"]]));
}

#[cfg(unix)]
#[test]
fn a_signal_loses_no_finished_step() {
    for signal in ["-INT", "-TERM"] {
        let gate = Gate::default();
        let held = gate.clone();
        let server = Server::start(move |asked| {
            if asked.is_analysis() { two_step(asked).held(&held) } else { two_step(asked) }
        });
        let (home, line) = (dataset(2), format!("run data --runs 1 --model {}", server.model("m")));
        let child = home
            .command(&line)
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        server.wait_for(4);
        std::process::Command::new("kill")
            .args([signal, &child.id().to_string()])
            .status()
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(attempts(&home).iter().all(|attempt| attempt["status"] == "cancelled"));

        gate.open();
        assert_eq!(home.json(&line)["systems"][0]["answered"], 2);
        assert_eq!(server.asked().iter().filter(|asked| !asked.is_analysis()).count(), 2);
    }
}

#[test]
fn merged_shards_equal_one_run() {
    let (home, servers) = (dataset(7), [Server::start(two_step), Server::start(two_step)]);
    let run = |flags: &str, server: &Server| {
        home.ok(&format!(
            "run data --runs 2 --limit 5 --seed 3 {flags} --model {}",
            server.model("m")
        ))
    };
    run("--session whole.db", &servers[0]);
    for shard in [2, 0, 1] {
        run(&format!("--session {shard}.db --shard {shard}/3"), &servers[1]);
    }
    home.ok("import 0.db 1.db 2.db --dataset data --session merged.db");
    let gist = |session: &str| {
        let keys = ["prompt_hash", "contract", "run", "detection", "verdicts", "findings"];
        let all = exported(&home, &format!("data --session {session}"));
        Vec::from_iter(all.iter().map(|attempt| keys.map(|key| attempt[key].clone())))
    };
    assert_eq!(gist("merged.db"), gist("whole.db"));
    assert_eq!(servers.map(|server| server.asked().len()), [20, 20]);
    let texts = std::collections::BTreeSet::from_iter(
        gist("whole.db").iter().map(|gist| gist[3].to_string()),
    );
    assert_eq!(texts.len(), 10, "each attempt has a seed of its own");
}

#[test]
fn one_failing_system_gives_up_and_leaves_the_other_running() {
    let (good, bad) =
        (Server::start(two_step), Server::start(|_| Reply::error(404, "no such model\x1b[2J")));
    let home = dataset(30);
    let ran =
        home.run(&format!("run data --runs 1 --model {} {}", bad.model("bad"), good.model("good")));
    assert_eq!(ran.code, Some(1));
    assert!(
        ran.err.contains("good/two-step: done, 30/30") && ran.err.contains("gave up"),
        "{}",
        ran.err
    );
    assert!(ran.err.contains("no such model␛[2J") && bad.asked().len() < 30);
    let alone = home.run(&format!("run data --runs 1 --model {}", bad.model("bad")));
    assert!(ran.err.contains("is saved") && !alone.err.contains("is saved"), "{}", alone.err);
}

#[test]
fn stored_prose_is_analysed_again_as_another_system() {
    let (home, server) = (dataset(2), Server::start(two_step));
    let line = json!({"model": "gpt", "run": 3, "contract": "reentrancy/1.sol", "detection": " All is well. \n"});
    home.write("prose.jsonl", line.to_string());
    home.ok("import prose.jsonl --dataset data");
    home.ok(&format!("run data --prose-of gpt --model {}", server.model("reader")));
    let again = attempts(&home)
        .into_iter()
        .find(|attempt| attempt["system"] == "gpt/read-by-reader")
        .unwrap();
    assert_eq!(
        [&again["run"], &again["detection"], &again["reader"]],
        [&json!(3), &line["detection"], &json!("analyzer")]
    );
    assert!(again["prose_of"].is_string() && flagged(&again) == ["reentrancy"]);
    assert!(matches!(&server.asked()[..], [only] if only.is_analysis()));
}

#[test]
fn a_wrong_call_exits_with_2_and_says_what_is_right() {
    let home = dataset(1);
    let cases = [
        ("", "name a model"),
        ("--protocol three-step", "choose from detect-llama, gptlens, grounded"),
        ("--protocol gptlens --set auditor=2", "it has: auditors"),
        ("--protocol gptlens --set auditors=two", "takes a whole number"),
        ("--protocol random --shard 4/3", "write I/N"),
        ("--protocol random --runs 0", "--runs"),
        ("--prose-of nobody", "there is no system `nobody`"),
        ("--model m@http://localhost:1 m@http://localhost:2", "NAME@URL,URL"),
    ];
    for (flags, expected) in cases {
        let ran = home.run(&format!("run data {flags}"));
        assert!(ran.code == Some(2) && ran.err.contains(expected), "{flags}: {ran:?}");
    }
}

#[test]
fn a_key_goes_only_to_its_endpoint_and_is_kept_nowhere() {
    const KEY: &str = "sk-very-secret-0123456789";
    let elsewhere = Server::start(two_step);
    let target = format!("{}/chat/completions", elsewhere.url());
    let keyed = Server::start(move |asked| match asked.prompt().contains("Bank0") {
        true => Reply::error(401, &format!("wrong key {KEY}")),
        false => Reply::error(307, "moved").header("Location", &target),
    });
    let (home, plain) = (dataset(2), Server::start(two_step));
    home.write(
        ".home/config/settings.toml",
        format!("[endpoints.keyed]\nurls = ['{}']\nkey_env = 'MY_KEY'", keyed.url()),
    );
    let line = format!("run data --runs 1 --session s.db --model keyed {}", plain.model("plain"));
    let variables = [
        ("MY_KEY", KEY),
        ("OPENAI_API_KEY", KEY),
        ("HTTP_PROXY", &elsewhere.url()),
        ("NO_PROXY", ""),
        ("no_proxy", ""),
    ];
    let ran = crate::support::Ran::of(home.command(&line).envs(variables));

    assert_eq!(keyed.asked()[0].authorization, Some(format!("Bearer {KEY}")));
    assert!(
        plain.asked().len() == 4 && plain.asked().iter().all(|asked| asked.authorization.is_none())
    );
    assert!(elsewhere.asked().is_empty(), "neither a redirect nor a proxy is followed");
    let stored = Value::from(exported(&home, "data --session s.db")).to_string();
    for text in [ran.err, stored, home.read(".home/cache/solscope.log")] {
        assert!(text.contains("wrong key …") && !text.contains(KEY), "{text}");
    }
    assert!(home.run(&line).err.contains("MY_KEY is not set"));
}

#[test]
fn one_name_on_other_servers_is_another_system_and_a_fleet_is_one() {
    let home = dataset(4);
    let refusing = Server::start(|_| Reply::error(404, "no such model"));
    let servers = [(); 4].map(|()| Server::start(two_step));
    let [a, b, c, d] = servers.each_ref().map(Server::url);
    let systems = |flags: &str| {
        home.run(&format!("run data --runs 1 {flags}"));
        let hashes = attempts(&home).into_iter().map(|attempt| attempt["prompt_hash"].to_string());
        std::collections::BTreeSet::from_iter(hashes).len()
    };
    for (flags, expected) in [
        (format!("--limit 1 --model m@{}", refusing.url()), 1),
        (format!("--limit 1 --model m@{a}"), 1),
        (format!("--limit 2 --model m@{b},{a}"), 1),
        (format!("--limit 3 --model m@{b}"), 1),
        (format!("--shard 0/1 --model m@{d}"), 1),
        (format!("--limit 1 --model m@{c}"), 2),
        (format!("--limit 2 --model m@{c}/"), 2),
        (format!("--model m@{a}"), 2),
    ] {
        assert_eq!(systems(&flags), expected, "{flags}");
    }
    assert_eq!(attempts(&home).len(), 4 + 2);

    let moved = Server::start(two_step);
    home.write(".home/config/settings.toml", format!("[endpoints.m]\nurls = ['{}']", moved.url()));
    assert_eq!((systems("--model m"), moved.asked().len()), (2, 0));
}

#[test]
fn a_shard_with_no_contract_still_prints_json() {
    assert_eq!(dataset(1).json("run data -p random --shard 2/2"), json!({"systems": []}));
}
