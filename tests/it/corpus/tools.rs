//! The reports in `tests/fixtures/tools` are ours, in the shapes that the tools write.

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use solscope::{
    corpus::Corpus,
    domain::Ending,
    exchange::{Imported, tools},
};

use super::{datasets, failure, open, taxonomy, utf16};
use crate::support::{Home, repository};

const FIXTURES: [&str; 6] = [
    "slither.json",
    "slither.sarif",
    "aderyn.json",
    "mythril.json",
    "mythril-v2.json",
    "two-runs.sarif",
];

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository("tests/fixtures/tools").join(name)).unwrap()
}

pub fn project() -> Home {
    let home = Home::new();
    home.write("foundry.toml", "");
    home.write("src/Bank.sol", fixture("Bank.sol"));
    home.write("src/My Token.sol", "contract Token {\n    uint supply;\n}\n");
    home.write("lib/base/Base.sol", "contract Base {}\n");
    home
}

fn read(corpus: &Corpus, name: &str, report: &Value) -> anyhow::Result<Imported> {
    tools::read(report, name.as_ref(), corpus, &taxonomy("dasp"))
}

fn read_fixture(corpus: &Corpus, name: &str) -> Imported {
    read(corpus, name, &fixture(name).parse().unwrap()).unwrap()
}

fn account(imported: &Imported) -> String {
    let mut lines = Vec::new();
    for attempt in &imported.attempts {
        let system = imported.systems.iter().find(|it| it.id() == attempt.key.system).unwrap();
        let flagged = attempt.verdicts.iter().filter(|(_, flagged)| **flagged).map(|it| &**it.0);
        let (contract, assessed) = (&attempt.key.contract, attempt.verdicts.len());
        lines.push(format!(
            "{} on {contract}: {:?} of {assessed}",
            system.name,
            Vec::from_iter(flagged)
        ));
        lines.extend(attempt.findings.iter().map(|it| {
            let places = Vec::from_iter(it.place.lines.iter().map(ToString::to_string)).join(",");
            let (class, severity) = (it.class.as_deref().unwrap_or("-"), it.severity.unwrap());
            format!("  [{places}] {severity} {class} {}: {:?}", it.title, it.reason)
        }));
    }
    [lines, imported.notices.clone()].concat().join("\n")
}

fn sarif(tool: &str, file: &str, region: Value) -> Value {
    let at =
        json!({ "physicalLocation": { "artifactLocation": { "uri": file }, "region": region } });
    let result = json!({ "ruleId": "r", "message": { "text": "m" }, "locations": [at] });
    json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": tool } }, "results": [result] }] })
}

fn lines(imported: &Imported) -> String {
    imported.attempts[0].findings[0].place.lines[0].to_string()
}

#[test]
fn each_format_lands_on_its_lines_and_lists_the_rest() {
    let home = project();
    let corpus = open(home.path(""));
    let all = FIXTURES.map(|name| format!("# {name}\n{}", account(&read_fixture(&corpus, name))));
    insta::assert_snapshot!(all.join("\n\n"));
}

#[test]
fn offsets_count_in_the_file_as_it_was_saved() {
    let home = Home::new();
    let text = format!(
        "\u{feff}{}contract A {{\r\n  uint x;\r\n  uint y;\r\n}}\r\n",
        "// ½ ≈\r\n".repeat(20)
    );
    home.write("A.sol", &text);
    let corpus = open(home.path(""));
    let at = text.find("uint x").unwrap();
    let placed = |region| lines(&read(&corpus, "r.sarif", &sarif("t", "A.sol", region)).unwrap());
    assert_eq!(placed(json!({ "byteOffset": at, "byteLength": "uint x;\r\n".len() })), "22");
    assert_eq!(
        placed(json!({ "byteOffset": at, "byteLength": "uint x;\r\n  uint".len() })),
        "22-23"
    );
    assert_eq!(
        placed(json!({ "charOffset": text[..at].chars().count() - 1, "charLength": 6 })),
        "22"
    );
    assert_eq!(placed(json!({ "startLine": 22, "endLine": 24, "endColumn": 1 })), "22-23");
}

