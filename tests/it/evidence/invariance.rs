//! Names, layout and comments change no evidence.

use std::{collections::HashMap, fs};

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use regex::Regex;
use solscope::domain::Grade;

use super::{examine, fixture, taxonomy};
use crate::support::repository;

/// Names with a meaning in the language or a token standard.
const RESERVED: &str = "
    _ abi abstract add address approve assembly assert balance block blockhash bool break call
    calldata calldataload catch code coinbase constant constructor continue contract data days
    decode delegatecall delete difficulty do else emit encode encodeCall encodePacked
    encodeWithSelector enum error ether event external fallback false finney for function gas
    gasleft hours if immutable import indexed interface internal is iszero keccak256 length
    library mapping max memory minutes mload mod modifier msg new now number origin override
    payable pop pragma prevrandao private public pure push receive require return returns revert
    selector selfdestruct send sender sha256 sha3 slot solidity storage string struct super
    swapExactTokensForTokens this throw timestamp transfer transferFrom true try tx type unchecked
    using value var view virtual weeks wei while years";

/// Names that would mislead a rule that read them.
const DECOYS: [&str; 6] = ["onlyOwner", "nonReentrant", "SafeMath", "owner", "random", "withdraw"];

fn sources() -> Vec<String> {
    let demo = fs::read_dir(repository("sessions/demo/contracts")).unwrap();
    let mut demo: Vec<_> = demo.map(|entry| entry.unwrap().path()).collect();
    demo.sort();
    let demo = demo.into_iter().map(|path| fs::read_to_string(path).unwrap());
    taxonomy().ids().map(|rule| fixture(rule)).chain(demo).collect()
}

/// The source in disguise, and for each of its lines the line that it came from.
fn disguise(source: &str, seed: u64) -> (String, Vec<u32>) {
    let token =
        Regex::new(r#"//.*|pragma[^;]*;|"[^"]*"|\d[\w.]*|[\w$]+|:=|[-+*/%=<>!&|^]+|\S"#).unwrap();
    let renamable = Regex::new(r"^[A-Za-z_]\w*$").unwrap();
    let sized = Regex::new(r"^(u?int|bytes)\d*$").unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut text, mut origins, mut names) = (String::new(), Vec::new(), HashMap::new());
    for (line, code) in (1..).zip(source.lines()) {
        origins.push(line);
        for word in
            token.find_iter(code).map(|word| word.as_str()).filter(|word| !word.starts_with("//"))
        {
            let is_own = renamable.is_match(word)
                && !sized.is_match(word)
                && !RESERVED.split_whitespace().any(|kept| kept == word);
            let count = names.len();
            let fresh = || {
                DECOYS.get(count).map_or_else(
                    || format!("n{}x{count}", random.random_range(0..999)),
                    |decoy| decoy.to_string(),
                )
            };
            text += if is_own { names.entry(word).or_insert_with(fresh) } else { word };
            let gap =
                [" ", " ", "\t ", " /* a.call(); */ ", "\n", " // tx.origin == owner; now % 2\n"]
                    [random.random_range(0..6)];
            text += gap;
            origins.extend(gap.ends_with('\n').then_some(line));
        }
        text += "\n";
    }
    (text, origins)
}

/// For each class, its own evidence and that of its sites.
fn summary(source: &str, origin: impl Fn(u32) -> u32) -> Vec<(Grade, String, Vec<u32>)> {
    let (examination, mut all) = (examine(source), Vec::new());
    for class in &taxonomy().classes {
        let sites = examination.sites(class).iter().map(|site| site.evidence());
        for found in [examination.class(class)].into_iter().chain(sites) {
            let mut lines: Vec<_> = found.lines.into_iter().map(&origin).collect();
            lines.dedup();
            all.push((found.grade, found.reason, lines));
        }
    }
    all
}

#[test]
fn a_file_on_one_line_has_the_same_evidence() {
    let comment = Regex::new("//.*").unwrap();
    for source in sources() {
        let (before, after) =
            (examine(&source), examine(&comment.replace_all(&source, "").replace('\n', " ")));
        for class in &taxonomy().classes {
            let (before, after) = (before.class(class), after.class(class));
            assert_eq!((before.grade, before.reason), (after.grade, after.reason), "{source}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3, rng_seed: RngSeed::Fixed(4), max_shrink_iters: 0, failure_persistence: None, ..Config::default() })]

    #[test]
    fn renaming_reformatting_and_comments_change_nothing(seed: u64) {
        for source in sources() {
            let (disguised, origins) = disguise(&source, seed);
            let (before, after) = (summary(&source, |line| line), summary(&disguised, |line| origins[line as usize - 1]));
            prop_assert_eq!(before.len(), after.len(), "{}", source);
            for (before, after) in before.iter().zip(&after) {
                prop_assert_eq!(before, after, "{}", source);
            }
        }
    }
}
