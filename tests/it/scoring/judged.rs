//! What the matrix counts as a person works.

use proptest::prelude::*;
use solscope::{
    domain::{Amendment, Ruling, Subject, Truth},
    metrics::{Metric, Quadrant},
    workbench::scoring::{Matrix, Selection, View},
};
use strum::IntoEnumIterator;

use super::{Lab, RE, SHELF, UN, ending, id};

impl Lab {
    fn subject(&self, contract: &str, line: u32) -> Subject {
        let rows = self.workbench.rows(&format!("{contract}.sol").into()).unwrap();
        let on_line =
            |row: &&solscope::workbench::Row| row.subject.lines.iter().any(|s| s.contains(line));
        rows.iter().find(on_line).unwrap().subject.clone()
    }

    fn rule(&mut self, contract: &str, line: u32, ruling: Ruling) {
        self.workbench.judge(&[self.subject(contract, line)], Some(ruling)).unwrap();
    }

    fn review(&mut self, contract: &str) {
        self.workbench.review(&format!("{contract}.sol").into(), true).unwrap();
    }

    fn matrix(&self, system: &str, truth: Truth) -> Matrix {
        let selection = Selection { system: Some(id(system)), truth, ..Selection::default() };
        self.workbench.matrix(&selection).unwrap()
    }

    /// TP, FP, FN and TN under "mine".
    fn mine(&self, system: &str) -> String {
        cells(&self.matrix(system, Truth::Mine))
    }
}

