//! Against local mocks of the replies that Sourcify and Etherscan document.

use std::path::Path;

use serde_json::{Value, json};
use solscope::{
    corpus::explorer::{Address, Explorer, Fetched},
    domain::Imports,
    host::http::runtime,
};

use super::{failure, open, paths};
use crate::support::{
    Home,
    server::{Reply, Server},
};

const ADDRESS: &str = "0x00000000000000000000000000000000000000Aa";
const LOGIC: &str = "0x00000000000000000000000000000000000000bb";
const KEY: &str = "SECRETKEY";

pub fn unverified() -> Reply {
    Reply::whole(404, json!({ "match": null, "creationMatch": null, "runtimeMatch": null }))
}

pub fn sourcify(sources: Value) -> Value {
    json!({ "match": "match", "sources": sources, "compilation": { "name": "Vault" } })
}

pub fn etherscan(code: &str, compiler: &str) -> Value {
    let contract = json!({ "SourceCode": code, "ContractName": "Vault", "CompilerVersion": compiler, "Proxy": "0", "Implementation": "" });
    json!({ "status": "1", "message": "OK", "result": [contract] })
}

fn refusal(why: &str) -> Reply {
    Reply::whole(200, json!({ "status": "0", "message": "NOTOK", "result": why }))
        .header("Retry-After", "0")
}

fn fetch(server: &Server, key: Option<&str>, folder: &Path) -> anyhow::Result<Fetched> {
    let etherscan = format!("{}/api", server.url());
    let explorer = Explorer::new(&server.url(), key.map(|key| (&*etherscan, key)))?;
    runtime().block_on(explorer.fetch(&ADDRESS.parse()?, 10, folder))
}

/// Sourcify has nothing, and Etherscan answers as told.
fn only_etherscan(reply: impl Fn(usize) -> Reply + Send + Sync + 'static) -> Server {
    Server::start(
        move |asked| if asked.path.contains("/api?") { reply(asked.index) } else { unverified() },
    )
}

#[test]
fn sourcify_gives_a_project_with_its_remappings_and_the_proxys_implementation() {
    let mut reply = sourcify(json!({
        "src/Vault.sol": { "content": "contract Vault {}" },
        "lib/oz/Own.sol": { "content": "contract Own {}" },
        "https://host/test/Lib.sol": { "content": "library Lib {}" },
    }));
    reply["compilation"]["compilerSettings"] = json!({ "remappings": [":@oz/=lib/oz/"] });
    reply["proxyResolution"] =
        json!({ "isProxy": true, "implementations": [{ "address": LOGIC }] });
    let (home, server) = (Home::new(), Server::start(move |_| Reply::whole(200, reply.clone())));
    let fetched = fetch(&server, Some(KEY), &home.path("out")).unwrap();
    assert_eq!(fetched.implementations, [LOGIC.parse::<Address>().unwrap()]);
    assert_eq!(fetched.notices, ["Vault: 3 files from Sourcify"]);
    let path = format!(
        "/v1/v2/contract/10/{}?fields=sources%2Ccompilation%2CproxyResolution",
        ADDRESS.to_lowercase()
    );
    assert_eq!(Vec::from_iter(server.asked().into_iter().map(|it| it.path)), [path]);

    let corpus = open(&fetched.folder);
    assert_eq!(paths(&corpus), ["https_/host/test/Lib.sol", "lib/oz/Own.sol", "src/Vault.sol"]);
    for import in ["@oz/Own.sol", "https://host/test/Lib.sol"] {
        assert!(corpus.resolve(&"src/Vault.sol".into(), import).is_some(), "{import}");
    }
}

#[test]
fn etherscans_source_comes_in_four_shapes() {
    let files = json!({ "a/A.sol": { "content": "code" } });
    let input = json!({ "language": "Solidity", "sources": files, "settings": {} });
    for (code, compiler, path) in [
        ("code".into(), "v0.4.11", "Vault.sol"),
        ("code".into(), "vyper:0.3.10", "Vault.vy"),
        (files.to_string(), "v0.7.4", "a/A.sol"),
        (format!("{{{input:#}}}\r\n"), "v0.8.28", "a/A.sol"),
    ] {
        let mut reply = etherscan(&code, compiler);
        (reply["result"][0]["Proxy"], reply["result"][0]["Implementation"]) =
            (json!("1"), json!(LOGIC));
        let (home, server) =
            (Home::new(), only_etherscan(move |_| Reply::whole(200, reply.clone())));
        let fetched = fetch(&server, Some(KEY), &home.path("out")).unwrap();
        assert_eq!(home.read(&format!("out/{path}")), "code");
        assert_eq!(fetched.implementations.len(), 1);
        let query = format!(
            "chainid=10&module=contract&action=getsourcecode&address={}&apikey={KEY}",
            ADDRESS.to_lowercase()
        );
        assert!(server.asked()[1].path.ends_with(&query) && !server.asked()[0].path.contains(KEY));
    }
}

