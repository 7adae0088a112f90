use solscope::domain::{Ending, ModelCard, Step, System, Timings};

use super::{Lab, RE, UN, ending, metrics_screen::panes, system};
use crate::support::{
    server::{self, Gate, Reply, Server},
    terminal::{ENTER, ESC, Terminal},
};

const PROSE: &str = "\
1. **Reentrancy:** The contract is vulnerable. `withdraw` pays before it clears the balance.
2. **Unchecked calls:** Not present. The result of the call is required.";

fn open(lab: &Lab, columns: u16, rows: u16) -> Terminal {
    let mut command = Terminal::command(&lab.home, "set --session s.audit");
    // So that the models on this machine take no pane.
    command.env("HF_HUB_CACHE", lab.home.path("hub"));
    let mut terminal = Terminal::spawn(command, columns, rows);
    terminal.wait_for("Compare").press("2");
    // Triage shows some of the same words.
    terminal.wait_until("Compare", |text| text.contains("● flagged") || text.contains("PUBLISHED"));
    terminal
}

fn prose(text: &str, total_ms: u32) -> Vec<Step> {
    let timings = Timings { prompt_tokens: 90, tokens: 41, first_token_ms: 100, total_ms };
    let timings = (total_ms > 0).then_some(timings);
    vec![Step { name: Step::DETECTION.into(), text: text.into(), timings, ..Step::default() }]
}

/// Four recorded systems. On Bank one is right, one misses, one overcalls and one loops.
fn four() -> Lab {
    let mut lab = Lab::dataset();
    let miss = "Reentrancy is not present, as the balance is cleared.";
    lab.record("dense-1b", 1, "Bank", &[(RE, 8)], |a| a.steps = prose(PROSE, 500));
    lab.record("experts-7b", 1, "Bank", &[], |a| a.steps = prose(miss, 300));
    lab.record("imported", 1, "Bank", &[(RE, 8), (UN, 8)], |a| {
        a.steps = prose("It is all unsafe.", 0)
    });
    lab.record("space-3b", 1, "Bank", &[], |attempt| {
        attempt.steps = prose(&"the contract ".repeat(9), 200);
        ending(Ending::Looped)(attempt);
    });
    lab.record("dense-1b", 1, "Shelf", &[(RE, 5)], |a| {
        a.steps = prose(&format!("Reentrancy: present in put.{}", "\nTruly.".repeat(99)), 3_600_000)
    });
    for (name, architecture, family, parameters) in [
        ("dense-1b", "gemma3", "dense", 1),
        ("experts-7b", "deepseek2", "MoE", 7),
        ("space-3b", "granitehybrid", "state space", 3),
    ] {
        let card = ModelCard {
            architecture: architecture.into(),
            family: family.into(),
            parameters: parameters * 1_000_000_000,
            quantisation: "Q8_0".into(),
            bytes: 1,
        };
        lab.workbench
            .store
            .record(&[], &[System { card: Some(card), ..system(name) }], &[])
            .unwrap();
    }
    lab
}

fn add(terminal: &mut Terminal, letter: char, name: &str, server: &Server) {
    terminal.press("a").wait_for("Add a pane").press(&server.model(name)).press(ENTER);
    terminal.wait_for(&format!("{letter} {name}"));
}

#[test]
fn four_panes_at_80x24_and_wide() {
    let lab = four();
    let mut terminal = open(&lab, 80, 24);
    insta::assert_snapshot!("narrow", panes(terminal.wait_for("looped")));

    insta::assert_snapshot!("wide", panes(terminal.resize(190, 24).wait_for("Q8_0")));
}

#[test]
fn table_three_stands_in_where_there_is_nothing_to_stream() {
    let lab = Lab::dataset();
    let mut terminal = open(&lab, 80, 24);
    insta::assert_snapshot!(panes(terminal.wait_for("PUBLISHED")));
    terminal.press("f").wait_for("A gemma3-1b").wait_for("Press r to ask it.");
    terminal.press("t").wait_for("PUBLISHED");
}

#[test]
fn a_key_walks_the_disagreements_across_contracts() {
    let lab = four();
    let mut terminal = open(&lab, 120, 30);
    terminal.wait_for("2. Unchecked calls").press("n").wait_gone("2. Unchecked calls");
    terminal.wait_for("Reentrancy is supported").wait_for("clears the balance");
    terminal
        .press("n")
        .wait_for("Unchecked Calls is")
        .wait_for("It says nothing of Unchecked Calls.");
    terminal.press("n").wait_for("Shelf.sol 3/3").wait_for("Reentrancy is refuted");
    terminal.press("N").wait_for("Bank.sol 1/3").press(ESC).wait_for("clears the balance");
}

#[test]
fn a_replay_says_so_and_holds_its_verdicts_back() {
    let lab = four();
    let mut terminal = open(&lab, 160, 30);
    terminal.wait_for("looped").press("p");
    terminal.wait_until("four replays to end", |screen| {
        screen.matches("REPLAY · answered").count() == 3 && screen.contains("REPLAY · looped")
    });
    // At the slowest pace, it takes ten seconds.
    terminal
        .press("[")
        .wait_for("present in put")
        .press("p")
        .wait_for("REPLAY · first 0.1s")
        .wait_for("…   ");
    assert!(!terminal.text().contains("● ✗"));
    terminal.press("p").wait_gone("REPLAY").wait_for("● ✗");
}

#[test]
fn one_failing_pane_leaves_the_others_running() {
    let gate = Gate::default();
    let held = gate.clone();
    let good = Server::start(move |asked| match asked.is_analysis() {
        true => Reply::text(&server::analysis(&[RE])),
        false => Reply::text(PROSE).held(&held),
    });
    let bad = Server::start(|_| Reply::error(400, "no such model"));
    let lab = Lab::dataset();
    let mut terminal = open(&lab, 120, 30);
    terminal.wait_for("PUBLISHED");
    add(&mut terminal, 'A', "good", &good);
    add(&mut terminal, 'B', "bad", &bad);
    terminal.press("r").wait_for("✗ failed").wait_for("LIVE").wait_for("clears the balance");
    gate.open();
    terminal.wait_for("answered").wait_for("● ✓");
    terminal.press("r");
    good.wait_for(4);
    terminal.wait_for("answered").quit();
    assert_eq!(lab.row("good/two-step", "raw", "")["classes"][RE]["tp"], 1.0);
}

#[test]
fn no_size_is_too_small() {
    let lab = four();
    let mut terminal = open(&lab, 80, 24);
    terminal.wait_for("looped");
    for keys in ["z", "z", "t"] {
        terminal.and_frame(|terminal| terminal.press(keys));
        super::metrics_screen::try_sizes(&mut terminal);
    }
    terminal.resize(80, 24).wait_for("Micro average").quit();
}
