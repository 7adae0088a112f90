use serde_json::Value;

use super::{open, taxonomy};
use crate::support::{Home, repository, terminal::Terminal};

#[test]
fn the_examples_cover_every_class_and_give_no_answer_away() {
    let corpus = open(repository("sessions/demo"));
    let labels = corpus.labels.as_ref().unwrap();
    assert!(corpus.problems.is_empty() && labels.len() == corpus.contracts().len());
    for class in taxonomy("dasp").ids() {
        assert!(labels.values().any(|of| of[class]), "no example has {class}");
    }
    for contract in corpus.contracts() {
        let all = format!("{} {}", contract.path, contract.text).to_lowercase();
        let clues = ["reentr", "safe", "vuln", "bug", "overflow", "random", "attack", "guard"];
        assert!(!clues.iter().any(|clue| all.contains(clue)), "{}", contract.path);
    }
}

#[test]
fn the_attempts_are_a_real_models_on_these_very_contracts() {
    let corpus = open(repository("sessions/demo"));
    let recorded = std::fs::read_to_string(repository("sessions/demo/attempts.jsonl")).unwrap();
    assert!(!recorded.is_empty());
    for attempt in recorded.lines().map(|line| line.parse::<Value>().unwrap()) {
        let contract = corpus.get(attempt["contract"].as_str().unwrap()).unwrap();
        assert_eq!(attempt["content"], contract.content.as_str(), "run scripts/record-demo");
        let step = &attempt["steps"][0];
        assert!(step["timings"]["total_ms"].as_u64() > Some(0) && !step["prompt"].is_null());
    }
}

#[test]
fn a_copy_can_be_scored_and_never_overwrites_a_folder() {
    let home = Home::new();
    home.ok("demo -o talk");
    assert!(home.json("score talk")["systems"][0]["answered"].as_u64() > Some(0));
    let again = home.run("demo -o talk");
    assert!(again.code == Some(1) && again.err.contains("talk is not empty"), "{}", again.err);
}

#[test]
fn the_demo_says_that_it_replays_and_is_fresh_each_time() {
    let home = Home::new();
    for copy in ["demo", "demo-2"] {
        let mut terminal = Terminal::sized(&home, "demo", 150, 40);
        terminal.wait_for("replay").wait_for(" 0/").wait_for("Billboard.sol");
        terminal.wait_for("/grounded · run 1");
        terminal.press("y").wait_until("one is judged", |text| {
            text.lines().any(|line| line.contains(" 1/") && line.contains("judged"))
        });
        terminal.quit();
        let kept = home.run(&format!("export .home/data/demos/{copy} -o report.md"));
        assert!(kept.err.contains("1 confirmed finding;"), "{}", kept.err);
    }
}
