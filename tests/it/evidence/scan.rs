//! `solscope scan`

use serde_json::json;

use crate::support::{Home, repository};

const VAULT: &str = r#"pragma solidity ^0.8.0;
contract Vault {
    mapping(address => uint) owed;
    function take() external {
        msg.sender.call{value: owed[msg.sender]}("");
        owed[msg.sender] = 0;
    }
}
"#;

fn project() -> Home {
    let home = Home::new();
    home.write("app/src/Vault.sol", VAULT);
    home.write("app/src/Empty.sol", "contract Empty {}");
    home
}

#[test]
fn one_contract_shows_every_class_and_several_only_what_is_supported() {
    let home = project();
    insta::assert_snapshot!(home.ok("scan app/src/Vault.sol") + "\n" + &home.ok("scan app"));
    assert!(home.ok("scan app --show refuted").contains("src/Empty.sol"));
}

#[test]
fn json_has_every_class_and_paths_from_the_one_given() {
    let home = project();
    let vault = &home.json("scan app/src")["contracts"][1];
    let found = &vault["classes"]["reentrancy"];
    assert_eq!(
        (&vault["path"], &found["evidence"], &found["lines"]),
        (&json!("Vault.sol"), &json!("supported"), &json!([5, 6]))
    );
    assert_eq!(vault["classes"].as_object().unwrap().len(), 9);
    let other = &home.json("scan app --taxonomy scrawld --exclude '**/Empty.sol'")["contracts"][0];
    assert_eq!(
        (&other["classes"]["RENT"], &other["classes"]["LE"]["evidence"]),
        (found, &json!("refuted"))
    );
}

#[test]
fn it_starts_no_session() {
    let home = project();
    home.ok("scan app --session named.db");
    let files = ignore::WalkBuilder::new(home.path("")).standard_filters(false).build().flatten();
    let written = files.map(|file| file.into_path()).filter(|path| path.is_file());
    let kinds: Vec<_> = written
        .filter(|path| path.extension().is_none_or(|kind| kind != "sol" && kind != "log"))
        .collect();
    assert!(kinds.is_empty(), "{kinds:?}");
}

#[test]
fn fail_on_sets_the_exit_code() {
    let home = project();
    assert_eq!(home.run("scan app --fail-on supported").code, Some(1));
    assert_eq!(home.run("scan app --fail-on possible --include '**/Empty.sol'").code, Some(0));
    assert_eq!(home.run("scan app --fail-on refuted").code, Some(2));
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let home = project();
    home.write("app/src/Binary.sol", [0; 900]);
    let ran = home.run("scan app");
    assert_eq!(ran.code, Some(1));
    assert!(ran.err.contains("Binary.sol") && ran.out.contains("Vault.take"), "{ran:?}");
}

#[test]
fn a_file_gives_the_same_evidence_however_it_was_saved() {
    let home = project();
    let clean = home.json("scan app");
    let utf16 =
        [0xfeff].into_iter().chain(VAULT.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin1 = [VAULT.as_bytes(), b"// caf\xe9"].concat();
    for saved in [
        VAULT.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{VAULT}").into_bytes(),
        utf16,
        latin1,
    ] {
        home.write("app/src/Vault.sol", saved);
        assert_eq!(home.json("scan app"), clean);
    }
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_steer_the_terminal() {
    let home = Home::new();
    home.write("app/a\x1b[2J\u{202e}.sol", VAULT);
    assert!(home.ok("scan app").contains("a␛[2J‹U+202E›.sol"));
}

#[test]
fn a_folder_with_no_contract_is_an_error() {
    let home = Home::new();
    home.write("app/notes.txt", "");
    let ran = home.run("scan app");
    assert_eq!(ran.code, Some(1));
    assert!(ran.err.contains("no contract"), "{}", ran.err);
}

#[test]
fn every_bug_of_the_demo_is_supported() {
    let demo = repository("sessions/demo");
    let scan = Home::new().json(&format!("scan '{}/contracts'", demo.display()));
    let labels = std::fs::read_to_string(demo.join("labels.csv")).unwrap();
    let bugs: Vec<_> =
        labels.lines().filter_map(|row| row.strip_suffix(",1")?.split_once(',')).collect();
    assert!(bugs.len() >= 9);
    for (path, class) in bugs {
        let contract =
            scan["contracts"].as_array().unwrap().iter().find(|contract| contract["path"] == path);
        assert_eq!(contract.unwrap()["classes"][class]["evidence"], "supported", "{path}");
    }
}
