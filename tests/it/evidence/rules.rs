//! Each rule against its fixture, where a comment after a function's header gives its grade.

use std::fmt::Write;

use solscope::domain::Grade;

use super::{claim, examine, fixture, taxonomy};

fn check(rule: &str) {
    let source = fixture(rule);
    let examination = examine(&source);
    let (mut report, mut wrong) = (String::new(), Vec::new());
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, expected)) = text.split_once("// ") else { continue };
        let function = &examination.outline().function_at(line).unwrap().qualified;
        let found = claim(&examination, rule, function);
        writeln!(report, "{function}: {} {:?} {}", found.grade, found.lines, found.reason).unwrap();
        if found.grade != expected.parse::<Grade>().unwrap() {
            wrong.push(format!("{function} should be {expected}, not {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    report.push_str("\nsites:\n");
    for site in examination.sites(taxonomy().class(rule).unwrap()) {
        let function = site.place.anchor.function.as_deref().unwrap_or("-");
        writeln!(report, "{} {} {function}:{}", site.grade, site.severity, site.place.lines[0])
            .unwrap();
    }
    insta::assert_snapshot!(rule, report);
}

macro_rules! rules {
    ($($rule:ident),*) => {
        $(#[test]
        fn $rule() {
            check(stringify!($rule));
        })*
    };
}

rules!(
    access_control,
    arithmetic,
    bad_randomness,
    denial_of_service,
    front_running,
    locked_ether,
    reentrancy,
    short_addresses,
    time_manipulation,
    tx_origin,
    unchecked_low_level_calls
);
