use serde_json::json;
use solscope::{
    corpus::{self, Corpus, Layout, Scope},
    domain::{Contract, Labels},
};

use super::{failure, home_with, open, paths, taxonomy, try_open};
use crate::support::{Home, repository};

/// SmartBugs' layout. `both.sol` stands in two folders; the two `token.sol` differ.
pub fn smartbugs() -> Home {
    let home = Home::new();
    let both = "contract B {\n  function f() {\n    a.send(1);\n  }\n}\n";
    let files = [
        ("arithmetic/token.sol", "contract T { uint a; }".to_owned()),
        ("other/token.sol", "contract T { uint b; }".into()),
        ("reentrancy/both.sol", format!("// <yes> <report> REENTRANCY\n{both}")),
        (
            "unchecked_low_level_calls/both.sol",
            format!("/*\n * @vulnerable_at_lines: 6\n */\n{both}"),
        ),
    ];
    let entries = files.map(|(path, text)| {
        home.write(&format!("sb/dataset/{path}"), text);
        let category = path.split('/').next();
        json!({ "path": format!("dataset/{path}"), "vulnerabilities": [{ "category": category }] })
    });
    home.write("sb/vulnerabilities.json", json!(entries).to_string());
    home
}

/// Each contract's count of assessed classes, and those that are present.
fn labels(corpus: &Corpus) -> Vec<String> {
    let labels = corpus.labels.iter().flatten();
    let line = labels.map(|(path, classes)| {
        let present = classes.iter().filter(|(_, present)| **present).map(|(id, _)| id.as_str());
        format!("{path} {} {}", classes.len(), Vec::from_iter(present).join("+"))
    });
    line.collect()
}

#[test]
fn a_file_in_two_folders_is_one_contract_with_both_labels() {
    let home = smartbugs();
    let corpus = open(home.path("sb"));
    assert_eq!(
        labels(&corpus),
        [
            "arithmetic/token.sol 9 arithmetic",
            "other/token.sol 9 ",
            "reentrancy/both.sol 9 reentrancy+unchecked_low_level_calls"
        ]
    );
    assert_eq!(corpus.contracts().len(), 3);
    assert_eq!(corpus.asked_files().len(), 4);
    let found = |name| corpus.find(name).map(|contract| contract.path.as_str());
    for name in
        ["unchecked_low_level_calls/both.sol", "both", "C:\\sb\\dataset\\Reentrancy\\both.sol"]
    {
        assert_eq!(found(name), Some("reentrancy/both.sol"), "of {name}");
    }
    assert_eq!([found("token.sol"), found("elsewhere/both.sol")], [None, None]);
}

#[test]
fn with_given_labels_each_path_is_its_own_contract() {
    let home = smartbugs();
    let csv = "contract,class,label\nreentrancy/both.sol,reentrancy,1\n\
               dataset/unchecked_low_level_calls/both.sol,reentrancy,0\ngone.sol,reentrancy,0";
    let given = corpus::read_labels(&home.write("mine.csv", csv), &taxonomy("dasp")).unwrap();
    let with = |labels: Labels| {
        let location = corpus::locate(&home.path("sb")).unwrap();
        Corpus::open(&location, &taxonomy("dasp"), Some(labels), &Scope::default())
    };
    let corpus = with(given.clone()).unwrap();
    assert_eq!(corpus.contracts().len(), 4);
    assert_eq!(
        labels(&corpus),
        ["reentrancy/both.sol 1 reentrancy", "unchecked_low_level_calls/both.sol 1 "]
    );
    assert!(
        corpus.problems[0].starts_with("1 labelled contract not found"),
        "{:?}",
        corpus.problems
    );
    let foreign = given.into_iter().filter(|(path, _)| path.as_str() == "gone.sol").collect();
    assert!(failure(with(foreign)).contains("the labels name no contract in"));
}

#[test]
fn one_file_of_a_dataset_is_still_shown_without_comments() {
    let home = smartbugs();
    let corpus = open(home.path("sb/dataset/unchecked_low_level_calls/both.sol"));
    let [contract] = corpus.sample(None, 0)[..] else { panic!("one contract was asked for") };
    let view = corpus.view(contract);
    assert_eq!(&*view.text, "contract B {\n  function f() {\n    a.send(1);\n  }\n}\n");
    assert_eq!(view.file_line(3), Some(4));
    assert_eq!(corpus.asked_files()[0].0, "both.sol");
}

