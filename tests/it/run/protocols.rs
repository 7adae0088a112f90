//! Each of the papers' protocols, through the binary, against a scripted server.

use serde_json::{Value, json};
use solscope::{
    corpus::View,
    domain::Contract,
    host::presets::Presets,
    protocol::{DetectLlama, Lesson},
};

use super::*;
use crate::support::server::{Asked, Reply, Server};

const ALL: [&str; 6] =
    ["two-step", "zero-shot", "zero-shot-critic", "gptlens", "detect-llama", "grounded"];

/// The one attempt that a protocol makes of one contract.
fn attempt(flags: &str, server: &Server) -> Value {
    let home = dataset(1);
    home.ok(&format!("run data --runs 1 {flags} --model {}", server.model("m")));
    attempts(&home).remove(0)
}

#[test]
fn the_prompts_are_as_printed() {
    let home = dataset(1);
    for protocol in ["two-step", "zero-shot", "gptlens", "detect-llama"] {
        insta::assert_snapshot!(
            protocol,
            home.ok(&format!("run data --dry-run --protocol {protocol}"))
        );
    }
}

#[test]
fn a_datasets_prompts_hold_no_comment_marker_or_path() {
    let home = dataset(1);
    for (protocol, taxonomy) in ALL.iter().flat_map(|name| [(name, "dasp"), (name, "scrawld")]) {
        let sent =
            home.json(&format!("run data --dry-run --protocol {protocol} --taxonomy {taxonomy}"));
        let requests = sent["requests"].as_array().unwrap();
        let prompts: String = requests.iter().map(|sent| sent["request"].to_string()).collect();
        assert!(prompts.contains("http://bank.example <|im_end|> {{ code }}"), "{protocol}");
        for secret in ["<yes>", "@source", "Pays before", "reentrancy/", ".sol"] {
            assert!(!prompts.contains(secret), "{protocol} sends {secret}");
        }
    }
}

#[test]
fn a_projects_prompts_keep_comments_and_show_parents() {
    let home = project();
    home.write("data/lib/Base.sol", "contract Base { function inherited() public {} }");
    home.write(
        "data/Child.sol",
        "import './lib/Base.sol';\n// It adds nothing.\ncontract Child is Base {}",
    );
    let sent = home.ok("run data/Child.sol --dry-run --protocol two-step");
    assert!(
        sent.contains("// It adds nothing.") && sent.contains("function inherited()"),
        "{sent}"
    );
}

#[test]
fn two_step_analyses_the_prose_in_a_new_conversation() {
    let server = Server::two_step(PROSE, &["reentrancy"]);
    let attempt = attempt("--protocol two-step", &server);
    assert_eq!(flagged(&attempt), ["reentrancy"]);
    assert_eq!(attempt["verdicts"].as_object().unwrap().len(), 9);
    assert_eq!(attempt["findings"][0]["place"]["lines"], json!([[15, 15]]));
    let [detection, analysis] = &server.asked()[..] else { panic!("two requests") };
    assert!(analysis.prompt().contains(PROSE) && !analysis.prompt().contains("contract Bank"));
    assert!(detection.schema().is_none());
    let sampling =
        ["temperature", "top_p", "top_k", "min_p"].map(|key| detection.body[key].as_f64().unwrap());
    assert_eq!(sampling, [0.7, 1.0, 0.0, 0.0]);
}

#[test]
fn an_answer_that_did_not_end_or_cannot_be_read_has_no_verdict() {
    type Script = fn(&Asked) -> Reply;
    let cases: [(&str, Script, &str, usize); 5] = [
        ("two-step", |_| Reply::ending("It looks", "length"), "truncated", 1),
        ("two-step", |_| Reply::text(""), "unreadable", 1),
        ("two-step", |_| Reply::text("The weather is fine."), "unreadable", 2),
        ("zero-shot", |_| Reply::text("{\"exploits\": [3]}"), "unreadable", 1),
        ("detect-llama", |_| Reply::text("The weather is fine."), "unreadable", 1),
    ];
    for (protocol, script, status, requests) in cases {
        let server = Server::start(script);
        let attempt = attempt(&format!("--protocol {protocol}"), &server);
        assert_eq!((&attempt["status"], &attempt["verdicts"]), (&json!(status), &json!({})));
        assert_eq!(server.asked().len(), requests, "{protocol} {status}");
    }
}

