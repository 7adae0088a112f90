//! The queues, and the tables that follow from them.

use serde_json::{Value, json};
use solscope::{
    domain::Ruling::{Confirmed, Rejected, Unsure},
    workbench::validation::Queue,
};

use super::{board, judge, keys, open, read_all, study};
use crate::support::{Home, server::Server};

const RIGHT: &[&str] = &["reentrancy"];

/// Of six answers: one omits and hallucinates, one hallucinates, one is unreadable.
fn flawed() -> Home {
    study(6, |n| match n {
        0 => &["arithmetic"],
        1 => &["reentrancy", "arithmetic"],
        2 => &[],
        _ => RIGHT,
    })
}

/// Some columns of the row in which `name` stands.
fn row(tables: &Value, table: &str, name: &str, columns: &[&str]) -> Value {
    let named = |row: &&Value| row.as_object().unwrap().values().any(|cell| cell == name);
    let row = tables[table].as_array().unwrap().iter().find(named).unwrap_or(&Value::Null);
    columns.iter().map(|column| row[column].clone()).collect()
}

fn whole_answers(home: &Home, session: &str) -> Value {
    let columns = ["n", "consistent", "omitted", "hallucinated", "unreadable"];
    row(&home.json(&format!("validate {session}")), "consistency", "Whole answers", &columns)
}

#[test]
fn separate_sessions_draw_the_same_sample_and_it_stays_as_the_run_grows() {
    let home = study(60, |_| RIGHT);
    let mut ann = open(&home, "ann");
    let sample = keys(&ann, Queue::Sample);
    assert_eq!((sample.len(), &sample), (50, &keys(&open(&home, "bo"), Queue::Sample)));
    assert!(!sample.is_sorted());

    read_all(&mut ann, Queue::Sample, |_| RIGHT);
    home.write("more.jsonl", home.read("t.jsonl").replace("\"model\"", "\"run\":2,\"model\""));
    home.ok("import more.jsonl --session ann.audit");
    assert_eq!(keys(&open(&home, "ann"), Queue::Sample), sample);

    home.ok("validate bo.audit --sample 5");
    assert_eq!(keys(&open(&home, "bo"), Queue::Sample), sample[..5]);
}

#[test]
fn slips_follow_from_the_flips() {
    let home = flawed();
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| RIGHT);
    assert_eq!(whole_answers(&home, "ann.audit"), json!([6, 3, 1, 2, 1]));
    let tables = home.json("validate ann.audit");
    assert_eq!(
        row(&tables, "confusion", "reentrancy", &["tp", "fp", "fn", "tn"]),
        json!([4, 0, 1, 0])
    );
    assert_eq!(row(&tables, "detection", "All, before", &["corrected", "recall"]), json!([0, 0.8]));
    assert_eq!(row(&tables, "detection", "All, after", &["corrected", "recall"]), json!([3, 1.0]));
    insta::assert_snapshot!(home.ok("validate ann.audit"));

    home.ok("validate ann.audit --system m --apply");
    let recall = |name| {
        home.json(&format!("score ann.audit --system {name}"))["systems"][0]["macro"]["recall"]
            .clone()
    };
    assert_eq!([recall("m"), recall("m/corrected")], [0.8, 1.0]);
}

#[test]
fn the_table_is_exported_in_every_format() {
    let home = flawed();
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| RIGHT);
    for (file, mark) in
        [("v.csv", "m,Whole answers,6,3,0.5,0.187"), ("v.md", "| Class"), ("v.tex", "\\%")]
    {
        home.ok(&format!("validate ann.audit -o {file}"));
        assert!(home.read(file).contains(mark), "{}", home.read(file));
    }
    assert_eq!(home.read("v.csv").lines().count(), 11);
    assert_eq!(home.run("validate ann.audit -o v.doc").code, Some(2));
    assert_eq!(home.run("validate ann.audit --system other").code, Some(2));
}

