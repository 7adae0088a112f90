//! `models pull`, against a stand-in for the hub.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering},
};

use super::{
    command, fails_with, fixture,
    hub::{COMMIT, FOLDER, Files, Hub, half, ranged, sha256},
    info, succeeds,
};
use crate::support::{
    Home,
    models::tiny,
    server::{Gate, Reply},
};

const PULL: &str = "models pull hf:owner/model";

fn gguf() -> Vec<u8> {
    fs::read(tiny("gemma3")).unwrap()
}

fn quantisations() -> Files {
    vec![("m-Q2_K.gguf".into(), vec![1; 99]), ("m-Q4_K_M.gguf".into(), gguf())]
}

fn checkpoint(change: impl Fn(&str, String) -> String) -> Files {
    let text = |name: &str| change(name, fs::read_to_string(fixture("llama").join(name)).unwrap());
    let names = ["config.json", "tokenizer.json", "tokenizer_config.json"];
    let mut files: Files = names.map(|name| (name.into(), text(name).into())).into();
    files.push(("model.safetensors".into(), fs::read(fixture("llama/model.safetensors")).unwrap()));
    files.push(("pytorch_model.bin".into(), vec![1]));
    files
}

fn is_here(home: &Home) -> bool {
    command(home, "models info hf:owner/model").output().unwrap().status.success()
}

#[test]
fn a_pull_states_its_size_and_fills_the_standard_cache() {
    let (home, hub) = (Home::new(), Hub::start(quantisations(), ranged));
    let dry = succeeds(&mut hub.command(&home, &format!("{PULL} --dry-run")));
    let size = solscope::models::size_text(gguf().len() as u64);
    assert_eq!(dry.err, format!("hf:owner/model: {size} to download from owner/model\n"));
    assert!(hub.downloads(".gguf").is_empty());

    let ran = succeeds(hub.command(&home, PULL).env("HF_TOKEN", "hf_secret"));
    assert!(ran.err.starts_with(&dry.err));
    assert_eq!(
        ran.out.trim(),
        home.path(&format!("{FOLDER}/snapshots/{COMMIT}/m-Q4_K_M.gguf")).to_str().unwrap()
    );
    assert_eq!(
        fs::read(home.path(&format!("{FOLDER}/blobs/{}", sha256(&gguf())))).unwrap(),
        gguf()
    );
    assert_eq!(home.read(&format!("{FOLDER}/refs/main")), COMMIT);
    let downloads = hub.downloads(".gguf");
    assert_eq!(downloads.len(), 1);
    assert_eq!(downloads[0].authorization.as_deref(), Some("Bearer hf_secret"));

    assert_eq!(succeeds(&mut command(&home, PULL)).out, ran.out, "it needs no hub now");
    assert_eq!(info(&home, "hf:owner/model:q4_k_m")["sha256"], sha256(&gguf()));
}

#[test]
fn a_download_that_drops_is_resumed_or_restarted() {
    for honours_range in [true, false] {
        let hub = Hub::start(quantisations(), move |asked, content| match asked.header("range") {
            None => half(content),
            Some(_) if honours_range => ranged(asked, content),
            Some(_) => Reply::raw([content]),
        });
        let home = Home::new();
        let ran = succeeds(&mut hub.command(&home, PULL));
        let ranges: Vec<_> =
            hub.downloads(".gguf").iter().map(|it| it.header("range").is_some()).collect();
        assert_eq!(ranges, [false, true], "{}", ran.err);
    }
}