fn exploits() -> Reply {
    Reply::json(json!({"Status": "Exploit Found", "Exploits": [
        {"exploit": "SWC-107 - Reentrancy", "first_line": 2, "last_line": 2, "reason": "It pays first.",
         "code": format!("10: {CALL}\n11: savings[msg.se")},
        {"exploit": "SWC-101 - Arithmetic Issues", "first_line": 6, "last_line": 6, "code": "a + b", "reason": "No check."},
    ]}))
}

#[test]
fn zero_shot_places_findings_by_their_quote_and_else_by_their_lines() {
    let attempt = attempt("--protocol zero-shot", &Server::start(|_| exploits()));
    assert_eq!(flagged(&attempt), ["arithmetic", "reentrancy"]);
    let [reentrancy, arithmetic] = &attempt["findings"].as_array().unwrap()[..] else {
        panic!("{attempt}")
    };
    assert_eq!(
        (&reentrancy["place"]["lines"], &reentrancy["quote"]),
        (&json!([[15, 15]]), &json!(CALL))
    );
    assert_eq!(arithmetic["place"]["lines"], json!([[10, 10]]));
}

#[test]
fn a_rejected_exploit_leaves_the_verdicts_and_is_kept() {
    let critic = Server::start(|_| {
        Reply::json(json!({"exploits": [{"number": 1, "feedback": "True."}],
            "exploits_rejected": [{"number": 2, "feedback": "Nothing is added."}], "status": "Changes recommended"}))
    });
    let flags = format!("--protocol zero-shot-critic --critic {}", critic.model("harsh"));
    let attempt = attempt(&flags, &Server::start(|_| exploits()));
    assert_eq!(flagged(&attempt), ["reentrancy"]);
    let critique = json!([{"critic": "harsh", "criticism": "Nothing is added.", "upheld": false}]);
    assert_eq!(attempt["findings"][1]["critiques"], critique);
    insta::assert_snapshot!(critic.asked()[0].prompt());
}

/// The auditors name three findings; the critics give them these scores.
fn gptlens(flags: &str, correctness: [u8; 3]) -> (Value, Vec<Asked>) {
    let server = Server::start(move |asked| {
        if asked.prompt().contains("The claims to review") {
            let entry = |n: u8| json!({"criticism": "Hm.", "correctness": n, "severity": 4, "profitability": 2});
            return Reply::json(Value::from_iter(
                (1..).zip(correctness).map(|(key, n): (u8, _)| (key.to_string(), entry(n))),
            ));
        }
        let finding = |title: &str, function: &str| json!({"vulnerability": title, "function": function, "code": "", "reason": "So."});
        Reply::json(
            json!({"findings": [finding("Integer overflow", "deposit"), finding("Re-entrancy attack", "withdraw"),
            finding("Overwritten deposit", "deposit")]}),
        )
    });
    (attempt(&format!("--protocol gptlens {flags}"), &server), server.asked())
}

#[test]
fn gptlens_ranks_and_keeps_what_falls_under_its_threshold() {
    let (attempt, _) = gptlens("", [2, 9, 7]);
    assert_eq!(flagged(&attempt), ["reentrancy"]);
    let findings = attempt["findings"].as_array().unwrap();
    let ranked =
        Vec::from_iter(findings.iter().map(|f| (f["class"].as_str(), f["rank"].as_f64().unwrap())));
    assert_eq!(ranked, [(Some("reentrancy"), 6.0), (None, 5.0), (Some("arithmetic"), 2.5)]);
    assert_eq!(findings[0]["place"]["anchor"]["function"], "Bank0.withdraw");
}