#[test]
fn a_report_on_a_contracts_other_copy_lands_on_the_same_code() {
    let home = datasets::smartbugs();
    let report =
        sarif("t", "dataset/unchecked_low_level_calls/both.sol", json!({ "startLine": 6 }));
    assert_eq!(lines(&read(&open(home.path("sb")), "r.sarif", &report).unwrap()), "4");
}

#[test]
fn a_tools_two_reports_add_up_and_say_nothing_twice() {
    let home = project();
    let corpus = open(home.path(""));
    let [json, sarif] = ["slither.json", "slither.sarif"].map(|name| read_fixture(&corpus, name));
    let more =
        read(&corpus, "r", &self::sarif("Slither", "Bank.sol", json!({ "startLine": 1 }))).unwrap();
    let before = json.attempts[0].findings.len();
    let all = tools::gather(vec![json, sarif, more]);
    assert_eq!((all.systems.len(), all.attempts.len()), (1, 1));
    assert_eq!(all.attempts[0].findings.len(), before + 1);
}

#[test]
fn a_tool_that_failed_or_names_no_contract_is_never_scored_as_clean() {
    let home = project();
    let corpus = open(home.path(""));
    let failed =
        json!({ "success": false, "error": "Traceback\nsolc is missing\n", "results": {} });
    let failed = read(&corpus, "Bank.json", &failed).unwrap();
    assert_eq!((failed.attempts[0].ending, failed.attempts[0].verdicts.len()), (Ending::Failed, 0));
    assert_eq!(failed.notices, ["Bank.json: slither did not finish: solc is missing"]);

    let clean = json!({ "success": true, "error": null, "issues": [] });
    assert_eq!(read(&corpus, "Bank.sol.json", &clean).unwrap().attempts[0].verdicts.len(), 9);
    let nameless = read(&corpus, "myth.json", &clean).unwrap();
    assert!(nameless.attempts.is_empty() && nameless.notices[0].contains("names no contract"));
}

#[test]
fn what_cannot_be_read_says_why() {
    let home = project();
    let corpus = open(home.path(""));
    for (report, said) in [
        (
            sarif("t", "Other.sol", json!({ "startLine": 1 })),
            "r has 1 finding, and none is about a contract",
        ),
        (json!({ "version": "1.0.0", "runs": [] }), "cannot read r as SARIF: it is version 1.0.0"),
        (
            json!({ "high_issues": { "issues": [{}] } }),
            "cannot read r as Aderyn's JSON: missing field `title`",
        ),
    ] {
        let error = failure(read(&corpus, "r", &report));
        assert!(error.starts_with(said), "{error}");
    }
}

#[test]
fn one_bug_from_three_tools_is_one_row_and_each_tool_a_system() {
    let home = project();
    home.write("slither.json", utf16(&fixture("slither.json")));
    home.write("aderyn.json", fixture("aderyn.json").replace('\n', "\r\n"));
    home.write("mythril.json", fixture("mythril.json"));
    let imported = home.json("import slither.json aderyn.json mythril.json");
    let names = imported["systems"].as_array().unwrap().iter().map(|it| &it["system"]);
    assert_eq!(Vec::from_iter(names), ["aderyn", "mythril", "slither"]);
    home.ok("export -o rows.csv --filter class:reentrancy");
    let rows: Vec<_> =
        csv::Reader::from_path(home.path("rows.csv")).unwrap().into_records().collect();
    let [Ok(row)] = &rows[..] else { panic!("{rows:?}") };
    assert!(row.iter().any(|field| field.ends_with("aderyn, mythril, slither")), "{row:?}");
}

#[test]
fn a_users_own_rules_replace_the_built_in_ones() {
    let home = project();
    home.write(
        ".home/config/prompts/tools/rules.toml",
        "[slither]\nfront_running = ['Solc Version']\n",
    );
    home.write("slither.json", fixture("slither.json"));
    home.ok("import slither.json");
    home.ok("export -o all.jsonl");
    let attempt: Value = home.read("all.jsonl").lines().next().unwrap().parse().unwrap();
    assert_eq!([&attempt["verdicts"]["front_running"], &attempt["verdicts"]["reentrancy"]], [1, 0]);
}

