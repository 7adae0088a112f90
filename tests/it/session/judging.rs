//! Rows, judgements, undo, and the labels that follow from them.

use solscope::{
    domain::{Act, Amendment, Critique, Scores, Severity},
    workbench::Filter,
};

use super::*;

const RE: &str = "reentrancy";

fn mine(workbench: &Workbench) -> Option<bool> {
    label(workbench, Truth::Mine, RE)
}

#[test]
fn one_bug_from_several_systems_and_runs_is_one_row() {
    let (_home, mut workbench) = project();
    claim(&mut workbench, "a", 1, &[(RE, PUT), (RE, CLEAR)]);
    claim(&mut workbench, "a", 2, &[(RE, PUT)]);
    claim(&mut workbench, "b", 1, &[(RE, PUT - 1)]);
    assert_eq!(rows(&workbench).len(), 2);
    assert_eq!(row_at(&workbench, PUT).origins(), ["a", "b"]);
    rule(&mut workbench, PUT, Ruling::Rejected);
    claim(&mut workbench, "c", 1, &[(RE, PUT)]);
    assert_eq!(row_at(&workbench, PUT).ruling(), Some(Ruling::Rejected));
    assert_eq!(row_at(&workbench, CLEAR).ruling(), None);
}

#[test]
fn a_project_pair_is_labelled_by_its_judgements() {
    use Ruling::*;
    let cases = [
        (None, None, false, None),
        (Some(Confirmed), Some(Rejected), false, Some(true)),
        (Some(Rejected), None, false, None),
        (Some(Rejected), None, true, None),
        (Some(Rejected), Some(Unsure), true, None),
        (Some(Rejected), Some(Rejected), false, Some(false)),
        (Some(Rejected), Some(Duplicate), false, Some(false)),
        (Some(OutOfScope), Some(Duplicate), false, None),
        (Some(OutOfScope), Some(Duplicate), true, Some(false)),
    ];
    for (put, clear, reviewed, expected) in cases {
        let (_home, mut workbench) = project();
        claim(&mut workbench, "a", 1, &[(RE, PUT), (RE, CLEAR)]);
        for (line, ruling) in [(PUT, put), (CLEAR, clear)] {
            ruling.into_iter().for_each(|ruling| rule(&mut workbench, line, ruling));
        }
        workbench.review(&shelf(), reviewed).unwrap();
        assert_eq!(mine(&workbench), expected, "{put:?} {clear:?} {reviewed}");
        assert_eq!(label(&workbench, Truth::Mine, "arithmetic"), reviewed.then_some(false));
    }
}

#[test]
fn a_dataset_label_yields_to_a_confirmation_and_not_to_a_rejection() {
    let home = Home::new();
    home.write("set/contracts/Shelf.sol", SHELF);
    home.write(
        "set/labels.csv",
        "contract,class,label\nShelf.sol,reentrancy,1\nShelf.sol,arithmetic,0\n",
    );
    let mut workbench = open(&home, "set", "ann");
    claim(&mut workbench, "a", 1, &[(RE, PUT), ("arithmetic", CLEAR)]);
    rule(&mut workbench, PUT, Ruling::Rejected);
    rule(&mut workbench, CLEAR, Ruling::Confirmed);
    assert_eq!(mine(&workbench), Some(true));
    assert_eq!(label(&workbench, Truth::Mine, "arithmetic"), Some(true));
    assert_eq!(label(&workbench, Truth::Published, "arithmetic"), Some(false));

    workbench.set_label(&shelf(), &"arithmetic".into(), Some(false)).unwrap();
    assert_eq!(label(&workbench, Truth::Mine, "arithmetic"), Some(false));
    workbench.set_label(&shelf(), &"arithmetic".into(), None).unwrap();
    assert_eq!(label(&workbench, Truth::Mine, "arithmetic"), Some(true));
}

