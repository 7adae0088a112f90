use std::time::Duration;

use serde_json::json;

use super::*;
use crate::support::{
    models,
    server::{Gate, Reply, Server, analysis},
    terminal::{DOWN, ENTER, ESC},
};

#[test]
fn a_real_model_streams_beside_the_code_and_its_answer_is_stored() {
    let home = dataset();
    let mut terminal = open(&home, &format!("--model {}", models::smollm2().display()));
    terminal.press("r").wait_until("the model's words", |screen| {
        let answer = screen.lines().skip_while(|line| !line.contains("── detection")).nth(1);
        answer
            .and_then(|line| line.rsplit('│').nth(1))
            .is_some_and(|text| text.contains(char::is_alphabetic))
    });
    assert!(
        terminal.text().contains("local only") && terminal.text().contains("function withdraw")
    );
    terminal.press("X").wait_for("1 unanswered");
    terminal.press("I").wait_for("Sent about Bank.sol").wait_for("temperature 0.7").quit();
    assert!(!terminal.raw().contains("llama_"), "llama.cpp's log reached the screen");
}

#[test]
fn an_answer_streams_and_then_scores_and_replays() {
    let (home, gate) = (dataset(), Gate::default());
    let held = gate.clone();
    let server = Server::start(move |asked| match asked.is_analysis() {
        true => Reply::text(&analysis(&["reentrancy"])),
        false => Reply::text(&format!("<think>secret musing</think>{PROSE} ")).held(&held),
    });
    let mut terminal = open_wide(&home, &format!("--model {}", server.model("m")));
    terminal.press("I").wait_for("What a run would send").press(&format!("{ESC}r"));
    terminal.wait_for("◐ m/two-step").wait_for("▸ thinking").wait_for("◐ Bank.sol");
    assert!(!terminal.text().contains("secret musing"));
    terminal.press("Z").wait_for("secret musing");
    gate.open();
    terminal.wait_for("m/two-step · run 1").wait_for("TP 1  FP 0").wait_for("×3").wait_gone("◐");
    terminal.press("p").wait_for("replay · m/two-step");
    terminal.press("r").wait_for("m/two-step · run 2/2");
}

#[test]
fn the_speed_shows_while_the_answer_streams() {
    let (home, gate) = (dataset(), Gate::default());
    let reply = Reply::text(PROSE).paced(Duration::from_millis(40)).held(&gate);
    let server = Server::start(move |_| reply.clone());
    let mut terminal = open_wide(&home, &format!("--model {}", server.model("m")));
    terminal.press("r").wait_until("an estimate in the pane's title", |screen| {
        let title = screen.lines().find_map(|line| line.split_once("◐ m/two-step"));
        let speed = title.and_then(|(_, rest)| rest.split_once('~')?.1.split_once(" tok/s"));
        speed
            .and_then(|(speed, _)| speed.parse().ok())
            .is_some_and(|speed| (1..=40).contains(&speed))
    });
}

#[test]
fn a_critic_reorders_the_list_under_a_cursor_that_stays() {
    let home = project();
    home.write("work/contracts/Bank.sol", BANK.replace("    function deposit", "    function end() external { selfdestruct(payable(msg.sender)); }\n    function deposit"));
    let server = Server::start(|asked| match asked.schema() {
        Some(_) => Reply::json(json!({"correctness": 0, "severity": 2, "profitability": 2})),
        None => Reply::text("I doubt it."),
    });
    let mut terminal = open_wide(&home, "");
    let title = saved_rows(&home)[0].finding.title.clone();
    terminal.press("c").wait_for("Model").press(&format!("{}{ENTER}", server.model("m")));
    terminal.wait_for("correctness 0, severity 2").wait_for("I doubt it.").wait_for("0/2 judged");
    assert!(selected(&terminal.text()).contains("○ 1.0"), "{}", terminal.text());
    assert_eq!(saved_rows(&home)[1].finding.title, title);
}

#[test]
fn a_question_and_its_answer_are_kept() {
    let home = project();
    let server = Server::start(|_| Reply::text("Nobody, as it happens."));
    let mut terminal = open_wide(&home, &format!("--model {}", server.model("m")));
    terminal.press(&format!("v{DOWN}iWho pays?{ENTER}")).wait_for("asked m L11-12").quit();
    assert!(server.asked()[0].prompt().contains("Who pays?"));
    open_wide(&home, "").wait_for("Who pays?").wait_for("Nobody, as it happens.");
}

#[test]
fn a_headless_run_shows_as_it_arrives() {
    let home = dataset();
    let server = Server::two_step("It is all fine.", &[]);
    let mut terminal = open(&home, "");
    home.ok(&format!("run {OPEN} --model {} --runs 1", server.model("m")));
    terminal.wait_for("m/two-step · run 1").wait_for("FN 1  TN 3").wait_for("It is all fine.");
}

#[test]
fn the_header_names_a_host_that_code_would_go_to() {
    open_wide(&project(), "--model m@https://models.example/v1")
        .wait_for("code goes to models.example");
}

#[test]
fn a_model_that_cannot_load_is_one_sentence_and_the_workbench_stays_up() {
    let home = project();
    home.write("page.gguf", "<!DOCTYPE html><html></html>");
    let mut terminal = open(&home, "--model page.gguf");
    terminal.press("r").wait_for("✗").wait_for("page.gguf").press("y").wait_for("1/1 judged");
}