#[test]
fn a_partial_file_is_no_model_and_the_next_pull_goes_on_from_it() {
    static MENDED: AtomicBool = AtomicBool::new(false);
    let hub = Hub::start(quantisations(), |asked, content| match MENDED.load(Ordering::SeqCst) {
        true => ranged(asked, content),
        false => half(content),
    });
    let home = Home::new();
    fails_with(&mut hub.command(&home, PULL), "the same command resumes it");
    assert!(!is_here(&home));

    MENDED.store(true, Ordering::SeqCst);
    let ran = succeeds(&mut hub.command(&home, PULL));
    let held = gguf().len() / 2;
    assert!(ran.err.contains(&solscope::models::size_text((gguf().len() - held) as u64)));
    let last = hub.downloads(".gguf").pop().unwrap();
    assert_eq!(last.header("range"), Some(format!("bytes={held}-").as_str()));
    assert!(is_here(&home));
}

#[test]
fn wrong_bytes_are_deleted() {
    let hub = Hub::start(quantisations(), |_, content| Reply::raw([vec![7; content.len()]]));
    let home = Home::new();
    fails_with(&mut hub.command(&home, PULL), "does not match the hub's hash");
    assert_eq!(fs::read_dir(home.path(&format!("{FOLDER}/blobs"))).unwrap().count(), 0);
}

#[test]
fn a_damaged_partial_file_is_fetched_anew() {
    let (home, hub) = (Home::new(), Hub::start(quantisations(), ranged));
    home.write(&format!("{FOLDER}/blobs/{}.incomplete", sha256(&gguf())), "rubbish");
    let ran = succeeds(&mut hub.command(&home, PULL));
    assert_eq!(fs::read(ran.out.trim()).unwrap(), gguf());
}

#[test]
fn two_pulls_at_once_download_once() {
    let (home, gate) = (Home::new(), Gate::default());
    let held = gate.clone();
    let hub = Hub::start(quantisations(), move |_, content| {
        Reply::raw(content.chunks(content.len() / 2 + 1)).held(&held)
    });
    let start =
        || hub.command(&home, PULL).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = start();
    hub.0.wait_for(4);
    let mut second = start();
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().starts_with("waiting")));
    gate.open();
    for pull in [first, second] {
        let path = String::from_utf8(pull.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(fs::read(path.trim()).unwrap(), gguf());
    }
    assert_eq!(hub.downloads(".gguf").len(), 1);
}

#[test]
fn what_the_hub_lacks_is_named_and_the_rest_still_arrives() {
    let (home, hub) = (Home::new(), Hub::start(quantisations(), ranged));
    fails_with(
        &mut hub.command(&home, &format!("{PULL}:Q5_0")),
        "has no Q5_0; it has Q2_K, Q4_K_M",
    );
    fails_with(&mut command(&home, PULL), "HF_HUB_OFFLINE");
    let ran =
        crate::support::Ran::of(&mut hub.command(&home, "models pull hf:no/such hf:owner/model"));
    assert!(ran.code == Some(1) && ran.err.contains("set HF_TOKEN"), "{}", ran.err);
    assert!(is_here(&home));
}

#[test]
fn a_llama_checkpoint_is_converted_on_pull() {
    let (home, hub) = (Home::new(), Hub::start(checkpoint(|_, text| text), ranged));
    assert!(succeeds(&mut hub.command(&home, PULL)).err.contains("then convert to GGUF"));
    assert_eq!(info(&home, "hf:owner/model")["quantisation"], "Q8_0");
    assert!(hub.downloads(".bin").is_empty());
}

#[test]
fn another_checkpoint_is_refused_before_its_weights_arrive() {
    for (file, from, to, why) in [
        ("config.json", "\"llama\"", "\"phi3\"", "its architecture is phi3"),
        ("config.json", "\"llama3\"", "\"yarn\"", "its rotary scaling is yarn"),
        ("tokenizer.json", "ByteLevel", "Metaspace", "not a byte-level BPE"),
    ] {
        let files =
            checkpoint(|name, text| if name == file { text.replace(from, to) } else { text });
        let (home, hub) = (Home::new(), Hub::start(files, ranged));
        for cause in [why, "convert_hf_to_gguf.py"] {
            fails_with(&mut hub.command(&home, PULL), cause);
        }
        assert!(hub.downloads(".safetensors").is_empty());
    }
}
