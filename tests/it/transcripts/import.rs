//! `solscope import`, of transcripts.

use serde_json::json;

use super::{TILL, dataset, exported, line};
use crate::support::Home;

const CLAIM: &str = "Reentrancy: `pay` is vulnerable.";

#[test]
fn verdicts_come_from_the_first_source_that_a_line_has() {
    let home = dataset();
    let lines = [
        json!({"detection": CLAIM, "analysis": "Reentrancy: 1", "verdicts": {"reentrancy": 0}}),
        json!({"detection": "ha ".repeat(3000), "verdicts": {"Re-entrancy": true, "DoS": null}}),
        json!({"detection": CLAIM, "analysis": "Reentrancy: 0"}),
        json!({"detection": CLAIM, "analysis": null}),
        json!({"findings": [{"title": "Reentrant payout", "function": "pay"}]}),
    ];
    home.write("t.jsonl", (1..).zip(lines).map(|(run, keys)| line(run, keys)).collect::<String>());
    home.ok("import t.jsonl --dataset set");
    let attempts = exported(&home, "set");
    let read = attempts.iter().map(|a| {
        json!([a["reader"], a["verdicts"]["reentrancy"], a["verdicts"].as_object().unwrap().len()])
    });
    assert_eq!(
        json!(Vec::from_iter(read)),
        json!([
            ["given", 0, 1],
            ["given", 1, 1],
            ["analyzer", 0, 1],
            ["built_in", 1, 9],
            ["structured", 1, 9]
        ])
    );
    for placed in &attempts[3..] {
        assert_eq!(placed["findings"][0]["place"]["lines"], json!([[6, 9]]));
    }
}

#[test]
fn what_is_no_answer_is_never_clean() {
    let home = dataset();
    let cases = [
        (json!({}), "failed"),
        (json!({"detection": "", "analysis": "Reentrancy: 0"}), "failed"),
        (json!({"detection": " \n", "verdicts": {}, "findings": []}), "failed"),
        (json!({"detection": "Hello!"}), "unreadable"),
        (json!({"detection": CLAIM, "analysis": ""}), "unreadable"),
        (json!({"detection": format!("{CLAIM} {}", "and so on ".repeat(900))}), "looped"),
        (json!({"status": "Too Long", "verdicts": {"reentrancy": 0}}), "too_long"),
    ];
    let lines = (1..).zip(&cases).map(|(run, (keys, _))| line(run, keys.clone()));
    home.write("t.jsonl", lines.collect::<String>());
    assert_eq!(home.json("import t.jsonl --dataset set")["systems"][0]["unanswered"], 7);
    for (attempt, (_, status)) in exported(&home, "set").iter().zip(cases) {
        assert_eq!((&attempt["status"], &attempt["verdicts"]), (&json!(status), &json!({})));
    }
    let score = &home.json("score set")["systems"][0];
    assert_eq!((&score["answered"], &score["unanswered"]), (&json!(0), &json!(7)));
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let home = dataset();
    let good = line(1, json!({"detection": CLAIM}));
    home.write("good.jsonl", &good);
    for (bad, cause) in [
        ("{\"model\": \"m\", \"run\": 2\n".to_owned(), "cut short"),
        ("model,run\n".to_owned(), "not JSON"),
        ("7\n".to_owned(), "JSON object"),
        ("{\"model\": \"m\"}\n".to_owned(), "no `contract`"),
        (line(2, json!({"model": null})), "no `model`"),
        (line(2, json!({"run": 1.5})), "`run` is 1.5"),
        (line(2, json!({"detection": 3})), "`detection`"),
        (line(2, json!({"status": "fine"})), "`status`"),
        (line(2, json!({"contract": "Gone.sol"})), "no contract `Gone.sol`"),
        (line(2, json!({"verdicts": {"reentrancy": 2}})), "not 0 or 1"),
        (line(2, json!({"verdicts": {"reentrancy": 1, "SWC-107": 0}})), "both 0 and 1"),
        (line(2, json!({"verdicts": {"LE": 1}})), "--taxonomy"),
        (line(2, json!({"taxonomy": "mine"})), "mine"),
        (line(2, json!({"steps": [{"sampling": {"temperature": 1e300}}]})), "too large"),
        (format!("{}\n", "[".repeat(100_000)), "nests deeper than the limit"),
    ] {
        home.write("bad.jsonl", format!("{good}\n{bad}{good}"));
        let ran = home.run("import good.jsonl bad.jsonl --dataset set");
        assert_eq!(ran.code, Some(1));
        assert!(ran.err.contains("bad.jsonl:3") && ran.err.contains(cause), "{cause}: {}", ran.err);
    }
    assert!(home.run("export set -o out.jsonl").err.contains("no attempts"));
}

#[test]
fn a_file_that_is_no_format_says_so() {
    let home = dataset();
    for (content, cause) in [("", "is empty"), ("{\"name\": \"x\"}", "is no transcript")] {
        home.write("x.json", content);
        assert!(home.run("import x.json --dataset set").err.contains(cause));
    }
    assert!(home.run("import set --dataset set").err.contains("no GPTLens logs"));
}

