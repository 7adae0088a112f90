//! `data build`

use std::fs;

use serde_json::json;
use solscope::{
    domain::{Span, Truth},
    workbench::{
        Options, Workbench,
        tune::{Gathered, Labelling},
    },
};

use super::{contract, dataset, lines, numbered, side};
use crate::{
    models::{command, fails_with, succeeds},
    support::{Home, models::tiny},
};

fn home(contracts: &[(String, String, Vec<&str>)]) -> Home {
    let home = Home::new();
    dataset(&home, "set", contracts);
    home
}

fn pair() -> Home {
    home(&[
        ("clean.sol".into(), contract(0), vec![]),
        ("weak.sol".into(), contract(1), vec!["RENT", "LE"]),
    ])
}

#[test]
fn a_contract_gives_the_paper_s_styles() {
    let home = pair();
    home.ok("data build set -o out --test 0");
    let mut shown = lines(&home, "out/train.jsonl");
    shown.sort_by_key(ToString::to_string);
    insta::assert_snapshot!(format!("{:#}", json!(shown)));
}

#[test]
fn training_text_is_what_detect_llama_sends() {
    let home = pair();
    let model = tiny("gemma3").display().to_string();
    let sent = |settings: &str| {
        let run = format!("run set --model {model} --protocol detect-llama --dry-run {settings}");
        let requests = home.json(&run)["requests"].as_array().unwrap().clone();
        requests.iter().map(|sent| sent["request"]["prompt"].clone()).collect::<Vec<_>>()
    };
    home.ok("data build set -o trl --test 0 --style trl --detect-only");
    home.ok("data build set -o chat --test 0 --style openai");
    let (raw, chat) = (lines(&home, "trl/train.jsonl"), lines(&home, "chat/train.jsonl"));
    assert_eq!((raw.len(), chat.len()), (2, 2));
    assert!(raw.iter().all(|line| sent("").contains(&line["prompt"])));
    for line in chat {
        let [asked @ .., answer] = &line["messages"].as_array().unwrap()[..] else { panic!() };
        assert!(sent("--set chat=true").contains(&json!(asked)));
        assert_eq!(answer["role"], "assistant");
    }
}

#[test]
fn only_a_fully_assessed_contract_is_called_clean() {
    let home = pair();
    for name in ["unsure", "found", "unlabelled"] {
        home.write(&format!("set/contracts/{name}.sol"), contract(name.len()));
    }
    home.write(
        "set/labels.csv",
        home.read("set/labels.csv") + "unsure.sol,RENT,0\nfound.sol,UE,1\n",
    );
    let said = home.ok("data build set -o out --test 0");
    assert_eq!(side(&home, "out", "train"), ["clean.sol", "found.sol", "weak.sol"]);
    assert!(
        said.contains("1 contract with no finding, but not assessed for every class"),
        "{said}"
    );
    assert!(said.contains("1 contract with no label"), "{said}");
}

#[test]
fn the_limit_is_in_the_model_s_tokens_and_without_comments() {
    let padded = format!("/*{}*/{}", "x".repeat(5000), contract(1));
    let long = format!("contract L {{{}}}", "function a() public {}\n".repeat(40));
    let home = home(&[("padded.sol".into(), padded, vec![]), ("long.sol".into(), long, vec![])]);
    let build = |model: &std::path::Path| {
        home.ok(&format!(
            "data build set -o out --test 0 --token-limit 500 --model {}",
            model.display()
        ))
    };
    assert!(build(&tiny("gemma3")).contains("1 contract over 500 tokens"));
    assert_eq!(side(&home, "out", "train"), ["padded.sol"]);
    assert!(!build(&crate::support::models::smollm2()).contains("Left out"));
}

#[test]
fn the_split_follows_its_seed() {
    let home = home(&numbered(40));
    let test = |seed: u64| {
        home.ok(&format!("data build set -o out --test 0.25 --seed {seed}"));
        side(&home, "out", "test")
    };
    let (first, other, again) = (test(1), test(2), test(1));
    assert_eq!((first.len(), &first), (10, &again));
    assert_ne!(first, other);
    assert_eq!(fs::read_dir(home.path("out/test/contracts")).unwrap().count(), 10);
    assert_eq!(home.json("score out/test")["systems"][0]["contracts"], 10, "it opens as a dataset");
}

