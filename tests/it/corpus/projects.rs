use solscope::corpus::{Layout, Scope};

use super::{failure, home_with, open, paths, try_open, utf16};
use crate::support::Home;

fn foundry() -> Home {
    home_with(&[
        "foundry.toml",
        "src/Vault.sol",
        "src/lib/Math.sol",
        "src/Curve.vy",
        "src/Vault.t.sol",
        "test/Helper.sol",
        "script/Deploy.sol",
        "lib/oz/src/Vault.sol",
        "node_modules/x/X.sol",
        "out/Vault.sol/Vault.json",
        ".cache/Old.sol",
    ])
}

fn scope(include: &[&str], exclude: &[&str]) -> Scope {
    let owned = |globs: &[&str]| globs.iter().map(ToString::to_string).collect();
    Scope { include: owned(include), exclude: owned(exclude), only: None }
}

#[test]
fn a_project_opens_from_any_subfolder_without_its_tests_and_dependencies() {
    let home = foundry();
    let corpus = open(home.path("src/lib"));
    assert_eq!(corpus.root, dunce::canonicalize(home.path("")).unwrap());
    assert_eq!(corpus.location().layout, Layout::Foundry);
    assert_eq!(paths(&corpus), ["src/Curve.vy", "src/Vault.sol", "src/lib/Math.sol"]);
    assert_eq!((corpus.out_of_scope, corpus.problems.len()), (5, 0));
    assert_eq!(Vec::from_iter(corpus.asked_files().into_iter().map(|it| it.0)), ["Math.sol"]);
    assert!(corpus.view(corpus.asked()[0]).text.starts_with("// src/lib/Math.sol"));
}

#[test]
fn a_file_out_of_scope_is_never_taken_for_its_namesake() {
    let home = foundry();
    let corpus = open(home.path(""));
    assert_eq!(corpus.find("/ci/work/src/Vault.sol").unwrap().path.as_str(), "src/Vault.sol");
    assert!(corpus.find("/ci/work/lib/oz/src/Vault.sol").is_none());
    assert!(corpus.is_left_out("lib/oz/src/Vault.sol"));
}

#[test]
fn globs_and_scope_txt_change_the_scope() {
    let home = foundry();
    let with = |scope: Scope| try_open(&home.path(""), &scope).unwrap();
    assert_eq!(paths(&with(scope(&[], &["*.vy", "src/lib/"]))), ["src/Vault.sol"]);
    assert_eq!(
        paths(&with(scope(&["test", "lib/oz/**"], &[]))),
        ["lib/oz/src/Vault.sol", "test/Helper.sol"]
    );
    assert!(
        failure(try_open(&home.path(""), &scope(&["src/["], &[])))
            .contains("`src/[` is not a glob")
    );

    home.write(
        "scope.txt",
        utf16("# Round 2\r\n.\\src\\*.sol\r\n\r\n!*.t.sol\r\nscript\r\n./src/Gone.sol\r\n"),
    );
    let listed = with(Scope::default());
    assert_eq!(paths(&listed), ["script/Deploy.sol", "src/Vault.sol"]);
    assert_eq!(listed.problems, ["the scope's `./src/Gone.sol` matches no contract"]);
    assert_eq!(paths(&with(scope(&["*.vy"], &[]))), ["src/Curve.vy"]);
}

#[test]
fn to_open_a_test_by_name_brings_it_into_scope() {
    let home = foundry();
    let corpus = open(home.path("test/Helper.sol"));
    assert_eq!(Vec::from_iter(corpus.asked().iter().map(|it| &*it.path)), ["test/Helper.sol"]);
    assert_eq!(paths(&open(home.path("node_modules/x"))), ["X.sol"]);
}

#[test]
fn foundry_toml_moves_the_folders_and_a_broken_one_is_reported() {
    let home = home_with(&["lib/Own.sol", "vendor/a/A.sol", "checks/B.sol"]);
    home.write("foundry.toml", "[profile.default]\nlibs = ['vendor']\ntest = './checks'\n");
    assert_eq!(paths(&open(home.path(""))), ["lib/Own.sol"]);
    home.write("foundry.toml", "[profile.default]\nlibs = [\n\n= 1");
    assert!(open(home.path("")).problems[0].contains("foundry.toml:4"));
}

#[test]
fn hardhat_and_plain_folders_keep_their_own_lib() {
    let home =
        home_with(&["hardhat.config.ts", "contracts/A.sol", "lib/B.sol", "contracts/test/T.sol"]);
    let corpus = open(home.path("contracts"));
    assert_eq!(corpus.location().layout, Layout::Hardhat);
    assert_eq!(paths(&corpus), ["contracts/A.sol", "lib/B.sol"]);

    let home = home_with(&[
        "My Audits é/a b.SOL",
        "My Audits é/lib/forge-std/foundry.toml",
        "My Audits é/lib/forge-std/T.sol",
    ]);
    assert_eq!(paths(&open(home.path("My Audits é"))), ["a b.SOL"]);
    assert_eq!(paths(&open(home.path("My Audits é/a b.SOL"))), ["a b.SOL"]);
}

#[test]
fn a_contract_reads_alike_however_it_was_saved() {
    let (home, text) = (Home::new(), "contract A {\n    // é\n}\n");
    home.write("a.sol", text);
    home.write("b.sol", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    home.write("c.sol", utf16(text));
    home.write("d.sol", b"contract A {\n    // \xe9\n}\n");
    let corpus = open(home.path(""));
    let texts =
        Vec::from_iter(corpus.contracts().iter().map(|it| it.text.replace('\u{fffd}', "é")));
    assert_eq!(texts, [text; 4]);
}

#[test]
fn a_file_that_cannot_be_a_contract_costs_only_itself() {
    let home = home_with(&["Good.sol", "notes.md"]);
    home.write("Binary.sol", [0; 500]);
    home.write("Huge.sol", " ".repeat((4 << 20) + 1));
    let corpus = open(home.path(""));
    assert_eq!(paths(&corpus), ["Good.sol"]);
    assert!(corpus.problems[0].ends_with("Binary.sol is not text; save it as UTF-8"));
    assert!(corpus.problems[1].ends_with("Huge.sol is larger than the limit of 4 MiB"));
    let refusal = |file| failure(try_open(&home.path(file), &Scope::default()));
    assert!(refusal("Huge.sol").contains("larger than the limit"));
    assert!(refusal("notes.md").contains("neither a folder nor a .sol or .vy file"));
    assert!(refusal("Gone.sol").starts_with("cannot open"));
}

#[cfg(unix)]
#[test]
fn links_never_loop_or_lead_out() {
    let home = home_with(&["p/src/A.sol", "p/.env", "client/Secret.sol"]);
    for (link, target) in [
        ("loop", ".."),
        ("Self.sol", "Self.sol"),
        ("Alias.sol", "A.sol"),
        ("Env.sol", "../.env"),
        ("Out.sol", "../../client/Secret.sol"),
        ("client", "../../client"),
    ] {
        std::os::unix::fs::symlink(target, home.path("p/src").join(link)).unwrap();
    }
    let corpus = open(home.path("p"));
    assert_eq!(paths(&corpus), ["src/A.sol", "src/Alias.sol"]);
    assert_eq!(
        Vec::from_iter(corpus.problems.iter().map(|it| it.rsplit('/').next().unwrap())),
        [
            "Env.sol was left out: it is not a contract file",
            "Out.sol was left out: it is a link out of the project",
            "Self.sol was left out: it is a link to nothing",
            "client was left out: it is a link out of the project",
        ]
    );
}