#[test]
fn no_source_path_writes_outside_its_folder_or_over_another() {
    let home = Home::new();
    let absolute = home.path("Absolute.sol").display().to_string();
    let long = "é".repeat(400);
    let names = [
        "../../Up.sol",
        "..\\..\\Back.sol",
        &absolute,
        "C:\\Drive.sol",
        "a/.. /../Dots.sol",
        "",
        "..",
        ".git/config",
        "foundry.toml",
        "scope.txt/X.sol",
        "Same.sol",
        "same.sol",
        "./Same.sol",
        "Same.sol/In.sol",
        "nul\0.sol",
        &long,
    ];
    let sources = names
        .iter()
        .enumerate()
        .map(|(n, name)| (name.to_string(), json!({ "content": n.to_string() })));
    let reply = sourcify(Value::Object(sources.collect()));
    let server = Server::start(move |_| Reply::whole(200, reply.clone()));
    fetch(&server, None, &home.path("a/b/out")).unwrap();

    let written = ignore::WalkBuilder::new(home.path("")).standard_filters(false).build().flatten();
    assert!(
        written
            .filter(|it| it.path().is_file())
            .all(|it| it.path().starts_with(home.path("a/b/out")))
    );
    let corpus = open(home.path("a/b/out"));
    let mut seen =
        Vec::from_iter(corpus.contracts().iter().map(|it| it.text.parse::<usize>().unwrap()));
    seen.sort();
    assert_eq!(seen, Vec::from_iter(0..names.len()));
}

#[test]
fn a_busy_service_is_asked_again() {
    let home = Home::new();
    let server = Server::start(|asked| match asked.index {
        0 => Reply::whole(429, json!({ "customCode": "too_many_requests" }))
            .header("Retry-After", "0"),
        1 => unverified(),
        2 => refusal("Max calls per sec rate limit reached (3/sec)"),
        _ => Reply::whole(200, etherscan("code", "v0.8.0")),
    });
    assert_eq!(
        fetch(&server, Some(KEY), &home.path("out")).unwrap().notices,
        ["Vault: 1 file from Etherscan"]
    );
}

#[test]
fn a_refusal_gives_its_cause_and_never_the_key() {
    let home = Home::new();
    let error = |server: Server, key| failure(fetch(&server, key, &home.path("out")));
    let always = |status, body: Value| {
        Server::start(move |_| Reply::whole(status, body.clone()).header("Retry-After", "0"))
    };
    let errors = [
        (
            error(only_etherscan(|_| unverified()), None),
            "not verified on Sourcify; check --chain, or set ETHERSCAN_API_KEY",
        ),
        (
            error(only_etherscan(|_| Reply::whole(200, etherscan("", ""))), Some(KEY)),
            "not verified on Sourcify or Etherscan",
        ),
        (
            error(only_etherscan(|_| refusal(&format!("Invalid API Key {KEY}"))), Some(KEY)),
            "Etherscan answered: Invalid API Key",
        ),
        (
            error(
                only_etherscan(|_| {
                    Reply::whole(302, json!(0)).header("Location", "?apikey=SECRETKEY")
                }),
                Some(KEY),
            ),
            "cannot get an answer from Etherscan",
        ),
        (
            error(always(400, json!({ "message": "The chain is not supported" })), None),
            "400 Bad Request: The chain is not supported",
        ),
        (error(always(500, json!("<html>")), None), "Sourcify answered 500"),
        (error(always(404, json!("<html>")), None), "Sourcify answered 404"),
        (error(always(200, json!({ "match": "match" })), None), "holds no source"),
    ];
    for (error, cause) in errors {
        assert!(error.contains(cause) && !error.contains(KEY), "{error}");
    }
    assert!(!home.path("out").exists());
    assert!(failure("0x12".parse::<Address>()).contains("0x and 40 hex digits"));
}

#[test]
fn a_second_fetch_keeps_the_users_edits_and_works_without_the_service() {
    let home = Home::new();
    let server = Server::start(|asked| match asked.index {
        0 | 1 => Reply::whole(200, sourcify(json!({ "A.sol": { "content": "theirs" } }))),
        _ => Reply::whole(403, json!({})),
    });
    fetch(&server, None, &home.path("out")).unwrap();
    home.write("out/A.sol", "mine");
    fetch(&server, None, &home.path("out")).unwrap();
    let offline = fetch(&server, None, &home.path("out")).unwrap();
    assert!(offline.notices[0].ends_with("opening the copy that was fetched before"));
    assert_eq!(home.read("out/A.sol"), "mine");
}