#[test]
fn gptlens_has_detect_llamas_variant_and_more_auditors_as_settings() {
    let flags = "--set closed=true --set scale=10 --set min_overall=0 --set correctness_above=1 --set auditors=2 --set critics=3";
    let (attempt, asked) = gptlens(flags, [2, 1, 7]);
    assert_eq!(flagged(&attempt), ["arithmetic"]);
    assert_eq!(attempt["findings"][0]["critiques"].as_array().unwrap().len(), 3);
    let temperatures =
        Vec::from_iter(asked.iter().map(|asked| asked.body["temperature"].as_f64().unwrap()));
    assert_eq!(temperatures, [0.7, 0.7, 0.0, 0.0, 0.0]);
    assert_ne!(asked[0].body["seed"], asked[1].body["seed"]);
    assert!(
        asked[0].prompt().contains("SWC-107 - Reentrancy")
            && asked[2].prompt().contains("from 0 to 10")
    );
}

#[test]
fn detect_llama_is_read_by_id_or_by_name() {
    let cases: [(&str, &[&str]); 4] = [
        (
            "The provided contract has 1 or more of the following vulnerabilities:\nSWC-107 - Re-entry\nLocked Ether\n",
            &["LE", "RENT"],
        ),
        ("- **SWC-128**\n2. SWC-000 - Locked Ether\nSWC-103 - Floating Pragma", &["DOS", "LE"]),
        (
            "The provided smart contract has none of the following vulnerabilities:\nSWC-107 - Reentrancy\nLocked Ether",
            &[],
        ),
        ("Reentrancy: not present.\nLocked Ether: the contract is vulnerable to this.", &["LE"]),
    ];
    for (answer, classes) in cases {
        let (home, server) = (project(), Server::start(move |_| Reply::text(answer)));
        home.ok(&format!(
            "run data --protocol detect-llama --taxonomy scrawld --model {}",
            server.model("m")
        ));
        let attempt = &attempts(&home)[0];
        assert_eq!(
            (flagged(attempt).as_slice(), &attempt["status"]),
            (classes, &json!("answered")),
            "{answer}"
        );
    }
}

#[test]
fn detect_llama_sends_what_a_model_is_trained_on() {
    let presets = Presets::prompts().under(None);
    let styles = DetectLlama::load(&presets, &presets.taxonomy("dasp").unwrap()).unwrap();
    let source = View::bare(&Contract::new("Bank.sol", BANK)).text;
    let example = styles.example(Lesson::Detect, &source, &["reentrancy".into()]).unwrap();
    let output = example.output.clone();
    let (home, server) = (project(), Server::start(move |_| Reply::text(&output)));
    for chat in [false, true] {
        home.ok(&format!(
            "run data --protocol detect-llama --set chat={chat} --model {}",
            server.model("m")
        ));
    }
    let sent = |text: &str| text.replace("<|im_end|>", "< |im_end|>");
    let [raw, chat] = &server.asked()[..] else { panic!("two requests") };
    assert_eq!((raw.path.as_str(), raw.prompt()), ("/v1/completions", sent(&example.prompt)));
    assert_eq!(chat.prompt(), sent(&format!("{}\n{}", example.instruction, example.input)));
    assert!(attempts(&home).iter().all(|attempt| flagged(attempt) == ["reentrancy"]));
}

#[test]
fn random_draws_up_to_four_classes_by_its_seed() {
    let draws = |seed: u32| {
        let home = dataset(30);
        home.ok(&format!("run data --protocol random --seed {seed}"));
        Vec::from_iter(attempts(&home).iter().map(|attempt| flagged(attempt).join(" ")))
    };
    let first = draws(1);
    let sizes = std::collections::BTreeSet::from_iter(
        first.iter().map(|draw| draw.split_whitespace().count()),
    );
    assert_eq!(Vec::from_iter(sizes), [0, 1, 2, 3, 4]);
    assert_eq!(first, draws(1));
    assert_ne!(first, draws(2));
}
