//! Reference values are from scikit-learn 1.9.1, SciPy 1.17.1, statsmodels 0.15.0 and irrCAC 0.4.4.

use solscope::metrics::{
    Agreement, Average, Bootstrap, Confusion, Consistency, Metric, Outcome, Sheet, wilson,
};

use super::near;

/// 60 contracts and 3 runs of a system that errs about once in `every`. Class 3 is never present.
fn sheet(every: usize, classes: &[usize]) -> Sheet {
    let mut sheet = Sheet::new(60, 3, classes.len());
    for (c, r) in (0..60).flat_map(|c| (0..3).map(move |r| (c, r))) {
        let outcome = |&k: &usize| {
            let present = k < 3 && (c * (k + 2) + k).is_multiple_of(k + 3);
            let errs = (c * 7 + r * (c / 4 + 1) + k * 3 + c * c).is_multiple_of(every);
            Some(Outcome::of(present != errs, present))
        };
        sheet.set(c, r, classes.iter().map(outcome));
    }
    sheet
}

const ALL: &[usize] = &[0, 1, 2, 3];
const BOOTSTRAP: Bootstrap = Bootstrap { samples: 2000, seed: 0 };

#[test]
fn averages_match_scikit_learn() {
    let summary = sheet(5, ALL).summary();
    for (average, want) in [
        (Average::Macro, [0.46536404, 0.63333333, 0.52422481]),
        (Average::Micro, [0.5362334, 0.82978723, 0.64979824]),
        (Average::Weighted, [0.62721539, 0.82978723, 0.69951869]),
        (Average::Binary, [0.64058033, 0.86111111, 0.73360086]),
    ] {
        for (metric, want) in [Metric::Precision, Metric::Recall, Metric::F1].into_iter().zip(want)
        {
            near(summary.average(average).rates[metric], want, 1e-7);
        }
    }
    near(summary.average(Average::Binary).rates[Metric::Accuracy], 0.62777778, 1e-7);
    near(summary.average(Average::Macro).f1_std, 0.0211466035, 1e-9);
    let chosen = sheet(5, &[0, 2]).summary();
    near(chosen.average(Average::Weighted).rates[Metric::F1], 0.6628347428, 1e-9);
}

/// SciPy drew 40,000 other samples, so the two agree only to sampling error.
#[test]
fn intervals_match_scipy() {
    let resamples = BOOTSTRAP.resample(&sheet(5, ALL));
    for (average, low, high) in
        [(Average::Macro, 0.4641, 0.5681), (Average::Weighted, 0.6348, 0.7595)]
    {
        let interval = resamples.interval(ALL.len() + average as usize, Metric::F1).unwrap();
        near(interval.low, low, 0.006);
        near(interval.high, high, 0.006);
    }
}

#[test]
fn the_paired_test_matches_scipy() {
    let figures = [(Average::Macro, Metric::F1)];
    let difference = &BOOTSTRAP.compare([&sheet(9, ALL), &sheet(5, ALL)], &figures)[0];
    near(difference.first - difference.second, 0.0203977527, 1e-9);
    near(difference.interval.low, -0.0281, 0.005);
    near(difference.interval.high, 0.0686, 0.005);
    near(difference.p, 0.414, 0.05);
    let itself = &BOOTSTRAP.compare([&sheet(5, ALL), &sheet(5, ALL)], &figures)[0];
    assert_eq!((itself.interval.low, itself.interval.high, itself.p), (0.0, 0.0, 1.0));
}

#[test]
fn the_paired_test_uses_only_what_both_systems_answered() {
    let mut partial = sheet(5, ALL);
    (0..20).for_each(|c| (0..3).for_each(|r| partial.set(c, r, [None; 4])));
    let few = Bootstrap { samples: 100, seed: 0 };
    let difference = &few.compare([&sheet(5, ALL), &partial], &[(Average::Micro, Metric::F1)])[0];
    assert_eq!((difference.contracts, difference.first), (40, difference.second));
    assert_eq!((difference.interval.low, difference.interval.high), (0.0, 0.0));
}

