use solscope::domain::{Ruling::*, Scores, Severity, Span};

use super::*;
use crate::support::terminal::{DOWN, ENTER, ESC, TAB, UP};

#[test]
fn judgements_move_the_matrix_and_survive_a_kill() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.wait_for("TP 1  FP 2").wait_for("FN 0  TN 1");
    // The right class in the wrong place is a false alarm and a miss.
    terminal.press("n").wait_for("TP 0  FP 3").wait_for("FN 1  TN 1");
    terminal.press("y").wait_for("TP 1  FP 2").wait_for("2/3 judged");
    terminal.signal(libc::SIGKILL).ended();
    assert_eq!(saved_rulings(&home), [Some(Rejected), Some(Confirmed), None]);

    let mut terminal = open(&home, "");
    terminal.wait_for("Notes.sol").press("T").wait_for("published").wait_for("FN 0  TN 1");
}

#[test]
fn quick_keys_each_land_on_their_own_finding_and_quitting_saves_them() {
    let home = dataset();
    assert!(open(&home, "").press("ynmq").ended().success());
    assert_eq!(saved_rulings(&home), [Some(Confirmed), Some(Rejected), Some(Unsure)]);
}

#[test]
fn a_key_right_after_an_undo_is_for_the_finding_that_was_undone() {
    let home = dataset();
    open(&home, "").press("yyunmq").ended();
    assert_eq!(saved_rulings(&home), [Some(Confirmed), Some(Rejected), Some(Unsure)]);
}

#[test]
fn a_press_and_its_release_are_one_judgement() {
    let home = dataset();
    open(&home, "").press("\x1b[121;1:1u\x1b[121;1:3uq").ended();
    assert_eq!(saved_rulings(&home), [Some(Confirmed), None, None]);
}

#[test]
fn undo_goes_back_to_the_finding_and_redo_restores_it() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.press("yd").wait_for("2/3 judged").wait_for("Notes.sol");
    terminal.press("u").wait_for("Undid 1 judgement").wait_for("1/3 judged");
    assert!(selected(&terminal.text()).contains("○ Arithmetic"), "{}", terminal.text());
    terminal.press("U").wait_for("2/3 judged").press("U").wait_for("Nothing to redo").quit();
    assert_eq!(saved_rulings(&home), [Some(Confirmed), Some(Duplicate), None]);
}

#[test]
fn a_judged_finding_stays_under_a_filter_that_it_no_longer_matches() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.press(&format!("/judgement:unjudged{ENTER}y")).wait_for("✓ Reentrancy");
    assert!(selected(&terminal.text()).contains("○ Arithmetic"));
}

#[test]
fn all_that_match_are_judged_as_one_step_of_undo() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.press(&format!("/class:arith{ENTER}A")).wait_for("Judge 2 unjudged findings");
    terminal.press(ENTER).wait_for("2/2 judged");
    assert_eq!(saved_rulings(&home), [None, Some(Rejected), Some(Rejected)]);
    terminal.press("u").wait_for("Undid 2 judgements").wait_for("0/2 judged");
}

#[test]
fn notes_and_scores_are_kept_and_are_no_judgement() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal
        .press(&format!("equite 漢字 \x1b[200~y n\x1b[201~{ENTER}"))
        .wait_for("note quite 漢字 y n");
    terminal.press(&format!("S9{TAB}11{TAB}4{TAB}sound{ENTER}")).wait_for("a number from 0 to 10");
    terminal.press(&format!("{UP}{UP}\x15 6{ENTER}")).wait_for("7.0 Reentrancy").quit();
    let judgement = saved_rows(&home).remove(0).standing.unwrap().judgement;
    assert_eq!(
        judgement.scores,
        Some(Scores { correctness: 9.0, severity: 6.0, profitability: 4.0 })
    );
    assert_eq!(
        (judgement.ruling, &*judgement.note, &*judgement.criticism),
        (None, "quite 漢字 y n", "sound")
    );
}

#[test]
fn a_finding_is_added_on_selected_lines_and_edited() {
    let home = project();
    let mut terminal = open(&home, "");
    terminal.press(&format!("]{ENTER}jjjjjv{DOWN}")).wait_for("2 lines selected");
    terminal.press(&format!("aAnyone fills storage{TAB}{TAB}m{ENTER}")).wait_for("✓ Anyone fills");
    terminal.press(&format!("E{TAB}nonsense{ENTER}")).wait_for("`nonsense` is not one class");
    terminal
        .press(&format!("\x15denial{TAB}\x15h{TAB}\x15 7{ENTER}"))
        .wait_for("class Denial of Service")
        .quit();
    let finding = saved_rows(&home).remove(1).finding;
    assert_eq!(
        (finding.severity, finding.place.lines),
        (Some(Severity::High), vec![Span::line(7)])
    );
}

#[test]
fn a_label_and_a_review_move_the_matrix() {
    let home = dataset();
    open(&home, "")
        .wait_for("label present")
        .press(&format!("Larith pres{ENTER}"))
        .wait_for("TP 2  FP 1");

    let home = project();
    let mut terminal = open(&home, "");
    terminal.wait_for("FN –").press("y").wait_for("TP 1");
    terminal.press("x").wait_for("✓ reviewed").wait_for("FN 0  TN 8");
    terminal.press(&format!("{ESC}x")).wait_for("FN –");
}

#[test]
fn one_escape_loses_no_typed_note() {
    let home = project();
    let mut terminal = open(&home, "");
    terminal.press(&format!("e\x1b[200~first\r\nsecond\x1b[201~{ESC}")).wait_for("Cancel again");
    terminal.wait_for("│ second").press(ENTER).wait_for("note second");
    terminal.press(&format!("e thoughts{ESC}{ESC}q")).ended();
    assert_eq!(saved_rows(&home).remove(0).standing.unwrap().judgement.note, "first\nsecond");
}

#[test]
fn judging_all_leaves_a_judgement_that_is_still_being_saved() {
    let home = dataset();
    assert!(open(&home, "").press(&format!("yA{ENTER}q")).ended().success());
    assert_eq!(saved_rulings(&home), [Some(Confirmed), Some(Rejected), Some(Rejected)]);
}
