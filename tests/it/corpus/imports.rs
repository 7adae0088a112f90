use solscope::{corpus::Corpus, domain::Imports};

use super::{home_with, open};

/// The file that was read, as its first line names it.
fn resolved(corpus: &Corpus, from: &str, import: &str) -> Option<String> {
    let contract = corpus.resolve(&from.into(), import)?;
    Some(contract.text.lines().next()?.trim_start_matches("// ").into())
}

#[test]
fn imports_go_through_remappings_libraries_and_node_modules() {
    let cases = [
        ("src/a/A.sol", "../B.sol", "p/src/B.sol"),
        ("src/a/A.sol", "src/B.sol", "p/src/B.sol"),
        ("src/B.sol", "@oz/Own.sol", "p/lib/oz/contracts/Own.sol"),
        ("src/B.sol", "@oz/next/Own.sol", "p/lib/oz5/Own.sol"),
        ("src/a/A.sol", "@oz/Own.sol", "p/lib/oz3/Own.sol"),
        ("lib/oz/contracts/Own.sol", "./utils/Ctx.sol", "p/lib/oz/contracts/utils/Ctx.sol"),
        ("src/B.sol", "solmate/Auth.sol", "p/lib/solmate/src/Auth.sol"),
        ("src/B.sol", "@nested/N.sol", "p/lib/solmate/lib/nested/N.sol"),
        ("src/B.sol", "@uni/core/Pool.sol", "p/node_modules/@uni/core/Pool.sol"),
        ("src/B.sol", "hoisted/H.sol", "node_modules/hoisted/H.sol"),
        ("../node_modules/hoisted/H.sol", "./I.sol", "node_modules/hoisted/I.sol"),
    ];
    let home = home_with(&cases.map(|(.., file)| file));
    home.write("p/foundry.toml", "[profile.default]\nremappings = ['@oz/next/=lib/oz5']\n");
    home.write("p/remappings.txt", "@oz/=lib/oz/contracts/\r\nsrc/a:@oz/=lib/oz3/\r\n");
    home.write("p/lib/solmate/remappings.txt", "@nested/=lib/nested/\n");
    let corpus = open(home.path("p"));
    for (from, import, file) in cases {
        assert_eq!(resolved(&corpus, from, import).as_deref(), Some(file), "{import} in {from}");
    }
    assert_eq!(resolved(&corpus, "src/B.sol", "@oz/Gone.sol"), None);
}

#[cfg(unix)]
#[test]
fn an_import_reaches_nothing_outside_the_project_and_nothing_but_contracts() {
    let home = home_with(&[
        "p/foundry.toml",
        "p/src/A.sol",
        "p/.env",
        "client/Secret.sol",
        "p/lib/x/X.sol",
    ]);
    let secret = home.path("client/Secret.sol").display().to_string();
    home.write("p/remappings.txt", format!("up/=../client/\nAbs.sol={secret}\nKey.sol=.env\n"));
    for (link, target) in [("lib/x/Env.sol", "../../.env"), ("lib/out", "../../client")] {
        std::os::unix::fs::symlink(target, home.path("p").join(link)).unwrap();
    }
    let corpus = open(home.path("p"));
    assert!(resolved(&corpus, "src/A.sol", "x/X.sol").is_some());
    let imports = ["../.env", "../../client/Secret.sol", "up/Secret.sol", "Abs.sol", "Key.sol"];
    for import in imports.into_iter().chain([&secret, "x/Env.sol", "out/Secret.sol"]) {
        assert_eq!(corpus.resolve(&"src/A.sol".into(), import), None, "{import}");
    }
}

#[test]
fn remappings_that_cannot_be_read_are_reported() {
    let home = super::home_with(&["A.sol"]);
    home.write("remappings.txt", &super::utf16("a/=b/")[2..]);
    assert!(open(home.path("")).problems[0].contains("remappings.txt is not text"));
}
