//! Hostile input neither overflows the stack nor takes exponential work. A test's thread has the
//! same 2 MiB of stack as the threads that examine contracts.

use std::env;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solscope::domain::{Grade, Span};

use super::{evidence, examine, fixture, taxonomy};

fn in_function(body: &str) -> String {
    format!("contract A {{ uint x; function f(uint a) public {{ {body} }} }}")
}

#[test]
fn nesting_past_the_limit_counts_as_not_parsed() {
    let n = 5_000;
    for body in [
        format!("uint x = {}", "(".repeat(100_000)),
        format!("x = {}1{};", "(".repeat(n), ")".repeat(n)),
        format!("{}{}", "{".repeat(n), "}".repeat(n)),
        format!("x = a{};", " & a".repeat(n)),
        format!("x = {}a;", "!".repeat(n)),
        format!("x = a{};", ".b".repeat(n)),
        format!("x = {}a;", "a ? a : ".repeat(n)),
        format!("{}a = 1;", "if (a > 0) ".repeat(n)),
        format!("{}{{}}", "if (a > 0) {} else ".repeat(n)),
    ] {
        let found = evidence(&examine(&in_function(&body)), "reentrancy");
        assert_eq!(found.grade, Grade::Possible, "{}", &body[..40]);
    }
}

#[test]
fn nesting_up_to_the_limit_is_followed() {
    let body = format!("{}x -= {}a{};", "if (x > 0) ".repeat(45), "f2(".repeat(45), ")".repeat(45));
    let source = in_function(&body) + "function f2(uint a) returns (uint) { return a; }";
    assert_eq!(evidence(&examine(&source), "arithmetic").grade, Grade::Supported);
}

#[test]
fn inlining_stops_at_its_budget() {
    let chain = |calls: &str| {
        let function = |n: usize| {
            format!("function g{n}() internal {{ {} }}\n", calls.replace('N', &(n + 1).to_string()))
        };
        let functions: String = (0..300).map(function).collect();
        format!(
            "contract A {{ function f() public {{ g0(); }}\n{functions} function g300() internal {{}} }}"
        )
    };
    for source in [chain("gN();"), chain("gN(); gN();")] {
        assert!(evidence(&examine(&source), "reentrancy").reason.contains("too large"));
    }
}

#[test]
fn many_locals_and_many_conditions_count_against_the_budget() {
    let locals: String =
        (0..100).map(|n| format!("uint v{n} = a; if (a == {n}) return;")).collect();
    let step = |n| format!("require(x > a + {n}); x = x & a; x = a;");
    let callers: String =
        (0..200).map(|n| format!("function g{n}(uint a) public {{ f(a); }}")).collect();
    let crowded = in_function(&String::from_iter((0..150).map(step))).replacen(
        "uint x;",
        &format!("uint x; {callers}"),
        1,
    );
    for source in [in_function(&locals), crowded] {
        assert!(evidence(&examine(&source), "reentrancy").reason.contains("too large"));
    }
}

#[test]
fn values_that_double_and_names_that_circle_stay_small() {
    let doubling = in_function(&format!("{} x = a;", "a = a + a;".repeat(500)));
    assert_eq!(evidence(&examine(&doubling), "arithmetic").grade, Grade::Supported);
    let circle = "contract A { uint constant B = C; uint constant C = B; uint x;
        modifier m() { f(); _; _; } function f() public m { x = B; f(); } }";
    assert_eq!(evidence(&examine(circle), "reentrancy").grade, Grade::Possible);
}

#[test]
fn a_line_of_a_megabyte_is_read() {
    let source = in_function(&format!("string memory s = \"{}\"; x -= a;", "é".repeat(1 << 19)));
    assert_eq!(evidence(&examine(&source), "arithmetic").lines, [1]);
}

/// `FUZZ_ROUNDS` makes it run longer.
#[test]
fn mangled_code_gives_evidence_within_the_file() {
    let taxonomy = taxonomy();
    let sources: Vec<_> = taxonomy.ids().map(|rule| fixture(rule)).collect();
    for seed in 0..env::var("FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap()) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let source = &sources[seed as usize % sources.len()];
        let mut words: Vec<_> = source
            .split_inclusive(|c: char| !c.is_alphanumeric())
            .filter(|word| *word != " ")
            .collect();
        for _ in 0..random.random_range(1..20) {
            let (a, b) = (random.random_range(0..words.len()), random.random_range(0..words.len()));
            words[a] = [words[b], words[b], words[b], "", "é\"", "/*", "assembly ", "_ "]
                [random.random_range(0..8)];
        }
        let source = words.concat();
        let (examination, last) = (examine(&source), source.lines().count() as u32);
        for class in &taxonomy.classes {
            let lines = examination.class(class).lines;
            assert!(lines.iter().all(|&line| Span::new(1, last).contains(line)), "seed {seed}");
        }
        let outline = examination.outline();
        let passage = outline.place_passage(&format!("`{}` on line 3", words[..40].concat()), Some);
        assert!(passage.lines.iter().all(|span| span.last <= last), "seed {seed}");
        assert_eq!(examination.slices().len(), outline.functions().len());
    }
}
