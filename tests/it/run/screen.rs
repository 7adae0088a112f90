//! The Models screen, in a terminal.

use serde_json::json;

use super::*;
use crate::support::{
    server::{Gate, Reply, Server},
    terminal::{ENTER, TAB, Terminal},
};

/// With no model in sight but the catalogue's.
fn open(home: &Home, columns: u16, rows: u16) -> Terminal {
    let mut command = Terminal::command(home, "./data");
    for variable in ["HOME", "HF_HOME", "HF_HUB_CACHE", "OLLAMA_MODELS"] {
        command.env(variable, home.path(".elsewhere"));
    }
    let mut terminal = Terminal::spawn(command, columns, rows);
    terminal.wait_for("0.sol").press("5").wait_for("Endpoints");
    terminal
}

#[test]
fn it_lists_the_catalogue_and_says_where_an_endpoint_sends_code() {
    let home = dataset(1);
    home.write(
        ".home/config/settings.toml",
        "[endpoints.lab]\nurls = ['https://me:secret@gpu.example/v1']",
    );
    let mut terminal = open(&home, 120, 36);
    let text = terminal.wait_for("code goes to gpu.example").text();
    let small = text.lines().find(|line| line.contains("smollm2-135m")).unwrap();
    assert!(
        small.contains("135M")
            && small.contains("145 MB")
            && small.contains("fits")
            && !small.contains('✓'),
        "{small}"
    );
    assert!(!text.contains("secret"));
    for (columns, rows) in [(1, 1), (20, 5), (80, 24)] {
        terminal.resize(columns, rows);
    }
    terminal.wait_for("None yet. Press d").quit();
}

#[test]
fn an_endpoint_is_checked_and_its_job_paused_cancelled_and_retried() {
    let gate = Gate::default();
    let held = gate.clone();
    let server = Server::start(move |asked| match asked.path.as_str() {
        "/v1/models" => Reply::whole(200, json!({"data": []})),
        _ => Reply::text("It never ends").held(&held),
    });
    let home = dataset(1);
    home.write(
        ".home/config/settings.toml",
        format!("[endpoints.lab]\nurls = ['{}']", server.url()),
    );
    let mut terminal = open(&home, 80, 24);
    terminal.press(TAB).press("c").wait_for("✓ up").press(ENTER).wait_for("● lab");
    terminal.press("1").wait_for("0.sol").press("r");
    server.wait_for(2);
    terminal.press("5").press(TAB).wait_for("lab/two-step: running");
    terminal
        .press("p")
        .wait_for("lab/two-step: pausing")
        .press("p")
        .wait_for("lab/two-step: running");
    terminal.press("x").wait_for("lab/two-step: cancelled");
    gate.open();
    terminal.press("r").wait_for("lab/two-step: done").quit();
}
