//! What the command line does whatever the command.

use crate::support::Home;

fn state_of(report: &serde_json::Value, check: &str) -> String {
    let checks = report["checks"].as_array().unwrap();
    let row = checks.iter().find(|row| row["check"] == check).unwrap();
    format!("{} {}", row["state"].as_str().unwrap(), row["found"].as_str().unwrap())
}

#[test]
fn doctor_names_what_is_wrong_and_goes_on() {
    let home = Home::new();
    assert!(state_of(&home.json("doctor"), "prompts").starts_with("ok 7 protocols"));

    home.write(".home/config/settings.toml", "rater = \"ann\"\nthreds = 2\n");
    home.write(".home/config/prompts/taxonomies/mine.toml", "name = 1\n");
    let ran = home.run("doctor --format json");
    let report = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(ran.code, Some(1));
    assert!(state_of(&report, "settings").contains("settings.toml:2: unknown field `threds`"));
    assert!(state_of(&report, "prompts").contains("mine.toml:1: "));
    assert!(state_of(&report, "memory").starts_with("ok "));
}

#[test]
fn completions_and_the_manual_page_know_the_commands() {
    let home = Home::new();
    assert!(home.ok("completions bash").contains("--max-tokens"));
    assert!(home.ok("man").contains("Score systems against labels"));
}

#[test]
fn a_wrong_call_exits_with_2_and_a_failure_with_1() {
    let home = Home::new();
    home.write("A.sol", "contract A {}");
    for line in [
        "score --view sideways",
        "scan . --taxonomy none",
        "scan . --include '['",
        "export -o a.jsonl --filter evidence:supported",
    ] {
        assert_eq!(home.run(line).code, Some(2), "{line}");
    }
    let ran = home.run("score --session none.audit");
    assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""));
    assert_eq!(ran.err, "solscope: cannot open the session none.audit: there is no such file\n");
    assert!(!home.path("none.audit").exists());
}

#[test]
fn json_keeps_hidden_characters_and_never_prints_them() {
    let home = Home::new();
    home.write("work/a\u{202e}.sol", "contract A {} // \u{202e}\u{9b}");
    for line in ["scan work", "run work -m m@http://127.0.0.1:1/v1 -p two-step --dry-run"] {
        let out = home.ok(&format!("{line} --format json"));
        assert!(out.contains("\\u202e") && !out.contains(['\u{202e}', '\u{9b}']), "{out}");
    }
}

#[test]
fn a_reader_that_has_gone_away_is_no_failure() {
    let home = Home::new();
    home.write("A.sol", "contract A {}");
    for line in ["man", "completions zsh", "scan .", "run . --dry-run", "run . -p random"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = crate::support::Ran::of(home.command(line).stdout(writer));
        assert_eq!(ran.code, Some(0), "{line}: {}", ran.err);
    }
}