fn cells(matrix: &Matrix) -> String {
    Quadrant::iter().map(|quadrant| matrix.count(quadrant)).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_matrix_names_one_system_run_view_and_truth() {
    let lab = Lab::with_systems();
    let selection =
        Selection { system: Some(id("eager")), run: 9, view: View::Raw, truth: Truth::Published };
    let matrix = lab.workbench.matrix(&selection).unwrap();
    assert_eq!(matrix.caption(), "eager · run 2/2 · raw · all classes · published");
    assert_eq!(cells(&matrix), "1 1 1 3");
    assert_eq!(lab.matrix("shy", Truth::Mine).unanswered, 1);
}

#[test]
fn the_right_class_in_the_wrong_place_is_a_false_alarm_and_a_miss() {
    let mut lab = Lab::dataset();
    lab.say("a", 1, "Bank", &[(RE, 5)]);
    lab.say("b", 1, "Bank", &[(RE, 5), (RE, 8)]);
    assert_eq!(lab.mine("a"), "1 0 0 1");
    lab.rule("Bank", 5, Ruling::Rejected);
    assert_eq!((lab.mine("a"), lab.mine("b")), ("0 1 1 1".into(), "1 0 0 1".into()));
    assert_eq!(cells(&lab.matrix("a", Truth::Published)), "1 0 0 1");
    lab.workbench.undo().unwrap();
    assert_eq!(lab.mine("a"), "1 0 0 1");
}

#[test]
fn the_rules_are_judged_like_any_system() {
    let mut lab = Lab::dataset();
    lab.rule("Bank", 8, Ruling::Rejected);
    assert_eq!(cells(&lab.workbench.matrix(&Selection::default()).unwrap()), "1 1 1 4");
}

#[test]
fn a_reassigned_site_claims_its_new_class() {
    let mut lab = Lab::dataset();
    let amendment = Amendment { class: Some(UN.into()), ..Amendment::default() };
    lab.workbench.amend(&lab.subject("Bank", 8), amendment).unwrap();
    let rules = lab.row("rules", "rules", "--truth mine");
    assert!(rules["classes"][RE]["tp"] == 0.0 && rules["classes"][RE]["fn"] == 1.0, "{rules}");
}

#[test]
fn a_confirmation_outranks_the_dataset_under_mine_only() {
    let mut lab = Lab::dataset();
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    lab.rule("Shelf", 5, Ruling::Confirmed);
    assert_eq!(lab.row("a", "raw", "")["micro"]["fp"], 1.0);
    assert_eq!(lab.row("a", "raw", "--truth mine")["micro"]["tp"], 1.0);
}

#[test]
fn a_project_has_no_recall_until_a_contract_is_reviewed() {
    let mut lab = Lab::project();
    lab.say("a", 1, "Shelf", &[(RE, 5), (UN, 8)]);
    lab.say("a", 1, "Rack", &[(RE, 5)]);
    assert_eq!(lab.mine("a"), "0 0 – –");
    assert_eq!(lab.matrix("a", Truth::Mine).rate(Metric::Precision), None);

    lab.rule("Shelf", 5, Ruling::Confirmed);
    lab.rule("Shelf", 8, Ruling::Rejected);
    let rates = |lab: &Lab| {
        [Metric::Precision, Metric::Recall, Metric::F1]
            .map(|m| lab.matrix("a", Truth::Mine).rate(m))
    };
    assert_eq!((lab.mine("a"), rates(&lab)), ("1 1 – –".into(), [Some(0.5), None, None]));
    let micro = &lab.row("a", "raw", "")["micro"];
    assert!(
        micro["precision"] == 0.5 && micro["recall"].is_null() && micro["fn"].is_null(),
        "{micro}"
    );

    lab.rule("Rack", 5, Ruling::Confirmed);
    lab.workbench.set_label(&"Rack.sol".into(), &UN.into(), Some(true)).unwrap();
    assert_eq!(lab.mine("a"), "2 1 – –");
    lab.review("Rack");
    assert_eq!(
        (lab.mine("a"), rates(&lab)),
        ("2 1 1 0".into(), [Some(2.0 / 3.0), Some(0.5), Some(2.0 / 3.0)])
    );
}

#[test]
fn a_rejection_counts_while_another_systems_finding_is_open() {
    let mut lab = Lab::project();
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    lab.say("b", 1, "Shelf", &[(RE, 8)]);
    lab.rule("Shelf", 5, Ruling::Rejected);
    assert_eq!((lab.mine("a"), lab.mine("b")), ("0 1 – –".into(), "0 0 – –".into()));
}

#[test]
fn duplicates_and_out_of_scope_count_nowhere() {
    for ruling in [Ruling::Duplicate, Ruling::OutOfScope] {
        let mut lab = Lab::project();
        lab.say("a", 1, "Shelf", &[(RE, 5)]);
        lab.rule("Shelf", 5, ruling);
        assert_eq!(lab.mine("a"), "0 0 – –");
        lab.review("Shelf");
        assert_eq!(lab.mine("a"), "0 0 0 1");

        let mut lab = Lab::dataset();
        lab.say("a", 1, "Bank", &[(RE, 5), (UN, 8)]);
        let rows = lab.workbench.rows(&"Bank.sol".into()).unwrap();
        let subjects: Vec<_> = rows.iter().map(|row| row.subject.clone()).collect();
        lab.workbench.judge(&subjects, Some(ruling)).unwrap();
        assert_eq!(lab.mine("a"), cells(&lab.matrix("a", Truth::Published)));
    }
}

#[test]
fn a_reassigned_finding_claims_its_new_class() {
    let mut lab = Lab::dataset();
    lab.say("a", 1, "Bank", &[("Funds can be drained", 5)]);
    lab.say("b", 1, "Shelf", &[(UN, 5)]);
    assert_eq!(lab.row("a", "raw", "")["unmapped"], 1);
    for contract in ["Bank", "Shelf"] {
        let amendment = Amendment { class: Some(RE.into()), ..Amendment::default() };
        lab.workbench.amend(&lab.subject(contract, 5), amendment).unwrap();
    }
    let a = lab.row("a", "raw", "");
    assert!(a["unmapped"] == 0 && a["classes"][RE]["tp"] == 1.0, "{a}");
    assert_eq!(lab.row("b", "raw", "")["classes"][UN]["fp"], 1.0);
    let b = lab.row("b", "raw", "--truth mine");
    assert!(b["classes"][UN]["fp"] == 0.0 && b["classes"][RE]["fp"] == 1.0, "{b}");
}

#[test]
fn after_an_edit_only_judged_findings_in_unchanged_functions_count() {
    let mut lab = Lab::project();
    lab.say("a", 1, "Shelf", &[(RE, 5), (UN, 8)]);
    lab.rule("Shelf", 5, Ruling::Confirmed);
    lab.rule("Shelf", 8, Ruling::Rejected);
    lab.home.write("set/Shelf.sol", SHELF.replace("= item", "= item / 2"));
    lab.workbench.reload().unwrap();
    // A review of the new code says nothing of what a model made of the old.
    lab.review("Shelf");
    assert_eq!((lab.mine("a"), lab.matrix("a", Truth::Mine).outdated), ("0 1 – –".into(), 1));
}

#[test]
fn a_renamed_file_keeps_its_scores() {
    let mut lab = Lab::project();
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    lab.rule("Shelf", 5, Ruling::Confirmed);
    std::fs::rename(lab.home.path("set/Shelf.sol"), lab.home.path("set/Moved.sol")).unwrap();
    lab.workbench.reload().unwrap();
    assert_eq!(lab.mine("a"), "1 0 – –");
}

#[test]
fn an_attempt_under_a_new_name_replaces_the_findings_under_the_old() {
    let mut lab = Lab::project();
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    std::fs::rename(lab.home.path("set/Shelf.sol"), lab.home.path("set/Moved.sol")).unwrap();
    lab.workbench.reload().unwrap();
    lab.say("a", 1, "Moved", &[(UN, 8)]);
    let rows = lab.workbench.rows(&"Moved.sol".into()).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.finding.class.as_deref())), [Some(UN)]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_kept_tally_equals_a_fresh_one(steps in prop::collection::vec((0..7u8, 1..3u32, any::<bool>()), 12)) {
        let mut lab = Lab::project();
        for contract in ["Shelf", "Rack"] {
            lab.say("other", 1, contract, &[(RE, 5), (UN, 8)]);
        }
        for (step, run, first) in steps {
            let (contract, line, class) = if first { ("Shelf", 5, RE) } else { ("Rack", 8, UN) };
            match step {
                0 | 1 => lab.say("a", run, contract, &[(class, line)]),
                2 => lab.record("a", run, contract, &[], ending(solscope::domain::Ending::Looped)),
                3 => lab.rule(contract, line, Ruling::Confirmed),
                4 => lab.rule(contract, line, Ruling::Rejected),
                5 => lab.review(contract),
                _ => drop(lab.workbench.undo().unwrap()),
            }
            let kept = lab.matrix("a", Truth::Mine);
            let selection = Selection { system: Some(id("a")), ..Selection::default() };
            prop_assert_eq!(kept, Lab::workbench_in(&lab.home).matrix(&selection).unwrap());
        }
    }
}