#[test]
fn repairs_never_enter_the_estimate() {
    let home =
        study(8, |n| if n % 2 == 0 { &["arithmetic"] } else { &["reentrancy", "arithmetic"] });
    home.ok("validate ann.audit --sample 2");
    let mut ann = open(&home, "ann");
    let (sample, suspicious) = (keys(&ann, Queue::Sample), board(&ann, Queue::Suspicious));
    let suspects = Vec::from_iter(super::tasks(&suspicious).map(|task| task.answer.suspects.len()));
    assert!(
        suspects.len() == 6 && suspects.is_sorted_by(|a, b| a >= b) && suspects[0] > suspects[5]
    );
    assert!(keys(&ann, Queue::Suspicious).iter().all(|key| !sample.contains(key)));

    read_all(&mut ann, Queue::Sample, |_| RIGHT);
    read_all(&mut ann, Queue::Suspicious, |_| RIGHT);
    // Not even once the sample has grown over them.
    home.ok("validate ann.audit --sample 8");
    assert_eq!(whole_answers(&home, "ann.audit")[0], 2);
    assert_eq!(
        row(&home.json("validate ann.audit"), "detection", "All, after", &["corrected"]),
        json!([8])
    );
}

#[test]
fn raters_merge_in_any_order_and_one_settles() {
    let home = flawed();
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| RIGHT);
    let differs = |file: &str| if file == "1.sol" { &["reentrancy", "arithmetic"] } else { RIGHT };
    read_all(&mut open(&home, "bo"), Queue::Sample, differs);
    home.ok("import ann.audit bo.audit --session cy.audit");
    home.ok("import bo.audit ann.audit bo.audit --session di.audit");
    let merged = home.json("validate cy.audit");
    assert_eq!(merged, home.json("validate di.audit"));
    assert_eq!(whole_answers(&home, "cy.audit"), json!([5, 3, 1, 1, 1]));
    assert!(home.ok("validate cy.audit").contains("raters differ on 1 answer"));
    let agreement =
        |tables: &Value| row(tables, "agreement", "Sampled answers", &["n", "agreement", "kappa"]);
    // Ann finds 3 of 6 consistent and Bo 4, so chance is 1/2, and kappa (5/6 - 1/2) / (1/2).
    let figures = agreement(&merged);
    assert_eq!((&figures[0], &figures[1]), (&json!(6), &json!(5.0 / 6.0)));
    assert!((figures[2].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9);

    let mut cy = open(&home, "cy");
    read_all(&mut cy, Queue::Disagreements, |_| RIGHT);
    assert_eq!(whole_answers(&home, "cy.audit"), json!([6, 3, 1, 2, 1]));
    assert_eq!(agreement(&home.json("validate cy.audit")), figures);
    cy.undo().unwrap();
    assert_eq!(home.json("validate cy.audit"), merged);
}

#[test]
fn agreement_on_findings_counts_confirmed_against_rejected() {
    let home = study(4, |_| RIGHT);
    judge(&home, "ann", &[Confirmed, Confirmed, Rejected, Confirmed]);
    judge(&home, "bo", &[Confirmed, Rejected, Rejected, Unsure]);
    home.ok("import bo.audit --session ann.audit");
    let tables = home.json("validate ann.audit");
    assert_eq!(
        row(&tables, "agreement", "Findings", &["rater", "n", "agreement"]),
        json!(["ann", 3, 2.0 / 3.0])
    );
    assert_eq!(board(&open(&home, "ann"), Queue::Disagreements).items.len(), 2);
}

#[test]
fn another_analyzer_is_held_to_the_same_readings() {
    let home = flawed();
    read_all(&mut open(&home, "ann"), Queue::Sample, |_| RIGHT);
    let server = Server::two_step("unused", RIGHT);
    home.ok(&format!("run --session ann.audit --prose-of m --model {}", server.model("better")));
    let tables = home.json("validate ann.audit --table analyzers");
    let rows = tables["analyzers"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["consistent"])), [3, 6, 6]);
    assert!(rows[1]["analyzer"].as_str().unwrap().contains("better"));
}