#[test]
fn a_sample_without_a_rare_class_does_not_score_it_zero() {
    let mut perfect = Sheet::new(20, 1, 4);
    for contract in 0..20 {
        perfect.set(
            contract,
            0,
            (0..4).map(|class| Some(Outcome::of(class == contract, class == contract))),
        );
    }
    let resamples = BOOTSTRAP.resample(&perfect);
    for line in [0, 4 + Average::Macro as usize] {
        let interval = resamples.interval(line, Metric::F1).unwrap();
        assert_eq!((interval.low, interval.high), (1.0, 1.0));
    }
}

#[test]
fn the_seed_decides_the_interval() {
    let of =
        |seed| Bootstrap { samples: 200, seed }.resample(&sheet(5, ALL)).interval(0, Metric::F1);
    assert_eq!(of(1), of(1));
    assert_ne!(of(1), of(2));
    assert_eq!(BOOTSTRAP.resample(&Sheet::new(0, 0, 1)).interval(0, Metric::F1), None);
}

#[test]
fn zero_over_zero_is_undefined_in_a_matrix_and_zero_in_a_table() {
    let silent: Confusion = [Outcome::Clear].into_iter().collect();
    for metric in [Metric::Precision, Metric::Recall, Metric::F1, Metric::YoudenJ] {
        assert_eq!((silent.rates()[metric], silent.table_rates()[metric]), (None, Some(0.0)));
    }
    assert!(Confusion::default().table_rates().iter().all(|(_, rate)| rate.is_none()));
}

#[test]
fn wilson_matches_scipy() {
    for (k, n, low, high) in [
        (47, 50, 0.8378290831, 0.9793850297),
        (0, 10, 0.0, 0.2775327999),
        (10, 10, 0.7224672001, 1.0),
        (1, 1, 0.2065493144, 1.0),
        (81, 263, 0.2552885199, 0.3662095770),
    ] {
        near(wilson(k, n).unwrap().low, low, 1e-9);
        near(wilson(k, n).unwrap().high, high, 1e-9);
    }
    assert_eq!(wilson(0, 0), None);
}

#[test]
fn kappa_matches_scikit_learn_and_ac1_matches_irrcac() {
    let of = |[both, first_only, second_only, neither]: [u32; 4]| Agreement {
        both,
        first_only,
        second_only,
        neither,
    };
    for (counts, kappa, ac1) in [
        ([20, 5, 10, 15], 0.4, 0.40594059),
        ([118, 5, 2, 0], -0.02339181, 0.94077634),
        ([0, 3, 4, 0], -0.96, -1.0),
        ([3, 4, 0, 0], 0.0, 0.03448276),
    ] {
        near(of(counts).kappa(), kappa, 1e-7);
        near(of(counts).ac1(), ac1, 1e-7);
    }
    let constant: Agreement = [(true, true); 5].into_iter().collect();
    assert_eq!((constant.share(), constant.kappa(), constant.ac1()), (Some(1.0), None, Some(1.0)));
    let empty = Agreement::default();
    assert_eq!((empty.share(), empty.kappa(), empty.ac1()), (None, None, None));
}

#[test]
fn many_raters_match_statsmodels_and_irrcac() {
    let votes = [(5, 0), (4, 1), (0, 5), (0, 5), (2, 3), (1, 4), (0, 5), (5, 0), (1, 0)];
    let runs = Consistency::of(votes).unwrap();
    assert_eq!((runs.items, runs.unanimous), (8, 0.625));
    near(runs.pairwise, 0.825, 1e-9);
    near(runs.kappa, 0.6419437340, 1e-9);
    near(runs.ac1, 0.65770171, 1e-7);
    assert_eq!(Consistency::of([(1, 0)]), None);
}
