use super::*;
use crate::support::terminal::{DOWN, ENTER, ESC};

#[test]
fn rules_give_findings_before_any_model_and_a_key_walks_their_lines() {
    let home = project();
    let mut terminal = open(&home, "");
    assert!(selected(&terminal.text()).contains("supported"));
    terminal.wait_for("● 11").wait_for("● 13").wait_for("by rules");
    terminal.press("w").wait_for("Line 13: 2 of 2").press("w").wait_for("Line 11: 1 of 2");
}

#[test]
fn the_filter_applies_as_it_is_typed_and_names_a_mistake() {
    let home = dataset();
    let mut terminal = open_wide(&home, "");
    terminal.wait_for("×2").press("/path:notes").wait_gone("Bank.sol").wait_for("function write");
    terminal.press(" evidence:x").wait_for("there is no `x`; choose from refuted");
    terminal.press(ESC).wait_for("Bank.sol").wait_for("0/3 judged");
    terminal.press(&format!("/nowhere{ENTER}")).wait_for("No finding matches");
    terminal.press(ESC).wait_for("0/3 judged");
}

#[test]
fn jump_find_arrows_and_the_mouse_cross_contracts() {
    let home = dataset();
    let mut terminal = open_wide(&home, "");
    terminal.press(&format!("tntswr{ENTER}")).wait_for("function write");
    terminal.press(&format!("fREQUIRE{ENTER}")).wait_for("No contract holds that text");
    terminal.press(&format!("frequire{ENTER}")).wait_for("function withdraw");
    terminal.press(&format!("{ESC}{DOWN}{DOWN}")).wait_for("function write");
    terminal.click("Bank.sol").wait_for("function withdraw").click("○ Arithmetic");
    terminal.wait_until("the click to select", |screen| selected(screen).contains("Arithmetic"));
}

#[test]
fn a_finding_is_copied_through_the_terminal() {
    let home = project();
    let mut terminal = open(&home, "");
    terminal.press("Y").wait_for("Copied as Markdown");
    assert!(terminal.raw().contains("\x1b]52;c;"));
}

#[test]
fn a_report_replaces_no_file_unasked() {
    let home = project();
    home.write("report.md", "mine");
    let mut terminal = open(&home, "");
    terminal.press(&format!("y>{ENTER}")).wait_for("report.md exists");
    assert_eq!(home.read("report.md"), "mine");
    terminal.press(ENTER).wait_for("wrote");
    assert!(home.read("report.md").contains("msg.sender.call"));
}

#[test]
fn what_is_left_out_is_counted() {
    let home = project();
    home.write("work/node_modules/x/X.sol", NOTES);
    home.write("work/test/Bank.t.sol", NOTES);
    let mut terminal = open(&home, "");
    terminal.wait_for("2 out of scope").press("!").wait_for("2 files out of scope");
}

#[test]
fn the_footer_names_the_system_view_and_truth() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.wait_for("oracle · run 1 · raw · all classes · mine");
    terminal.press("V").wait_for("grounded").wait_for("TP 1  FP 0");
    terminal.press(&format!("srules{ENTER}")).wait_for("rules alone · all classes");
}

#[test]
fn a_report_under_a_filter_holds_what_the_user_chose() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.press(&format!("yny/class:arith{ENTER}"));
    for (file, choice, expected) in [
        ("confirmed.csv", "", [0, 1]),
        ("matching.csv", DOWN, [1, 1]),
        ("all.csv", &DOWN.repeat(2), [1, 1]),
    ] {
        terminal.press(">").wait_for("Report on class:arith");
        terminal.press(&format!("{choice}{ENTER}\x15{file}{ENTER}"));
        terminal.wait_for(&format!("wrote {file}"));
        let report = home.read(file);
        assert_eq!(["Bank.sol", "Notes.sol"].map(|path| report.matches(path).count()), expected);
        assert_eq!(report.contains("Reentrancy"), file == "all.csv", "{report}");
    }
}

#[test]
fn a_jump_finds_the_last_of_many_functions() {
    let home = project();
    let functions = (0..3000).map(|n| format!("function f{n}() external {{}}\n"));
    home.write(
        "work/contracts/Many.sol",
        format!("contract Many {{\n{}}}", String::from_iter(functions)),
    );
    open(&home, "").press(&format!("tmany.f2999{ENTER}")).wait_for("3001 function f2999");
}