#[test]
fn scrawld_is_read_from_any_of_its_label_files() {
    for (file, content) in [
        ("majority_result.json", r#"{"0xa_ext.sol": {"TX-Origin": [4], "LE": ["Yes"], "UE": []}}"#),
        ("data/scrawld_majority_all.txt", "0xa_ext.sol LE TX-Origin TX-Origin \r\n\r\n"),
    ] {
        let home = home_with(&["contracts/0xa_ext.sol"]);
        home.write(file, content);
        let corpus = open(home.path(""));
        assert_eq!(corpus.location().layout, Layout::ScrawlD);
        assert_eq!(labels(&corpus), ["0xa_ext.sol 8 LE+Tx-Origin"]);
    }
}

#[test]
fn another_taxonomy_gets_only_the_classes_that_were_assessed() {
    let home = smartbugs();
    let location = corpus::locate(&home.path("sb")).unwrap();
    let corpus = Corpus::open(&location, &taxonomy("scrawld"), None, &Scope::default()).unwrap();
    assert_eq!(labels(&corpus)[2], "reentrancy/both.sol 6 RENT+UE");
}

#[test]
fn a_label_file_names_its_own_taxonomy_and_leaves_other_pairs_unassessed() {
    let home = home_with(&["contracts/test/A.sol", "contracts/B.sol"]);
    home.write("labels.csv", "contract,class,label\ncontracts/test/A.sol,ARTHM,1\n");
    let corpus = open(home.path(""));
    assert_eq!(corpus.location().taxonomy.as_deref(), Some("scrawld"));
    assert_eq!(paths(&corpus), ["B.sol", "test/A.sol"]);
    assert_eq!(labels(&corpus), ["test/A.sol 1 ARTHM"]);

    home.write("labels.csv", "contract,class,label\nB.sol,oracle,1\n");
    assert!(
        failure(try_open(&home.path(""), &Scope::default())).contains("labels.csv:2: `oracle`")
    );
}

#[test]
fn many_files_of_one_name_are_told_apart_by_their_folders() {
    let contracts = (0..100).map(|n| Contract::new(format!("set/{n}/contract.sol"), ""));
    let corpus = Corpus::of("", contracts.collect(), None);
    for name in ["/data/set/7/contract.sol", "7/contract.sol", "SET/7/Contract"] {
        assert_eq!(corpus.find(name).unwrap().path.as_str(), "set/7/contract.sol", "of {name}");
    }
    assert!(corpus.find("contract.sol").is_none());
}

#[test]
fn a_sample_follows_its_seed_and_grows_with_its_limit() {
    let corpus = open(repository("sessions/demo"));
    let sample =
        |limit, seed| Vec::from_iter(corpus.sample(Some(limit), seed).iter().map(|c| &c.path));
    assert_eq!(sample(6, 1).len(), 6);
    assert_eq!(sample(6, 1), sample(6, 1));
    assert_ne!(sample(6, 1), sample(6, 2));
    assert!(sample(6, 1).iter().all(|path| sample(9, 1).contains(path)));
    assert_eq!(sample(99, 1).len(), 20);
}

#[test]
fn the_label_files_name_may_be_in_any_letter_case() {
    let home = super::home_with(&["contracts/A.sol"]);
    home.write("Labels.CSV", "contract,class,label\nA.sol,reentrancy,1\n");
    assert!(open(home.path("")).labels.unwrap()["A.sol"]["reentrancy"]);
}

#[test]
fn an_accent_matches_however_it_is_composed() {
    let home = super::home_with(&["contracts/e\u{301}te\u{301}/Cafe\u{301} 2.sol"]);
    home.write("labels.csv", "contract,class,label\nÉté/Café\u{a0}2.sol,reentrancy,1\n");
    let corpus = open(home.path(""));
    assert_eq!((corpus.labels.unwrap().len(), corpus.problems), (1, Vec::new()));
}
