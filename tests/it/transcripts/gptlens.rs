//! `solscope import`, of GPTLens's logs.

use serde_json::{Value, json};

use super::{TILL, exported};
use crate::support::Home;

const AUDITOR: &str = "logs/auditor_big_0.7_top3_1";

fn logged(function: &str, title: &str, code: &str, scores: Option<[u8; 3]>) -> Value {
    let mut finding = json!({
        "function_name": function, "vulnerability": title, "code": code, "reason": "why",
        "file_name": "1-2.sol", "label": "Bad Randomness", "description": "the answer",
    });
    if let Some([correctness, severity, profitability]) = scores {
        finding["criticism"] = json!("fair");
        finding["correctness"] = json!(correctness);
        finding["severity"] = json!(severity.to_string());
        finding["profitability"] = json!(profitability);
    }
    finding
}

/// The log is about two variants of one contract.
fn logs() -> Home {
    let home = Home::new();
    home.write("code/1-2-a.sol", "contract A { function add(uint more) public {} }\n");
    home.write("code/1-2-b.sol", TILL);
    let log = |scores: [Option<[u8; 3]>; 3]| {
        json!([
            logged("add", "Batch Overflow", "owed[msg.sender] += more;", scores[0]),
            logged("pay", "Re-entrancy attack", "owed[msg.sender] = 0;", scores[1]),
            logged("pay", "Odd payout logic", "", scores[2]),
        ])
        .to_string()
    };
    home.write(&format!("{AUDITOR}/CVE-1-2.json"), log([None; 3]));
    for folder in ["critic_small_0_1_few", "critic_small_0_1_few/ranker_default"] {
        let scores = [[4, 5, 2], [9, 8, 7], [5, 5, 5]].map(Some);
        home.write(&format!("{AUDITOR}/{folder}/CVE-1-2.json"), log(scores));
    }
    home
}

#[test]
fn findings_are_ranked_placed_and_kept_below_the_threshold() {
    let home = logs();
    home.ok("import logs --dataset code");
    let [attempt] = &exported(&home, "code")[..] else { panic!("one attempt") };
    assert_eq!((&attempt["contract"], &attempt["model"]), (&json!("1-2-b.sol"), &json!("big")));
    let findings = attempt["findings"].as_array().unwrap().iter();
    let findings = findings
        .map(|f| json!([f["class"], f["rank"], f["place"]["lines"], f["critiques"][0]["critic"]]));
    assert_eq!(
        json!(Vec::from_iter(findings)),
        json!([
            ["reentrancy", 8.25, [[8, 8]], "small"],
            [null, 5.0, [[6, 9]], "small"],
            ["arithmetic", 3.75, [[12, 12]], "small"]
        ])
    );
    let verdicts =
        ["reentrancy", "arithmetic", "bad_randomness"].map(|id| &attempt["verdicts"][id]);
    assert_eq!(json!(verdicts), json!([1, 0, 0]));
    assert!(!attempt.to_string().contains("the answer"));

    let ranker = format!("import {AUDITOR}/critic_small_0_1_few/ranker_default --dataset code");
    assert_eq!(home.json(&ranker)["systems"][0]["new"], 0);
}

#[test]
fn an_auditor_alone_claims_all_that_it_names() {
    let home = logs();
    home.ok(&format!("import {AUDITOR}/CVE-1-2.json --dataset code"));
    assert_eq!(exported(&home, "code")[0]["verdicts"]["arithmetic"], 1);
}

#[test]
fn a_broken_log_is_named() {
    let home = logs();
    let log = json!([logged("pay", "Reentrancy", "", Some([90, 1, 1]))]);
    home.write(&format!("{AUDITOR}/critic_small_0_1_few/CVE-1-2.json"), log.to_string());
    let ran = home.run("import logs --dataset code");
    assert!(ran.code == Some(1) && ran.err.contains("CVE-1-2.json: 90 is not a score"), "{ran:?}");
}
