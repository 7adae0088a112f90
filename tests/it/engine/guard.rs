use proptest::prelude::*;
use solscope::engine::LoopGuard;

use super::filler;

fn loops(text: &str) -> bool {
    LoopGuard::new().push(text)
}

#[test]
fn degenerate_answers_are_stopped() {
    let numbered: String = (1..200).map(|n| format!("{n}. Reentrancy: present\n")).collect();
    let noisy: String = (0..30).map(|n| format!("{}{n}", "\n".repeat(90 + n))).collect();
    for text in [
        "\n".repeat(400),
        "0".repeat(400),
        " ".repeat(700),
        "the call ".repeat(80),
        "漢字".repeat(300),
        filler(1, 900).repeat(6),
        numbered,
        noisy,
    ] {
        assert!(loops(&format!("The contract has a flaw.\n{text}")), "{text:?}");
    }
}

#[test]
fn honest_repetition_goes_on() {
    let same_reason = |n| format!("Class {n}: 0\nThe contract shows no sign of this weakness.\n\n");
    let row = |n| format!("| {:<200} |\n|{}|\n", filler(n, 20), "-".repeat(202));
    for text in [
        (1..10).map(same_reason).collect(),
        (1..20).map(row).collect(),
        format!("Before:\n{0}\nAfter:\n{0}\nIn full:\n{0}", filler(1, 3000)),
        format!("0x{}", "0".repeat(192)),
    ] {
        assert!(!loops(&text), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_size_of_the_pieces_does_not_matter(unit in "[ab1 \n]{1,30}", times in 1..90_usize, size in 1..40_usize) {
        let text = unit.repeat(times);
        let mut guard = LoopGuard::new();
        let mut pieces = text.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap());
        prop_assert_eq!(pieces.any(|piece| guard.push(piece)), loops(&text));
    }
}
