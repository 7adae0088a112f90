//! A model with random weights, whose answers only a grammar can make readable.

use super::*;
use crate::support::models::tiny;

#[test]
fn every_structured_answer_ends_and_parses() {
    let home = dataset(1);
    for protocol in [
        "zero-shot-critic --set most=2",
        "gptlens --set top=2",
        "grounded --set open=1 --set explain=0",
    ] {
        home.ok(&format!(
            "run data --runs 2 --protocol {protocol} --model '{}'",
            tiny("gemma3").display()
        ));
    }
    for attempt in attempts(&home) {
        assert_eq!(
            attempt["status"], "answered",
            "{}: {}",
            attempt["protocol"], attempt["problem"]
        );
        assert_eq!(attempt["steps"][0]["model_hash"].as_str().unwrap().len(), 64);
    }
}

#[test]
fn other_weights_under_the_same_name_are_another_system() {
    let home = dataset(1);
    for architecture in ["gemma3", "mamba2", "gemma3"] {
        home.write("mine.gguf", std::fs::read(tiny(architecture)).unwrap());
        home.ok("run data --protocol detect-llama --max-tokens 2 --model mine.gguf");
    }
    assert_eq!(attempts(&home).len(), 2);
}
