use super::{Lab, RE};
use crate::support::terminal::{ENTER, LEFT, RIGHT, TAB, Terminal};

fn open(lab: &Lab, columns: u16, rows: u16) -> Terminal {
    let mut terminal = Terminal::sized(&lab.home, "set --session s.audit", columns, rows);
    terminal.wait_for("all classes").press("4").wait_for("Macro F1");
    if lab.workbench.ledger.system(&super::id("eager")).is_some() {
        terminal.wait_gone("╭ the rules alone").click("eager   ").wait_for("╭ eager");
    }
    terminal
}

/// Without the header and the bottom line, which are the shell's.
pub fn panes(terminal: &Terminal) -> String {
    let text = terminal.text();
    let lines: Vec<_> = text.lines().collect();
    lines[1..lines.len() - 1].join("\n")
}

#[test]
fn the_table_the_plane_and_the_sweep_at_80x24() {
    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 80, 24);
    insta::assert_snapshot!(
        "table",
        panes(terminal.wait_for("eager · mean of 2 runs · raw · mine"))
    );
    insta::assert_snapshot!("plane", panes(terminal.press("p").wait_for("ROC plane")));
    terminal.press("s").wait_for("▸ 2 lens").press("p").wait_for("Critic threshold");
    insta::assert_snapshot!("sweep", panes(terminal.press(&RIGHT.repeat(2)).wait_for("▸ c ≥ 1")));
}

#[test]
fn a_wide_terminal_shows_all_at_once() {
    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 140, 44);
    insta::assert_snapshot!(panes(terminal.click("2 lens").wait_for("Critic threshold")));
}

#[test]
fn the_arrows_move_the_threshold_and_the_matrix_with_it() {
    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 80, 24);
    terminal.press("s").wait_for("as run").wait_for("FP       0");
    terminal.press(RIGHT).wait_for("c ≥ 0").wait_for("FP       1");
    terminal.press(&RIGHT.repeat(20)).wait_for("c > 9").wait_for("TP       0");
    terminal.press(&LEFT.repeat(2)).wait_for("c > 7").wait_for("TP       1");
}

#[test]
fn keys_choose_the_run_the_view_and_the_truth() {
    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 80, 24);
    terminal.press("r").wait_for("eager · run 1 · raw · mine").wait_for("FP       2");
    terminal.press("vt").wait_for("eager · run 1 · grounded · published").wait_for("FP       0");
    terminal.press("rr").wait_for("mean of 2 runs");
    terminal.press("ss").wait_for("1 unanswered: 1 looped");
    terminal.press("s").wait_for("the rules alone · published");
}

#[test]
fn enter_opens_a_cells_contracts_in_triage() {
    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 120, 30);
    terminal
        .press("g")
        .wait_for("├ Reentrancy")
        .press(TAB)
        .press(ENTER)
        .wait_for("This cell is empty");
    terminal
        .press(&TAB.repeat(3))
        .press(ENTER)
        .wait_for("FP · Reentrancy")
        .wait_for("contract Shelf");
    assert!(!terminal.text().contains("Bank.sol"), "{}", terminal.text());
}

#[test]
fn it_follows_what_another_process_records_and_judges() {
    let mut lab = Lab::dataset();
    lab.say("a", 1, "Bank", &[(RE, 8)]);
    let mut terminal = open(&lab, 80, 24);
    terminal.wait_for("1 answered");
    lab.say("a", 1, "Shelf", &[(RE, 5)]);
    terminal.wait_for("2 answered").wait_for("FP       1");
    lab.workbench.set_label(&"Shelf.sol".into(), &RE.into(), Some(true)).unwrap();
    terminal.wait_for("TP       2").wait_for("FP       0");
}

#[test]
fn an_empty_project_says_what_to_press_and_no_size_is_too_small() {
    let lab = Lab::project();
    open(&lab, 80, 24).wait_for("Press 1 for Triage");

    let lab = Lab::with_systems();
    let mut terminal = open(&lab, 80, 24);
    terminal.press("s").wait_for("as run");
    for _panel in 0..3 {
        try_sizes(terminal.press("p"));
    }
    terminal.resize(80, 24).wait_for("Weighted average").quit();
}

/// Waits for a whole frame at each.
pub fn try_sizes(terminal: &mut Terminal) {
    for (columns, rows) in [(300, 90), (200, 8), (119, 6), (60, 14), (40, 9), (12, 5)] {
        let corner =
            |line: &str| line.ends_with('╯') && line.chars().count() == usize::from(columns);
        terminal.resize(columns, rows).wait_until("a frame", |screen| screen.lines().any(corner));
    }
}
