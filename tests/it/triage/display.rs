use serde_json::json;
use solscope::domain::digest;

use super::*;
use crate::support::{
    server::{Gate, Reply, Server, event},
    terminal::{ENTER, ESC, TAB},
};

fn under_the_header(screen: &str) -> &str {
    let (header, rest) = screen.split_once('\n').unwrap();
    assert!(header.starts_with(" 1 Triage") && header.ends_with("saved · local only"), "{header}");
    rest
}

#[test]
fn the_screen_at_80x24_and_wide() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.wait_for("label present").wait_for("before it clears");
    insta::assert_snapshot!("narrow", under_the_header(&terminal.text()));
    terminal.press("y").wait_for("1/3 judged").wait_for("saved");
    terminal.and_frame(|terminal| terminal.resize(140, 36));
    insta::assert_snapshot!("wide", under_the_header(&terminal.wait_for("Notes.sol").text()));
}

#[test]
fn nothing_panics_at_any_size() {
    let home = dataset();
    home.write(
        "work/contracts/Bank.sol",
        BANK.replace("require(sent);", "require(sent); // a🌞b\t漢字"),
    );
    let mut terminal = open(&home, "");
    for keys in ["", "?", "ea🌞b", "t", "/x:", "E", "h", "\x1b[Z\x1b[Z", "2", "3", "4", "5"] {
        terminal.press(keys);
        for (columns, rows) in [1, 2, 3, 4, 6, 11, 56, 120]
            .into_iter()
            .flat_map(|columns| [1, 2, 3, 4, 5, 8, 14, 16].map(|rows| (columns, rows)))
        {
            terminal.and_frame(|terminal| terminal.resize(columns, rows));
        }
        terminal.press(&ESC.repeat(2));
    }
    terminal.quit();
}

#[test]
fn a_burst_of_resizes_back_to_the_same_size_leaves_a_whole_screen() {
    let home = project();
    let mut terminal = open(&home, "");
    let before = terminal.text();
    terminal.signal(libc::SIGSTOP).resize(1, 1).resize(80, 24).signal(libc::SIGCONT);
    terminal.wait_until("the same screen", |screen| screen == before);
}

#[test]
fn tabs_and_wide_characters_stay_aligned_through_scrolling() {
    let home = project();
    let comments =
        (0..60).map(|n| format!("//{}\t{}|\n", "漢".repeat(n % 2), "漢字".repeat(n % 30)));
    home.write("work/contracts/Notes.sol", comments.collect::<String>() + NOTES);
    let mut terminal = open(&home, "");
    let first =
        terminal.press(&format!("]{ENTER}")).wait_for("select").wait_for("2 //漢    漢字|").text();
    assert!(first.contains("3 //  漢字漢字|"), "{first}");
    for key in "jjjjjjjjjjjjjjjjjjjjjjjjjlllhhh".chars() {
        let screen = terminal.and_frame(|terminal| terminal.press(&key.to_string())).screen();
        assert!(
            (2..10).all(|row| ["│", "┃"].contains(&screen.cell(row, 79).unwrap().contents())),
            "{}",
            terminal.text()
        );
    }
    terminal.press("g").wait_until("the first view, with no ghosts", |screen| screen == first);
}

#[test]
fn control_characters_show_as_marks_in_code_names_and_answers() {
    let home = project();
    home.write(
        "work/contracts/A\x1b[2J\u{202e}.sol",
        BANK.replace("require(sent);", "// \x1b[2Jcode\u{202e}"),
    );
    let server = Server::two_step("\x1b]0;said\x07\u{202e}", &[]);
    let mut terminal =
        open_wide(&home, &format!("--model {} --protocol two-step", server.model("m")));
    terminal.wait_for("contracts/A␛[2J‹U+202E›.sol").wait_for("// ␛[2Jcode‹U+202E›");
    terminal.press("r").wait_for("␛]0;said␇‹U+202E›");
    assert!(!terminal.raw().contains('\u{202e}') && !terminal.raw().contains("\x1b]0;"));
}

#[test]
fn a_character_that_is_split_between_pieces_shows_whole() {
    let home = project();
    let reply = event(&json!({"choices": [{"delta": {"content": "½ of 漢字 🌞 is left"}}]}));
    let server = Server::start(move |_| Reply::raw(reply.bytes().map(|byte| [byte])));
    let mut terminal =
        open_wide(&home, &format!("--model {} --protocol two-step", server.model("m")));
    terminal.press("r").wait_for("½ of 漢字 🌞 is left").wait_for("✗ failed");
    assert!(!terminal.raw().contains('\u{fffd}'));
}

#[test]
fn a_monstrous_line_shows_as_plain_text() {
    let home = project();
    let text = format!(
        "contract N {{\nuint x = {}\n// {}\nuint last;\n",
        "(".repeat(100_000),
        "long ".repeat(200_000)
    );
    home.write("work/contracts/Notes.sol", text);
    open(&home, "")
        .press("]")
        .wait_for("uint x = ((((")
        .wait_for("// long long")
        .wait_for("uint last;")
        .quit();
}

#[test]
fn a_long_stream_follows_through_a_resize_and_pauses_when_scrolled_back() {
    let (home, gate) = (project(), Gate::default());
    let lines = |from: u32| {
        String::from_iter(
            (from..from + 1000)
                .map(|n| format!("{} #{}\n", &digest([n.to_le_bytes()])[..12], n + 1)),
        )
    };
    let pieces =
        (0..70).map(|n| event(&json!({"choices": [{"delta": {"content": lines(n * 1000)}}]})));
    let last = event(&json!({"choices": [{"delta": {"content": "the very end"}}]}));
    let reply = Reply::raw(pieces.chain([last])).held(&gate);
    let server = Server::start(move |_| reply.clone());
    let mut terminal = open(&home, &format!("--model {} --protocol two-step", server.model("m")));
    terminal.press("r").wait_for(" #").resize(130, 30).wait_for("#70000");
    terminal.press(&format!("{TAB}{TAB}{TAB}g")).wait_for("#1 ").wait_for("paused · end follows");
    gate.open();
    terminal.wait_gone("◐");
    assert!(terminal.text().contains("#1 "));
    terminal.press("G").wait_for("the very end");
}
