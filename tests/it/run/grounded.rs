//! The `grounded` protocol.

use serde_json::{Value, json};

use super::*;
use crate::support::server::{Asked, Reply, Server};

fn asks_of_reentrancy(asked: &Asked) -> bool {
    asked.prompt().lines().last().unwrap().contains("Reentrancy in")
}

fn auditor(asked: &Asked) -> Reply {
    match asked {
        _ if asked.is_choice() => Reply::choice(if asks_of_reentrancy(asked) { 0.9 } else { 0.2 }),
        _ if asked.schema().is_some() => {
            Reply::json(json!({"findings": [{"title": "Overwritten deposit",
            "function": "deposit", "code": "savings[msg.sender] = msg.value;", "reason": "It forgets.", "severity": "high"}]}))
        }
        _ => Reply::text("The caller withdraws again."),
    }
}

fn run(home: &Home, server: &Server) -> (String, Value) {
    let out = home.ok(&format!("run data --model {}", server.model("m")));
    (out, attempts(home).remove(0))
}

#[test]
fn it_ranks_sites_explains_survivors_and_looks_for_more() {
    let server = Server::start(auditor);
    let (out, attempt) = run(&project(), &server);
    assert_eq!((&attempt["protocol"], flagged(&attempt)), (&json!("grounded"), vec!["reentrancy"]));
    let [best, open, rest @ ..] = &attempt["findings"].as_array().unwrap()[..] else {
        panic!("{attempt}")
    };
    assert_eq!(
        (&best["rank"], &best["reason"]),
        (&json!(9.0), &json!("The caller withdraws again."))
    );
    assert_eq!((&open["severity"], &open["place"]["lines"]), (&json!("high"), &json!([[10, 10]])));
    assert!(rest.iter().all(|finding| finding["rank"] == 2.0));
    assert_eq!(
        server.asked().iter().filter(|asked| asked.prompt().contains("Suspected:")).count(),
        1
    );
    assert!(out.contains("Bank.withdraw") && out.contains("Overwritten deposit"), "{out}");
}

#[test]
fn every_prompt_starts_with_the_contract_and_a_question_adds_few_words() {
    let server = Server::start(auditor);
    run(&project(), &server);
    for asked in server.asked() {
        let prompt = asked.prompt();
        let (shared, own) = prompt.split_once("\n---\n").unwrap();
        assert!(server.asked()[0].prompt().starts_with(shared) && shared.contains(CALL));
        assert!(!asked.is_choice() || own.len() < 100, "{own}");
    }
}

#[test]
fn with_no_probabilities_the_answers_alone_decide() {
    let server = Server::start(|asked| match asked.is_choice() {
        true => Reply::ending(
            if asks_of_reentrancy(asked) { "**Yes**, since the" } else { "no." },
            "length",
        ),
        false => auditor(asked),
    });
    let (_, attempt) = run(&project(), &server);
    assert_eq!(
        (flagged(&attempt), &attempt["findings"][0]["rank"]),
        (vec!["reentrancy"], &json!(10.0))
    );
}

#[test]
fn an_answer_that_is_neither_yes_nor_no_is_not_a_no() {
    let (_, attempt) = run(&project(), &Server::start(|_| Reply::text("Not sure 0.5")));
    assert_eq!((&attempt["status"], &attempt["verdicts"]), (&json!("unreadable"), &json!({})));
}

#[test]
fn a_contract_beyond_the_context_is_read_function_by_function() {
    let server = Server::start(|asked| match asked.prompt() {
        both if both.contains("function deposit") && both.contains("function withdraw") => {
            Reply::error(400, "the request exceeds the available context size")
        }
        _ => auditor(asked),
    });
    let (_, attempt) = run(&project(), &server);
    assert_eq!((&attempt["status"], flagged(&attempt)), (&json!("answered"), vec!["reentrancy"]));
    let slice =
        server.asked().into_iter().rfind(|asked| asked.is_choice() && asks_of_reentrancy(asked));
    let slice = slice.unwrap().prompt();
    assert!(
        slice.contains(CALL)
            && slice.contains("uint) savings;")
            && !slice.contains("function deposit"),
        "{slice}"
    );
    let steps =
        attempt["steps"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(steps),
        ["sites", "open Bank.deposit L9", "open Bank.withdraw L12", "explanation"]
    );
}

#[test]
fn where_no_rule_reads_the_language_each_class_is_asked_about() {
    let (home, server) = (Home::new(), Server::start(auditor));
    home.write("data/Bank.vy", "@external\ndef withdraw():\n    send(msg.sender, self.balance)\n");
    let (_, attempt) = run(&home, &server);
    assert_eq!(server.asked().iter().filter(|asked| asked.is_choice()).count(), 9);
    assert_eq!(flagged(&attempt), ["reentrancy"]);
}

#[test]
fn fail_on_counts_what_the_model_upholds() {
    let home = project();
    let doubter =
        Server::start(|asked| if asked.is_choice() { Reply::choice(0.1) } else { auditor(asked) });
    let exit = |server: &Server, name: &str, level: &str| {
        home.run(&format!("run data --fail-on {level} --model {}", server.model(name))).code
    };
    assert_eq!(exit(&doubter, "doubter", "supported"), Some(0));
    assert_eq!(exit(&doubter, "doubter", "possible"), Some(1));
    assert_eq!(exit(&Server::start(auditor), "auditor", "supported"), Some(1));
    assert_eq!(exit(&Server::start(|_| Reply::text("Hm.")), "silent", "supported"), Some(1));
}

#[test]
fn an_edit_to_what_was_sent_of_another_file_is_asked_about_again() {
    let (home, server) = (Home::new(), Server::start(auditor));
    home.write("data/Child.sol", "import './Base.sol';\ncontract Child is Base {}");
    home.write("data/foundry.toml", "");
    let asks = |base: &str, protocol: &str| {
        home.write("data/Base.sol", base);
        let before = server.asked().len();
        home.ok(&format!("run data/Child.sol -p {protocol} --model {}", server.model("m")));
        server.asked().len() > before
    };
    let (base, edited) = ("contract Base {}\n", "contract Base { uint fee; }\n");
    assert!(asks(base, "grounded") && asks(base, "detect-llama"));
    assert!(!asks(&format!("{base}contract Unsent {{}}"), "grounded"));
    assert!(asks(edited, "grounded") && !asks(edited, "grounded"));
    assert!(!asks(edited, "detect-llama"), "it sends no parent");
}

/// An upgrade that changes this makes every user's run start over as a new system.
#[test]
fn the_system_depends_on_the_prompts_and_not_on_the_release() {
    let (_, attempt) = run(&project(), &Server::start(auditor));
    assert_eq!(attempt["prompt_hash"], "74a79c227a9663fb3bfa9f0ec4a4e883");
}