#[test]
fn a_finding_added_by_hand_is_confirmed_until_it_is_undone() {
    let (_home, mut workbench) = project();
    workbench
        .add_finding(&shelf(), vec![Span::line(PUT)], Some(RE.into()), "Mine", "", None)
        .unwrap();
    assert_eq!(mine(&workbench), Some(true));
    workbench.revise(&[row_at(&workbench, PUT).subject], |j| j.note = "see test".into()).unwrap();
    assert_eq!(mine(&workbench), Some(true));
    workbench.undo().unwrap();
    workbench.undo().unwrap();
    assert_eq!((rows(&workbench).len(), mine(&workbench)), (0, None));
}

#[test]
fn undo_and_redo_take_one_key_at_a_time_and_outlast_the_sitting() {
    let (home, mut workbench) = project();
    claim(&mut workbench, "a", 1, &[(RE, PUT), (RE, CLEAR)]);
    let rulings = |workbench: &Workbench| [PUT, CLEAR].map(|line| row_at(workbench, line).ruling());
    rule(&mut workbench, PUT, Ruling::Confirmed);
    let both: Vec<_> = rows(&workbench).into_iter().map(|row| row.subject).collect();
    workbench.judge(&both, Some(Ruling::Rejected)).unwrap();

    let mut workbench = open(&home, "project", "ann");
    workbench.undo().unwrap();
    assert_eq!(rulings(&workbench), [Some(Ruling::Confirmed), None]);
    workbench.undo().unwrap();
    assert_eq!(rulings(&workbench), [None, None]);
    assert_eq!(workbench.undo().unwrap(), []);
    workbench.redo().unwrap();
    assert_eq!(rulings(&workbench), [Some(Ruling::Confirmed), None]);
    rule(&mut workbench, CLEAR, Ruling::Unsure);
    assert_eq!(workbench.redo().unwrap(), []);
}

#[test]
fn critiques_reorder_the_list_and_judge_nothing() {
    let (_home, mut workbench) = project();
    claim(&mut workbench, "a", 1, &[(RE, PUT), (RE, CLEAR)]);
    let scores = |n| Some(Scores { correctness: n, severity: n, profitability: 0.0 });
    let critique =
        Critique { critic: "c".into(), criticism: "".into(), scores: scores(8.0), upheld: None };
    workbench.append(vec![Act::Critique(row_at(&workbench, CLEAR).subject, critique)]).unwrap();
    let first = rows(&workbench).remove(0);
    assert_eq!(
        (first.subject.lines[0].first, first.rank(), first.ruling()),
        (CLEAR, Some(6.0), None)
    );
    workbench.revise(&[first.subject], |judgement| judgement.scores = scores(0.0)).unwrap();
    assert_eq!(rows(&workbench)[0].subject.lines[0].first, PUT);
}

#[test]
fn filters_choose_rows() {
    let (_home, mut workbench) = project();
    claim(&mut workbench, "slither", 1, &[(RE, PUT)]);
    claim(&mut workbench, "phi", 1, &[("arithmetic", CLEAR)]);
    rule(&mut workbench, PUT, Ruling::Duplicate);
    let amendment = Amendment { severity: Some(Severity::High), ..Amendment::default() };
    workbench.amend(&row_at(&workbench, CLEAR).subject, amendment).unwrap();
    let lines = |query: &str| -> Vec<u32> {
        let filter = Filter::parse(query, &workbench.taxonomy).unwrap();
        let chosen = rows(&workbench).into_iter().filter(|row| filter.matches(row));
        chosen.map(|row| row.subject.lines[0].first).collect()
    };
    assert_eq!(lines("path:shelf evidence:ref,pos"), [CLEAR, PUT]);
    for query in [
        "class:reent",
        "o:SLITHER",
        "j:rejected",
        "-severity:high",
        "\"slither says\"",
        "Shelf.put",
    ] {
        assert_eq!(lines(query), [PUT], "{query}");
    }
    for query in ["class:overflow", "sev:medium+", "judgement:unjudged phi"] {
        assert_eq!(lines(query), [CLEAR], "{query}");
    }
    let error = Filter::parse("evidence:sure", &workbench.taxonomy).unwrap_err().to_string();
    assert_eq!(error, "there is no `sure`; choose from refuted, possible, supported");
}
