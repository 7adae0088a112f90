//! How verdicts become figures, against a dataset's own labels.

use serde_json::json;
use solscope::domain::{Act, Ending, Training};

use super::{Lab, RE, SHELF, UN, counts, critique, ending, near};
use crate::support::Home;

#[test]
fn rates_are_computed_per_run_and_then_averaged() {
    let eager = Lab::with_systems().row("eager", "raw", "");
    assert_eq!((&eager["runs"], &eager["answered"]), (&json!(2), &json!(6)));
    let unchecked = &eager["classes"][UN];
    assert_eq!(counts(unchecked), [0.5, 0.5, 0.5, 1.5]);
    // 1/2 in the first run and 0/0 in the second. Pooling the runs would give 1/2.
    assert_eq!(unchecked["precision"], 0.25);
    near(unchecked["f1"].as_f64(), 1.0 / 3.0, 1e-12);
    near(unchecked["f1_std"].as_f64(), (2.0_f64).sqrt() / 3.0, 1e-12);
    assert_eq!((&unchecked["fpr"], &unchecked["youden_j"]), (&json!(0.25), &json!(0.25)));
    near(eager["macro"]["f1"].as_f64(), 0.5, 1e-12);
    near(eager["micro"]["f1"].as_f64(), (2.0 / 3.0 + 0.5) / 2.0, 1e-12);
    assert_eq!(counts(&eager["binary"]), [1.5, 1.0, 0.5, 0.0]);
}

#[test]
fn a_pair_that_nobody_assessed_is_not_counted() {
    let mut lab = Lab::dataset();
    lab.record("a", 1, "Bank", &[(RE, 8)], |a| a.verdicts.extend([("arithmetic".into(), true)]));
    let a = lab.row("a", "raw", "--classes reentrancy,arithmetic");
    assert_eq!(counts(&a["classes"]["arithmetic"]), [0.0; 4]);
    assert_eq!((&a["macro"]["f1"], &a["micro"]["precision"]), (&json!(1.0), &json!(1.0)));
}

#[test]
fn an_attempt_without_an_answer_is_counted_and_never_clean() {
    use Ending::*;
    let mut lab = Lab::dataset();
    for (run, how) in (1..).zip([Failed, Looped, Truncated, TooLong, Unreadable, Cancelled]) {
        lab.record("a", run, "Bank", &[], ending(how));
    }
    lab.say("a", 7, "Bank", &[(RE, 8)]);
    let a = lab.row("a", "raw", "");
    assert_eq!((&a["answered"], &a["unanswered"]), (&json!(1), &json!(6)));
    assert_eq!((&a["endings"]["too_long"], &a["classes"][RE]["recall"]), (&json!(1), &json!(1.0)));
    assert!(lab.score("").contains("6 attempts of 7 unanswered (1 failed, 1 looped, 1 truncated,"));

    let a = lab.row("a", "raw", "--unanswered negative");
    assert_eq!(a["unanswered"], 6);
    near(a["classes"][RE]["recall"].as_f64(), 1.0 / 7.0, 1e-12);
}

