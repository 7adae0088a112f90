//! The readers of what models write.

use proptest::prelude::*;
use serde_json::json;
use solscope::{
    domain::{Contract, Span, Taxonomy, Verdicts},
    evidence::Outline,
    host::presets::Presets,
    protocol::read::{self, Stance},
};

use super::TILL;
use crate::support::repository;

fn taxonomy(id: &str) -> Taxonomy {
    Presets::prompts().under(None).taxonomy(id).unwrap()
}

fn marks(verdicts: &Verdicts, taxonomy: &Taxonomy) -> String {
    let mark = |id| verdicts.get(id).map_or('.', |&flagged| if flagged { '1' } else { '0' });
    taxonomy.ids().map(mark).collect()
}

/// Every case of a fixture, with either kind of line ending.
fn check(fixture: &str, read: impl Fn(&str, &Taxonomy) -> Verdicts) {
    let cases =
        std::fs::read_to_string(repository("tests/fixtures/answers").join(fixture)).unwrap();
    let (dasp, mut wrong) = (taxonomy("dasp"), Vec::new());
    for case in cases.split("\n=== ").skip(1) {
        let (heading, answer) = case.split_once('\n').unwrap();
        for answer in [answer.to_owned(), answer.replace('\n', "\r\n")] {
            let got = marks(&read(&answer, &dasp), &dasp);
            wrong.extend((got != heading[..9]).then(|| format!("{got}, not {heading}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_analyzers_answer_is_read_in_any_shape() {
    check("analyses.txt", |text, dasp| read::analysis(text, dasp).unwrap_or_default());
    assert_eq!(read::analysis("No idea.", &taxonomy("dasp")), None);
}

#[test]
fn prose_is_read_for_what_it_claims() {
    check("prose.txt", read::prose);
}

#[test]
fn any_taxonomy_is_read_by_its_own_names() {
    let scrawld = taxonomy("scrawld");
    let analysis = read::analysis("ARTHM: 1\nLocked Ether: 0\nSWC-107: 1\nTX-Origin: 0", &scrawld);
    assert_eq!(marks(&analysis.unwrap(), &scrawld), "1.01..0.");
    let prose = "Locked ether: nothing can withdraw it, so an attacker need do nothing. It is vulnerable.\n\n\
                 Overall, an attacker could avoid the rent.";
    assert_eq!(marks(&read::prose(prose, &scrawld), &scrawld), "00100000");
}

#[test]
fn a_passage_is_its_section_or_else_its_sentence() {
    let prose = "Results:\n\n1. **Reentrancy**: `pay` is vulnerable.\n\n   It pays first.\n\n\
                 2. Naming: poor.\n\n3. Bad Randomness: Uncertain\n\n\
                 Overall ½ of it is fine, but `add` could overflow. There is no sign of front-running.";
    let passages = read::passages(prose, &taxonomy("dasp"));
    let lit: Vec<_> =
        passages.iter().map(|p| (&*p.class, &prose[p.range.clone()], p.stance)).collect();
    assert_eq!(
        lit,
        [
            (
                "reentrancy",
                "1. **Reentrancy**: `pay` is vulnerable.\n\n   It pays first.",
                Stance::Present
            ),
            ("arithmetic", "but `add` could overflow.", Stance::Present),
            ("bad_randomness", "3. Bad Randomness: Uncertain", Stance::Unsure),
            ("front_running", "There is no sign of front-running.", Stance::Absent),
        ]
    );
}

#[test]
fn each_positive_verdict_is_a_finding_where_its_passage_points() {
    let prose = "1. Reentrancy: `pay` calls out first.\n2. Arithmetic: `add` can overflow.";
    let verdicts = [("reentrancy", true), ("arithmetic", false), ("bad_randomness", true)];
    let verdicts = verdicts.map(|(id, flagged)| (id.into(), flagged)).into();
    let outline = Outline::of(&Contract::new("Till.sol", TILL));
    let findings = read::findings(prose, &verdicts, &taxonomy("dasp"), &outline, Some);
    let found: Vec<_> = findings.iter().map(|f| (&*f.title, &*f.reason, &*f.place.lines)).collect();
    assert_eq!(
        found,
        [
            ("Reentrancy", "1. Reentrancy: `pay` calls out first.", &[Span::new(6, 9)][..]),
            ("Bad Randomness", "Flagged with no reason given.", &[]),
        ]
    );
}

#[test]
fn a_free_title_names_its_class_or_none() {
    let dasp = taxonomy("dasp");
    for (title, class) in [
        ("Potential re-entrancy attack", Some("reentrancy")),
        ("Batch Overflow", Some("arithmetic")),
        ("DoS with (unexpected) revert", Some("denial_of_service")),
        ("Access control breached", Some("denial_of_service")),
        ("Race condition leading to reentrancy", Some("reentrancy")),
        ("SWC-116", Some("time_manipulation")),
        ("Unchecked External Call", Some("unchecked_low_level_calls")),
        ("Oracle manipulation", None),
        ("", None),
    ] {
        assert_eq!(read::class_of(title, &dasp).as_deref(), class, "{title}");
    }
}

#[test]
fn json_is_found_whole_or_not_at_all() {
    for (answer, value) in [
        ("{\"a\": 1}", Some(json!({"a": 1}))),
        (
            "In `uint[] x; f() {}` [\"see\"]:\n```json\n[{\"a\": \"}\"}]\n```",
            Some(json!([{"a": "}"}])),
        ),
        ("<think>{\"a\": \"long draft\"}</think>{\"a\": 2}", Some(json!({"a": 2}))),
        ("{\"a\": [\"x\ny\", \"it\\'s\",],}", Some(json!({"a": ["x\ny", "it's"]}))),
        ("None:\n[]", Some(json!([]))),
        ("{\"all\": [{\"a\": 1}, {\"a\":", None),
        ("{\"all\": [{\"a\": 1}] oops}", None),
        ("function f() {} has no uint[]", None),
    ] {
        assert_eq!(read::json(answer), value, "{answer}");
    }
    assert_eq!(read::json(&format!("{}{}", "[{\"a\":".repeat(50_000), "}]".repeat(50_000))), None);
}

fn answers() -> impl Strategy<Value = String> {
    let pieces = [
        "Reentrancy",
        "DoS",
        "overflow",
        "front-running",
        "tx.origin",
        ": ",
        "1",
        "0",
        "\n",
        "\n\n",
        "\r",
        " ",
        "1. ",
        "- ",
        "### ",
        "**",
        "|",
        "(",
        ")",
        "```",
        "```json",
        ".",
        ", but ",
        "not ",
        "Although ",
        "vulnerable",
        "Present",
        " | Absent",
        "ID: ",
        "<think>",
        "</think>",
        "{\"",
        "}",
        "[",
        "\"",
        "\\",
        "½",
        "İ",
        "🌞",
        "\u{a0}",
        "\u{2003}",
        "—",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..40).prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_and_its_passages_are_parts_of_it(text in answers()) {
        static DASP: std::sync::LazyLock<Taxonomy> = std::sync::LazyLock::new(|| taxonomy("dasp"));
        prop_assert!(read::analysis(&text, &DASP).is_none_or(|verdicts| !verdicts.is_empty()));
        prop_assert!([0, 9].contains(&read::prose(&text, &DASP).len()));
        prop_assert!(read::json(&text).is_none_or(|value| value.is_object() || value.is_array()));
        for passage in read::passages(&text, &DASP) {
            prop_assert!(text.get(passage.range).is_some_and(|lit| !lit.trim().is_empty()));
        }
    }
}