#[test]
fn unknown_contracts_are_left_out_on_request() {
    let home = dataset();
    home.write(
        "t.jsonl",
        line(1, json!({"contract": "Gone.sol"})) + &line(1, json!({"detection": CLAIM})),
    );
    let ran = home.run("import t.jsonl --dataset set --skip-unknown");
    assert!(ran.err.contains("left out 1 contract") && ran.code == Some(0), "{ran:?}");
    assert_eq!(exported(&home, "set").len(), 1);
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let home = dataset();
    let lines =
        [1, 2].map(|run| line(run, json!({"detection": CLAIM, "verdicts": {"reentrancy": 1}})));
    let clean = lines.concat();
    home.write("clean.jsonl", &clean);
    home.ok("import clean.jsonl --dataset set");
    let wide = format!("\u{feff}{clean}");
    for saved in [
        clean.replace('\n', "\r\n\r\n").into_bytes(),
        format!("\u{feff}{}\u{feff}{}", lines[0], lines[1]).into_bytes(),
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("[\n{},{}]", lines[0], lines[1]).into_bytes(),
        clean.replace("\"contract\":\"", "\"Contract\":\"C:\\\\set\\\\contracts\\\\").into_bytes(),
        clean.replace(":1", ":\"1\"").into_bytes(),
    ] {
        home.write("saved as.txt", saved);
        let brought = &home.json("import 'saved as.txt' --dataset set")["systems"][0];
        assert_eq!((&brought["attempts"], &brought["new"]), (&json!(2), &json!(0)));
    }
}

#[test]
fn shards_in_any_order_equal_one_run() {
    let home = dataset();
    let shard = |contract| {
        [1, 2].map(|run| line(run, json!({"contract": contract, "detection": CLAIM}))).concat()
    };
    home.write("a.jsonl", shard("Till.sol"));
    home.write("b.jsonl", shard("Safe.sol"));
    home.write("whole.jsonl", shard("Till.sol") + &shard("Safe.sol"));
    for name in ["a", "b", "whole"] {
        home.ok(&format!("import {name}.jsonl --dataset set --session {name}.audit"));
    }
    home.ok("import b.jsonl a.jsonl b.jsonl --dataset set --session lines.audit");
    home.ok("import b.audit a.audit --session merged.audit");
    assert_eq!(home.json("import a.audit --session merged.audit")["sessions"][0]["new_entries"], 0);
    let whole = (exported(&home, "whole.audit"), home.json("score whole.audit"));
    assert_eq!(whole.0.len(), 4);
    for session in ["lines.audit", "merged.audit"] {
        assert_eq!((exported(&home, session), home.json(&format!("score {session}"))), whole);
    }
}

#[test]
fn of_two_answers_the_first_counts_unless_it_failed() {
    let home = dataset();
    let says = |flagged: u8| line(1, json!({"verdicts": {"reentrancy": flagged}}));
    home.write("t.jsonl", line(1, json!({"status": "failed"})) + &says(1) + &says(0));
    assert!(home.run("import t.jsonl --dataset set").err.contains("t.jsonl:3 after t.jsonl:2"));
    assert_eq!(exported(&home, "set")[0]["verdicts"], json!({"reentrancy": 1}));
    home.write("later.jsonl", says(0));
    assert!(
        home.run("import later.jsonl --dataset set").err.contains("replaced 1 earlier attempt")
    );
}

#[test]
fn a_contract_in_two_folders_is_one_unless_labels_list_both() {
    let home = Home::new();
    let folders = ["reentrancy", "arithmetic"];
    let listed = folders.map(|folder| {
        home.write(&format!("bugs/dataset/{folder}/Till.sol"), format!("// {folder}\n{TILL}"));
        let bugs = json!([{"lines": [8], "category": folder}]);
        json!({"name": "Till.sol", "path": format!("dataset/{folder}/Till.sol"), "vulnerabilities": bugs})
    });
    home.write("bugs/vulnerabilities.json", json!(listed).to_string());
    let answers = [(folders[0], 1), (folders[1], 0)].map(|(folder, flagged)| {
        line(
            1,
            json!({"contract": format!("{folder}/Till.sol"), "verdicts": {"reentrancy": flagged}}),
        )
    });
    home.write("t.jsonl", answers.concat());
    assert!(home.run("import t.jsonl --dataset bugs").err.contains("are one contract"));
    let attempts = exported(&home, "bugs");
    assert_eq!((attempts.len(), &attempts[0]["verdicts"]), (1, &json!({"reentrancy": 1})));

    let labels = "contract,class,label\nreentrancy/Till.sol,reentrancy,1\narithmetic/Till.sol,reentrancy,0\n";
    home.write("labels.csv", labels);
    home.ok("import t.jsonl --dataset bugs --labels labels.csv --session own.audit");
    let class = &home.json("score own.audit")["systems"][0]["classes"]["reentrancy"];
    assert_eq!((class["tp"].as_f64(), class["tn"].as_f64()), (Some(1.0), Some(1.0)));
}