/// The contracts in which the tool still has a finding, after a report on `A.sol` and `B.sol`, an
/// edit of these files, and a second report under this name on those files.
fn still_reported(edited: &[&str], name: &str, files: &[&str]) -> String {
    let home = Home::new();
    let import = |name: &str, files: &[&str]| {
        let result =
            |file| sarif("t", file, json!({ "startLine": 1 }))["runs"][0]["results"][0].take();
        let mut report = sarif("t", "", Value::Null);
        report["runs"][0]["results"] = files.iter().copied().map(result).collect();
        home.write(name, report.to_string());
        home.ok(&format!("import {name}"));
    };
    for file in ["A", "B", "C"] {
        home.write(&format!("{file}.sol"), format!("contract {file} {{}}"));
    }
    import("r.sarif", &["A.sol", "B.sol"]);
    for file in edited {
        home.write(file, home.read(file).replace("{}", "{ uint mended; }"));
    }
    import(name, files);
    home.ok("export -o rows.csv --filter origin:t");
    let rows = csv::Reader::from_path(home.path("rows.csv")).unwrap().into_records();
    rows.map(|row| row.unwrap()[4].replace(".sol", "")).collect()
}

#[test]
fn a_newer_report_clears_the_files_that_it_no_longer_names() {
    assert_eq!(still_reported(&["B.sol"], "r.sarif", &["A.sol"]), "A");
    assert_eq!(still_reported(&["B.sol"], "later.sarif", &["A.sol"]), "A");
    assert_eq!(still_reported(&[], "r.sarif", &["A.sol"]), "A");
    assert_eq!(still_reported(&["A.sol", "B.sol"], "r.sarif", &["C.sol"]), "C");
    assert_eq!(still_reported(&["A.sol", "B.sol"], "later.sarif", &[]), "");
}

#[test]
fn reports_that_were_made_file_by_file_add_up() {
    assert_eq!(still_reported(&[], "r.sarif", &["C.sol"]), "ABC");
    assert_eq!(still_reported(&[], "r.sarif", &[]), "AB");
    assert_eq!(still_reported(&["A.sol"], "one.sarif", &["A.sol"]), "AB");
    assert_eq!(still_reported(&["A.sol"], "one.sarif", &["C.sol"]), "ABC");
}

/// Replaces the `nth` value, counted depth first.
fn damage(value: &mut Value, nth: &mut usize, with: &Value) {
    *nth = nth.wrapping_sub(1);
    match value {
        _ if *nth == 0 => *value = with.clone(),
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, nth, with)),
        Value::Object(fields) => fields.values_mut().for_each(|field| damage(field, nth, with)),
        _ => {}
    }
}

#[test]
fn a_damaged_report_is_refused_or_stays_within_the_file() {
    let home = project();
    let corpus = open(home.path(""));
    let huge = format!("{0}:{0}:{0}", u64::MAX);
    let odd = [
        json!(null),
        json!(0),
        json!(-1),
        json!(u32::MAX),
        json!(u64::MAX),
        json!([]),
        json!("SWC é½"),
        json!(huge),
    ];
    let damages = prop::collection::vec((1..120usize, 0..odd.len()), 1..4);
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(name in prop::sample::select(&FIXTURES[..]), damages in damages)| {
        let mut report = fixture(name).parse().unwrap();
        damages.into_iter().for_each(|(mut nth, with)| damage(&mut report, &mut nth, &odd[with]));
        for attempt in read(&corpus, name, &report).map(|it| it.attempts).unwrap_or_default() {
            let lines = corpus.get(&attempt.key.contract).unwrap().text.lines().count() as u32;
            let mut spans = attempt.findings.iter().flat_map(|finding| &finding.place.lines);
            prop_assert!(spans.all(|span| span.first >= 1 && span.last <= lines));
        }
    });
}