#[test]
fn a_class_without_a_verdict_is_left_out_or_negative() {
    let mut lab = Lab::dataset();
    lab.record("a", 1, "Bank", &[], |attempt| _ = attempt.verdicts.remove(RE));
    let classes = format!("--classes {RE},{UN}");
    let a = lab.row("a", "raw", &classes);
    assert_eq!(
        (counts(&a["micro"]), &a["pairs_without_verdict"]),
        ([0.0, 0.0, 0.0, 1.0], &json!(1))
    );
    let a = lab.row("a", "raw", &format!("{classes} --unanswered negative"));
    assert_eq!(counts(&a["micro"]), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn smartbugs_has_one_contract_for_two_folders_and_other_is_negative() {
    let home = Home::new();
    let files =
        [(RE, "twice"), ("arithmetic", "twice"), ("other", "odd")].map(|(category, name)| {
            let path = format!("dataset/{category}/{name}.sol");
            home.write(&format!("set/{path}"), SHELF.replace("Shelf", name));
            let labels = json!([{"lines": [5], "category": category}]);
            json!({"name": format!("{name}.sol"), "path": path, "vulnerabilities": labels})
        });
    home.write("set/vulnerabilities.json", json!(files).to_string());
    let answers = ["reentrancy/twice.sol", "other/odd.sol"].map(|contract| {
        let verdicts = json!({"reentrancy": 1, "arithmetic": 0});
        json!({"model": "m", "run": 1, "contract": contract, "verdicts": verdicts}).to_string()
    });
    home.write("m.jsonl", answers.join("\n"));
    home.ok("import m.jsonl --dataset set");
    let m = &home.json("score set")["systems"][0];
    assert_eq!(counts(&m["classes"][RE]), [1.0, 1.0, 0.0, 0.0]);
    assert_eq!(counts(&m["classes"]["arithmetic"]), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn the_grounded_view_only_takes_claims_away() {
    let lab = Lab::with_systems();
    assert_eq!(counts(&lab.row("eager", "raw", "")["micro"]), [1.5, 1.5, 0.5, 2.5]);
    assert_eq!(counts(&lab.row("eager", "grounded", "")["micro"]), [1.5, 0.0, 0.5, 4.0]);
    // The rules support what `shy` missed, and that is no credit to it.
    assert_eq!(counts(&lab.row("shy", "grounded", "")["micro"]), [1.0, 0.0, 1.0, 2.0]);
    assert_eq!(counts(&lab.row("rules", "rules", "")["micro"]), [2.0, 0.0, 0.0, 4.0]);
}

#[test]
fn the_rules_are_scored_on_the_contracts_that_the_systems_saw() {
    let mut lab = Lab::dataset();
    assert_eq!(lab.row("rules", "rules", "")["contracts"], 3);
    lab.say("a", 1, "Bank", &[]);
    assert_eq!(lab.row("rules", "rules", "")["contracts"], 1);
}

#[test]
fn a_vote_needs_more_than_half_and_gives_each_model_one_voice() {
    let lab = Lab::with_systems();
    let runs = lab.row("vote(eager)", "raw", "--vote runs");
    assert_eq!((counts(&runs["micro"]), &runs["runs"]), ([1.0, 1.0, 1.0, 3.0], &json!(1)));
    // On Shelf `shy` looped, so `eager` against `lens` is a tie.
    let models = lab.row("vote(eager, lens, shy)", "raw", "--vote models");
    assert_eq!(counts(&models["micro"]), [2.0, 0.0, 0.0, 4.0]);
    assert_eq!(models["unanswered"], 1);
}

#[test]
fn the_sweep_brings_back_what_the_protocol_dropped() {
    let sweep = Lab::with_systems().json("--table sweep --system lens")["sweep"].clone();
    let at = |threshold: &str| {
        let row =
            sweep.as_array().unwrap().iter().find(|row| row["threshold"] == threshold).unwrap();
        ["reentrancy", "unchecked_calls"].map(|class| (row[class].as_f64().unwrap() * 100.0) as u32)
    };
    assert_eq!(at("c ≥ 1"), [66, 100]);
    assert_eq!(at("c > 1"), [100, 100]);
    assert_eq!(at("c > 5"), [100, 100]);
    assert_eq!(at("c, f > 5"), [100, 0]);
    assert_eq!(at("c > 8"), [0, 0]);
}

#[test]
fn a_later_critic_gives_a_sweep_and_leaves_the_verdicts() {
    let mut lab = Lab::dataset();
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    lab.say("a", 1, "Bank", &[(RE, 8)]);
    assert!(lab.score("--table sweep").contains("No critic has scored"));
    let subject = lab.workbench.rows(&"Shelf.sol".into()).unwrap()[0].subject.clone();
    lab.workbench.append(vec![Act::Critique(subject, critique(0.0, 0.0))]).unwrap();
    let json = lab.json("--table sweep");
    near(json["systems"][0]["classes"][RE]["f1"].as_f64(), 2.0 / 3.0, 1e-12);
    assert_eq!(
        (&json["sweep"][1]["threshold"], &json["sweep"][1][RE]),
        (&json!("c ≥ 1"), &json!(1.0))
    );
}

#[test]
fn a_score_on_training_contracts_is_marked() {
    let mut lab = Lab::with_systems();
    let contracts = vec![lab.workbench.corpus.get("Bank.sol").unwrap().content.clone()];
    lab.workbench.append(vec![Act::Training(Training { model: "shy".into(), contracts })]).unwrap();
    assert_eq!(lab.row("shy", "raw", "")["trained_on"], 1);
    assert_eq!(lab.row("eager", "raw", "")["trained_on"], 0);
    let text = lab.score("--table summary");
    assert!(
        text.contains("shy †") && text.contains("1 contract of 2 in the model's training"),
        "{text}"
    );
}

#[test]
fn an_attempt_outlives_a_comment_and_not_an_edit() {
    let lab = Lab::with_systems();
    lab.home.write("set/contracts/Shelf.sol", format!("// A shelf.\n\n{SHELF}"));
    let eager = lab.row("eager", "raw", "");
    assert_eq!((&eager["outdated"], &eager["contracts"]), (&json!(0), &json!(3)));

    lab.home.write("set/contracts/Shelf.sol", SHELF.replace("= item", "= item / 2"));
    let eager = lab.row("eager", "raw", "");
    assert_eq!((&eager["outdated"], counts(&eager["micro"])), (&json!(2), [1.5, 0.0, 0.5, 2.0]));
    assert!(lab.score("").contains("eager: 2 attempts on code that has changed since, left out"));
}