#[test]
fn near_duplicates_stay_on_one_side() {
    let mut contracts = numbered(12);
    let token: String = (20..32).map(contract).collect();
    for (name, twin) in [
        ("original", token.clone()),
        ("one-name", token.replace("C20", "Doge")),
        ("all-names", token.replace('v', "q").replace('w', "k").replace("x", "z")),
        ("extended", format!("{token}{}", contract(99))),
        ("reformatted", token.replace(" = ", "=").replace('\n', "\r\n\t")),
    ] {
        contracts.push((format!("twin-{name}.sol"), twin, vec!["LE"]));
    }
    let home = home(&contracts);
    let mut tested = Vec::new();
    for seed in 0..8 {
        let said = home.ok(&format!("data build set -o out --test 0.5 --seed {seed}"));
        assert!(said.contains("5 contracts have a near-duplicate"), "{said}");
        tested.push(side(&home, "out", "test").iter().filter(|it| it.starts_with("twin")).count());
    }
    tested.sort();
    tested.dedup();
    assert_eq!(tested, [0, 5]);
}

#[test]
fn a_further_dataset_and_its_twins_are_never_tested_on() {
    let home = home(&numbered(3));
    dataset(
        &home,
        "more",
        &[("copy.sol".into(), contract(1), vec![]), ("new.sol".into(), contract(7), vec![])],
    );
    home.ok("data build set --also more -o out --test 0.9");
    assert_eq!(side(&home, "out", "test"), ["0.sol", "2.sol"]);
}

#[test]
fn judgements_are_training_data() {
    let home = Home::new();
    for number in 0..3 {
        home.write(&format!("project/{number}.sol"), contract(number));
    }
    fails_with(&mut command(&home, "data build project -o out"), "no contract has a label");

    let (path, session) = (Some(home.path("project")), Some(home.path("work.audit")));
    let mut workbench = Workbench::open(&Options { path, session, ..Options::default() }).unwrap();
    workbench.review(&"0.sol".into(), true).unwrap();
    let (place, class) = (vec![Span::line(5)], Some("reentrancy".into()));
    workbench.add_finding(&"1.sol".into(), place, class, "Drained", "", None).unwrap();
    drop(workbench);
    fs::remove_dir_all(home.path("project")).unwrap();

    succeeds(&mut command(&home, "data build work.audit -o out --test 0 --detect-only"));
    let answer = |name: &str| {
        let mut lines = lines(&home, "out/train.jsonl").into_iter();
        lines
            .find(|it| it["input"].as_str().unwrap().contains(name))
            .map(|it| it["output"].to_string())
    };
    assert!(answer("C0").unwrap().contains("none of the following"));
    assert!(answer("C1").unwrap().ends_with("Reentrancy\""));
    assert_eq!(answer("C2"), None);
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let home = pair();
    home.write("out/test/contracts/mine.sol", "contract Mine {}");
    fails_with(&mut command(&home, "data build set -o out"), "out holds other files");
    assert!(home.path("out/test/contracts/mine.sol").exists());
}

#[test]
fn a_judged_dataset_keeps_all_its_labels_and_holds_no_source() {
    let home = Home::new();
    dataset(&home, "data", &numbered(4));
    let (path, session) = (Some(home.path("data")), Some(home.path("work.audit")));
    let options = Options { path, session, ..Options::default() };
    let (place, class) = (vec![Span::line(5)], Some("RENT".into()));
    let mut workbench = Workbench::open(&options).unwrap();
    workbench.add_finding(&"0.sol".into(), place, class, "Drained", "", None).unwrap();

    let gathered = Gathered::from(&options, Labelling::Truth(Truth::Mine), &[]).unwrap();
    let material = &gathered.materials[0];
    let labels = material.paths.iter().map(|path| material.labels[path]["RENT"]);
    assert_eq!(Vec::from_iter(labels), [true, false, false, true]);
    home.write("data/contracts/1.sol", "contract Later {}");
    assert_eq!(&*(material.read)(&"1.sol".into()).unwrap().text, "contract Later {}");
}
