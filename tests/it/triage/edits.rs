use std::fs;

use super::*;

#[test]
fn a_judgement_follows_moved_code_and_goes_stale_with_changed_code() {
    let home = project();
    let mut terminal = open_wide(&home, "");
    terminal.press("y").wait_for("✓ Reentrancy");

    let moved = BANK.replace("contract Bank", "// one\n// two\ncontract Bank");
    home.write("work/contracts/Bank.sol", &moved);
    terminal.wait_for("L13 supported").wait_for("✓ Reentrancy");

    fs::rename(home.path("work/contracts/Bank.sol"), home.path("work/contracts/Safe.sol")).unwrap();
    terminal.wait_for("contracts/Safe.sol").wait_for("✓ Reentrancy");

    home.write("work/contracts/Safe.sol", moved.replace("require(sent)", "assert(sent)"));
    terminal.wait_for("~ Reentrancy").wait_for("stale: confirmed by me");
    terminal.wait_until("the difference", |screen| {
        let shows =
            |sign, code| screen.lines().any(|line| line.contains(sign) && line.contains(code));
        shows("│ -", "require(sent)") && shows("│ +", "assert(sent)")
    });
}

#[test]
fn the_editor_gets_the_terminal_and_the_line() {
    let home = project();
    home.write("editor.sh", "echo \"at $1\"; read word; echo \"// $word\" >> \"$2\"");
    let mut command = Terminal::command(&home, OPEN);
    command.env("EDITOR", "sh editor.sh");
    let mut terminal = Terminal::spawn(command, 150, 40);
    terminal.wait_for("● 11").press("o").wait_for("at +11");
    terminal.press("yes indeed\r").wait_for("16 // yes indeed").wait_for("0/1 judged");
}

#[test]
fn a_contract_shows_when_it_is_saved_in_a_folder_that_was_empty() {
    let home = project();
    fs::create_dir_all(home.path("work/contracts/new/deep")).unwrap();
    let mut terminal = open_wide(&home, "");
    home.write("work/contracts/new/deep/Fresh.sol", NOTES.replace("Notes", "Fresh"));
    terminal.wait_for("Fresh.sol");
}
