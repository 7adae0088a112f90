//! Several raters, and no server.

use proptest::{prelude::*, test_runner::RngSeed};
use solscope::workbench::Judged;

use super::*;

const RATERS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
enum Move {
    Claim(u32, Vec<u32>),
    Rule(u32, Ruling, bool),
    Review(bool),
    Undo,
    Redo,
    Merge(usize),
}

fn moves() -> impl Strategy<Value = Vec<(usize, Move)>> {
    let line = || prop::sample::select(vec![PUT, CLEAR]);
    let ruling = prop::sample::select(vec![Ruling::Confirmed, Ruling::Rejected, Ruling::Unsure]);
    let one = prop_oneof![
        2 => (2..4u32, prop::collection::vec(line(), 0..2)).prop_map(|(run, lines)| Move::Claim(run, lines)),
        4 => (line(), ruling, prop::bool::weighted(0.2)).prop_map(|(l, r, s)| Move::Rule(l, r, s)),
        1 => any::<bool>().prop_map(Move::Review),
        2 => Just(Move::Undo),
        1 => Just(Move::Redo),
        1 => (0..3usize).prop_map(Move::Merge),
    ];
    prop::collection::vec((0..3usize, one), 1..20)
}

fn merge(home: &Home, workbench: &mut Workbench, rater: &str) -> usize {
    let new = workbench.store.merge(&home.path(&format!("{rater}.audit"))).unwrap();
    workbench.refresh().unwrap();
    new
}

fn play(home: &Home, workbench: &mut Workbench, one: Move) {
    match one {
        Move::Claim(run, lines) => {
            claim(
                workbench,
                "m",
                run,
                &Vec::from_iter(lines.iter().map(|line| ("reentrancy", *line))),
            );
        }
        Move::Rule(line, ruling, settles) => {
            let subject = [row_at(workbench, line).subject];
            workbench
                .revise(&subject, |j| (j.ruling, j.settles) = (Some(ruling), settles))
                .unwrap();
        }
        Move::Review(reviewed) => workbench.review(&shelf(), reviewed).unwrap(),
        Move::Undo => drop(workbench.undo().unwrap()),
        Move::Redo => drop(workbench.redo().unwrap()),
        Move::Merge(other) => drop(merge(home, workbench, RATERS[other])),
    }
}

fn rater(home: &Home, name: &str) -> Workbench {
    let mut workbench = open(home, "project", name);
    claim(&mut workbench, "m", 1, &[("reentrancy", PUT), ("reentrancy", CLEAR)]);
    workbench
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn merging_is_order_free_and_idempotent(moves in moves(), order in Just(RATERS).prop_shuffle()) {
        let (home, _) = project();
        let mut benches = RATERS.map(|name| rater(&home, name));
        for (who, one) in moves {
            play(&home, &mut benches[who], one);
        }
        let (mut x, mut y) = (open(&home, "project", "x"), open(&home, "project", "y"));
        for (ours, theirs) in RATERS.into_iter().zip(order) {
            merge(&home, &mut x, ours);
            merge(&home, &mut y, theirs);
        }
        prop_assert_eq!(merge(&home, &mut y, order[0]), 0);
        prop_assert_eq!(rows(&x), rows(&y));
        prop_assert_eq!(x.labels(Truth::Mine).unwrap(), y.labels(Truth::Mine).unwrap());
        prop_assert_eq!(rows(&open(&home, "project", "y")), rows(&y));
    }
}

#[test]
fn a_settlement_decides_and_both_originals_stay() {
    let (home, _) = project();
    let [mut a, mut b, mut c] = RATERS.map(|name| rater(&home, name));
    rule(&mut a, PUT, Ruling::Confirmed);
    rule(&mut b, PUT, Ruling::Rejected);
    merge(&home, &mut c, "a");
    assert_eq!(row_at(&c, PUT).ruling(), Some(Ruling::Confirmed));
    merge(&home, &mut c, "b");
    assert_eq!(row_at(&c, PUT).ruling(), None);

    merge(&home, &mut a, "b");
    assert_eq!(row_at(&a, PUT).ruling(), Some(Ruling::Confirmed));
    play(&home, &mut a, Move::Rule(PUT, Ruling::Unsure, true));
    merge(&home, &mut b, "a");
    let row = row_at(&b, PUT);
    assert_eq!(row.ruling(), Some(Ruling::Unsure));
    let original = |judged: &&Judged| !judged.judgement.settles;
    assert_eq!(row.judgements.iter().filter(original).count(), 2);
}
