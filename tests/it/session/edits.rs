//! A judgement follows its code.

use solscope::workbench::Origin;

use super::*;

fn judged() -> (Home, Workbench) {
    let (home, mut workbench) = project();
    claim(&mut workbench, "a", 1, &[("reentrancy", PUT)]);
    rule(&mut workbench, PUT, Ruling::Confirmed);
    (home, workbench)
}

fn edit(home: &Home, workbench: &mut Workbench, text: &str) -> Row {
    home.write("project/Shelf.sol", text);
    assert!(workbench.reload().unwrap());
    let mut rows = rows(workbench);
    assert_eq!(rows.len(), 1, "{rows:#?}");
    rows.remove(0)
}

#[test]
fn moved_or_reformatted_code_keeps_its_judgement() {
    let put =
        "    function put(uint256 item) external {\n        items[msg.sender] = item;\n    }\n";
    let cases = [
        (format!("// one\r\n// two\r\n{}", SHELF.replace('\n', "\r\n")), PUT + 2),
        (
            SHELF.replace(
                "        items[msg.sender] = item",
                "\t// why\n\titems[ msg.sender ]=item",
            ),
            PUT + 1,
        ),
        (SHELF.replace(put, "").replace("    }\n}", &format!("    }}\n{put}}}")), PUT + 4),
    ];
    for (text, line) in cases {
        let (home, mut workbench) = judged();
        let row = edit(&home, &mut workbench, &text);
        assert_eq!(row.ruling(), Some(Ruling::Confirmed), "{text}");
        assert!(row.finding.place.lines[0].contains(line), "{text}\n{:?}", row.finding.place);
    }
}

#[test]
fn changed_code_is_stale_and_shows_its_difference() {
    let (home, mut workbench) = judged();
    let row = edit(&home, &mut workbench, &SHELF.replace("= item;", "= item / 2;"));
    assert!(row.is_stale());
    assert_eq!(label(&workbench, Truth::Mine, "reentrancy"), None);
    let difference = workbench.difference(&row).unwrap().unwrap();
    assert!(
        difference
            .contains("-        items[msg.sender] = item;\n+        items[msg.sender] = item / 2;")
    );

    workbench.revise(std::slice::from_ref(&row.subject), |j| j.note = "look again".into()).unwrap();
    assert_eq!(row_at(&workbench, PUT).ruling(), None);
    rule(&mut workbench, PUT, Ruling::Rejected);
    let row = row_at(&workbench, PUT);
    assert_eq!((row.is_stale(), row.ruling()), (false, Some(Ruling::Rejected)));
}

#[test]
fn a_judged_finding_outlives_the_fix_that_removes_it() {
    let (home, mut workbench) = judged();
    let fixed = SHELF.replace("put(uint256 item)", "reset()").replace("= item;", "= 0;");
    edit(&home, &mut workbench, &fixed);
    claim(&mut workbench, "a", 1, &[]);
    let row = rows(&workbench).remove(0);
    assert!(row.is_stale() && !row.is_placed());
    assert_eq!((&row.members[0].origin, row.finding.reason.as_str()), (&Origin::Past, "a says so"));
}

#[test]
fn a_judgement_follows_a_renamed_file() {
    let (home, _) = judged();
    std::fs::remove_file(home.path("project/Shelf.sol")).unwrap();
    home.write("project/src/Rack.sol", format!("// moved\n{SHELF}"));
    home.write("project/src/Z.sol", "contract Z { function f() external {} }");
    let mut workbench = open(&home, "project", "ann");
    let row = row_at(&workbench, PUT + 1);
    assert_eq!(
        (row.subject.contract.as_str(), row.ruling()),
        ("src/Rack.sol", Some(Ruling::Confirmed))
    );
    rule(&mut workbench, PUT + 1, Ruling::Unsure);
    let row = row_at(&open(&home, "project", "ann"), PUT + 1);
    assert_eq!((row.origins(), row.ruling()), (vec!["a"], Some(Ruling::Unsure)));
}

#[test]
fn a_review_lapses_with_an_edit() {
    let (home, mut workbench) = judged();
    workbench.review(&shelf(), true).unwrap();
    assert!(workbench.is_reviewed(&shelf()));
    edit(
        &home,
        &mut workbench,
        &SHELF.replace("delete items[msg.sender]", "items[msg.sender] = 1"),
    );
    assert!(!workbench.is_reviewed(&shelf()));
}

#[test]
fn a_session_opens_without_its_project() {
    let (home, _) = judged();
    std::fs::remove_dir_all(home.path("project")).unwrap();
    let options = Options { path: Some(home.path("ann.audit")), ..Options::default() };
    let workbench = Workbench::read(&options).unwrap();
    assert_eq!(&*workbench.corpus.contracts()[0].text, SHELF);
    assert_eq!(row_at(&workbench, PUT).ruling(), Some(Ruling::Confirmed));
}
