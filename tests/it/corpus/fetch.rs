//! `data fetch`, against a local mock of GitHub and the explorers.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use super::{
    explorers::{etherscan, sourcify, unverified},
    open, paths,
};
use crate::support::{
    Home, Ran,
    server::{Reply, Server},
};

fn fetch(home: &Home, server: &Server, what: &str, key: &str) -> Ran {
    let mut command = home.command(&format!("data fetch {what}"));
    for (service, path) in [("GITHUB", ""), ("SOURCIFY", ""), ("ETHERSCAN", "/api")] {
        command.env(format!("SOLSCOPE_{service}_URL"), format!("{}{path}", server.url()));
    }
    Ran::of(command.env("ETHERSCAN_API_KEY", key))
}

fn archive() -> Vec<u8> {
    let labels = json!([{ "path": "dataset/reentrancy/a.sol", "vulnerabilities": [{ "category": "reentrancy" }] }]);
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, content) in [
        ("repo-1/vulnerabilities.json", &*labels.to_string()),
        ("repo-1/dataset/reentrancy/a.sol", "contract A {}"),
        ("repo-1/scripts/install.sh", "exit"),
    ] {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    let mut link = tar::Header::new_gnu();
    link.set_entry_type(tar::EntryType::Symlink);
    link.set_size(0);
    archive.append_link(&mut link, "repo-1/dataset/link.sol", "../../outside.sol").unwrap();
    archive.into_inner().unwrap().finish().unwrap()
}

#[test]
fn smartbugs_arrives_whole_or_not_at_all() {
    let home = Home::new();
    let server = Server::start(|asked| match (asked.index, archive()) {
        (0, archive) => Reply::raw([&archive[..archive.len() - 4]]),
        (_, archive) => Reply::raw([archive]),
    });
    let cut = fetch(&home, &server, "smartbugs -o sb", "");
    assert!(cut.code == Some(1) && cut.err.contains("is not its archive"), "{}", cut.err);
    assert!(!home.path("sb").exists());

    for _ in 0..2 {
        assert_eq!(fetch(&home, &server, "smartbugs -o sb", "").code, Some(0));
    }
    assert_eq!(server.asked().len(), 2);
    assert!(
        server.asked()[0]
            .path
            .ends_with("/archive/230e649123477eff332742a59a1c7cc6dc286cab.tar.gz")
    );
    let corpus = open(home.path("sb"));
    assert!(corpus.labels.as_ref().unwrap()["reentrancy/a.sol"]["reentrancy"]);
    assert_eq!((paths(&corpus).len(), corpus.problems.len()), (1, 0));
    assert!(!home.path("sb/scripts").exists());
}

#[test]
fn scrawld_goes_on_where_it_stopped_and_asks_nothing_twice() {
    let name = |n: u8| format!("0x{n:040}_ext.sol");
    let labels = (1..=3).map(|n| (name(n), json!({ "RENT": [1] })));
    let labels = Value::Object(labels.chain([("../x.sol".into(), json!({}))]).collect());
    let down = Arc::new(AtomicBool::new(true));
    let server = Server::start(move |asked| match asked.path.split('?').next().unwrap() {
        path if path.ends_with("majority_result.json") => Reply::whole(200, labels.clone()),
        path if path.ends_with("/api") => Reply::whole(200, etherscan("contract Two {}", "v0.4")),
        path if path.ends_with('2') => unverified(),
        path if path.ends_with('3') && down.swap(false, Ordering::SeqCst) => {
            Reply::whole(403, json!({}))
        }
        _ => Reply::whole(
            200,
            sourcify(json!({ "A.sol": { "content": "a" }, "B.sol": { "content": "b" } })),
        ),
    });
    let home = Home::new();
    let stopped = fetch(&home, &server, "scrawld -o d", "");
    assert!(
        stopped.code == Some(1) && stopped.err.contains("stopped after 1 contract"),
        "{}",
        stopped.err
    );
    assert_eq!(server.asked().len(), 4);

    assert_eq!(fetch(&home, &server, "scrawld -o d", "").code, Some(0));
    assert_eq!(server.asked().len(), 5);
    assert_eq!(paths(&open(home.path("d"))), [name(1), name(3)]);
    assert_eq!(home.read(&format!("d/contracts/{}", name(1))), "a\nb");

    assert_eq!(fetch(&home, &server, "scrawld -o d", "KEY").code, Some(0));
    assert!(open(home.path("d")).labels.unwrap()[&*name(2)]["RENT"]);
}
