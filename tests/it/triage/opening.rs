use serde_json::json;

use super::*;
use crate::support::{
    server::{Reply, Server},
    terminal::{ENTER, ESC},
};

#[test]
fn without_a_terminal_it_says_what_to_use() {
    let ran = project().run("work");
    assert_eq!(ran.code, Some(2));
    assert!(
        ran.err.contains("needs a terminal") && ran.err.contains("solscope scan"),
        "{}",
        ran.err
    );
}

#[test]
fn a_path_that_does_not_exist_is_named_on_a_restored_terminal() {
    let mut terminal = Terminal::open(&Home::new(), "nowhere");
    assert!(!terminal.ended().success());
    assert!(terminal.text().contains("nowhere") && !terminal.screen().alternate_screen());
}

#[test]
fn with_no_contracts_it_offers_the_demo() {
    let home = Home::new();
    let mut terminal = Terminal::open(&home, "");
    terminal
        .wait_for("Open the demo")
        .wait_for("under 1 MB")
        .press(ESC)
        .wait_for("enter offers the demo");
    terminal
        .press(ENTER)
        .wait_for("Open the demo")
        .press(ENTER)
        .wait_for("replay")
        .wait_for("all classes")
        .quit();
}

#[test]
fn one_file_of_a_project_opens_on_that_file() {
    let home = project();
    home.write("work/foundry.toml", "[profile.default]\nsrc = \"contracts\"\n");
    Terminal::open(&home, "work/contracts/Notes.sol")
        .wait_for("0/1 judged")
        .wait_for("function write");
}

#[test]
fn an_address_opens_and_a_proxy_offers_its_implementation() {
    let [proxy, implementation] = ["1", "2"].map(|digit| format!("0x{}", digit.repeat(40)));
    let behind = implementation.clone();
    let server = Server::start(move |asked| {
        let is_proxy = !asked.path.contains(&behind);
        let (name, source) = if is_proxy { ("Notes", NOTES) } else { ("Bank", BANK) };
        let implementations = Vec::from_iter(is_proxy.then(|| json!({"address": behind})));
        Reply::whole(
            200,
            json!({
                "match": "match",
                "sources": {format!("{name}.sol"): {"content": source}},
                "compilation": {"name": name},
                "proxyResolution": {"isProxy": is_proxy, "implementations": implementations},
            }),
        )
    });
    let home = Home::new();
    let mut command = Terminal::command(&home, &format!("{proxy} --chain 10"));
    command.env("SOLSCOPE_SOURCIFY_URL", server.url());
    command.env_remove("ETHERSCAN_API_KEY");
    let mut terminal = Terminal::spawn(command, 100, 24);
    terminal.wait_for(&format!("1  its implementation {implementation}"));
    terminal.press(ENTER).wait_for("function withdraw");
    assert!(server.asked()[0].path.contains(&format!("/10/{proxy}")));
    assert!(home.run("0x123").err.contains("40 hex digits"));
}

#[test]
fn a_download_waits_until_its_size_has_been_agreed_to() {
    let hub = Server::start(|asked| {
        let file = json!({"type": "file", "path": "m-Q4_K_M.gguf", "rfilename": "m-Q4_K_M.gguf", "size": 2_500_000_000_u64, "oid": "a".repeat(40),
            "lfs": {"oid": "b".repeat(64), "sha256": "b".repeat(64), "size": 2_500_000_000_u64}});
        match &asked.path {
            path if path.contains("/resolve/") => Reply::error(404, "gone"),
            path if path.contains("/tree/") => Reply::whole(200, json!([file])),
            _ => Reply::whole(200, json!({"sha": "c".repeat(40), "siblings": [file]})),
        }
    });
    let home = project();
    let mut command = Terminal::command(&home, &format!("{OPEN} --model hf:owner/m"));
    command.env("HF_ENDPOINT", hub.url());
    command.env("HF_HUB_CACHE", home.path("hub"));
    let mut terminal = Terminal::spawn(command, 80, 24);
    let downloads = || hub.asked().iter().filter(|asked| asked.path.contains("/resolve/")).count();
    terminal.wait_for("supported").press("r").wait_for("Download 2.5 GB?");
    terminal
        .press(&format!("y{ESC}"))
        .wait_gone("Download")
        .press("r")
        .wait_for("Download 2.5 GB?");
    assert_eq!(downloads(), 0);
    terminal.press(ENTER).wait_for("✗");
    assert!(downloads() > 0);
}

#[test]
fn it_opens_on_the_gravest_finding_under_the_path() {
    let home = project();
    home.write("work/foundry.toml", "[profile.default]\nsrc = \"contracts\"\n");
    let timed = "pragma solidity ^0.8.0;\ncontract Alarm { function ring() external {
        if (block.timestamp % 2 == 0) payable(msg.sender).transfer(1); } }";
    home.write("work/contracts/Alarm.sol", timed);
    home.write("work/contracts/Abacus.sol", NOTES.replace("Notes", "Abacus"));
    let claim = json!({"ruleId": "reentrancy-eth", "level": "error", "message": {"text": "It pays first."},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "contracts/Bank.sol"}, "region": {"startLine": 11}}}]});
    let run = json!({"tool": {"driver": {"name": "Slither"}}, "results": [claim]});
    home.write("s.sarif", json!({"version": "2.1.0", "runs": [run]}).to_string());
    home.ok("import s.sarif --dataset work --session work.audit");
    let mut terminal = open(&home, "");
    assert!(terminal.text().contains("function withdraw"), "{}", terminal.text());
    terminal.press("[").wait_for("contract Alarm").wait_for("▸ ○");

    let mut terminal = Terminal::open(&home, "work/contracts/Abacus.sol");
    assert!(terminal.wait_for(" judged").text().contains("contract Abacus"));
}

#[test]
fn with_nothing_in_scope_it_says_why() {
    let home = Home::new();
    home.write("work/foundry.toml", "");
    home.write("work/test/Bank.t.sol", BANK);
    let mut terminal = Terminal::open(&home, "work");
    terminal.wait_for("Open the demo").press(ESC).wait_for("! says why");
    terminal.press("!").wait_for("1 file out of scope");
}
