//! `solscope export`

use serde_json::json;

use super::{dataset, exported, line};
use crate::support::server::Server;

#[test]
fn a_run_survives_export_and_import_whole() {
    let home = dataset();
    let server = Server::two_step("Reentrancy: `pay` is vulnerable.", &["reentrancy"]);
    home.ok(&format!("run set --model {} --runs 2", server.model("m")));
    let first = exported(&home, "set");
    assert_eq!(first.len(), 4);
    assert!(first[0]["steps"][0]["timings"].is_object(), "{}", first[0]);

    home.write("run.jsonl", home.read("out.jsonl"));
    assert_eq!(home.json("import run.jsonl --dataset set")["systems"][0]["new"], 0);
    home.ok("import run.jsonl --dataset set --session copy.audit");
    assert_eq!(exported(&home, "copy.audit"), first);
    assert_eq!(home.json("score copy.audit"), home.json("score set"));
}

#[test]
fn the_extension_picks_the_format() {
    let home = dataset();
    home.write("t.jsonl", line(1, json!({"verdicts": {"reentrancy": 1}})));
    home.ok("import t.jsonl --dataset set");
    for (file, mark) in
        [("x.SVG", "<svg"), ("x.tex", "tabular"), ("x.json", "\"macro\""), ("x.html", "<html")]
    {
        home.ok(&format!("export set -o {file}"));
        assert!(home.read(file).contains(mark), "{file}");
    }
    let ran = home.run("export set -o x.docx");
    assert!(ran.code == Some(2) && ran.err.contains(".jsonl") && !home.path("x.docx").exists());
}

#[test]
fn a_session_is_never_written_over() {
    let home = dataset();
    home.write("t.jsonl", line(1, json!({"detection": "Reentrancy: Present"})));
    home.ok("import t.jsonl --dataset set --session work.json");
    for command in ["export", "validate", "score"] {
        let ran = home.run(&format!("{command} work.json -o ./work.json"));
        assert!(ran.code == Some(1) && ran.err.contains("is a session"), "{ran:?}");
    }
    assert_eq!(exported(&home, "work.json").len(), 1);
}
