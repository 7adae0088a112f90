//! What is understood of a file, and what follows where something is not.

use solscope::domain::{Class, Finding, Grade, Span};

use super::{claim, evidence, examine, examine_among, project, taxonomy};

const TAKE: &str = r#"
    mapping(address => uint) owed;
    function take() external once {
        (bool ok, ) = msg.sender.call{value: owed[msg.sender]}("");
        require(ok);
        owed[msg.sender] = 0;
    }"#;

const LOCK: &str = "abstract contract Lock {
    bool busy;
    modifier once() { require(!busy); busy = true; _; busy = false; }
}";

fn grade(source: &str, rule: &str) -> Grade {
    evidence(&examine(source), rule).grade
}

#[test]
fn a_parent_is_followed_into_its_file_under_its_alias() {
    let vault = format!(
        "import {{Lock as Base}} from './lib/Lock.sol';\ncontract Vault is Base {{{TAKE}}}"
    );
    let with = |lock: &str| {
        evidence(&examine_among(&[("Vault.sol", &vault), ("lib/Lock.sol", lock)]), "reentrancy")
    };
    assert_eq!(with(LOCK).grade, Grade::Refuted);
    let broken = with(&LOCK.replace("busy = true;", ""));
    assert_eq!((broken.grade, broken.lines), (Grade::Supported, vec![4, 5, 7]));
    assert_eq!(with("").grade, Grade::Possible);
}

#[test]
fn a_bug_in_another_file_is_only_hinted_at_in_its_heir() {
    let parent = "\n\n\ncontract Base { function close() public { selfdestruct(msg.sender); } }";
    let files =
        [("Heir.sol", "import './Base.sol';\ncontract Heir is Base {}"), ("Base.sol", parent)];
    let found = evidence(&examine_among(&files), "access_control");
    assert_eq!((found.grade, found.lines), (Grade::Possible, vec![2]));
    assert!(examine_among(&files).keeps(taxonomy().class("access_control").unwrap()));
}

#[test]
fn an_override_decides_what_a_parent_calls() {
    let source = |check: &str| {
        format!(
            "contract A {{ address chief; function check() internal virtual {{ require(msg.sender == chief); }}
                function close() external {{ check(); selfdestruct(payable(chief)); }} }}
            contract B is A {{ function check() internal override {{ {check} }} }}"
        )
    };
    assert_eq!(grade(&source("super.check();"), "access_control"), Grade::Refuted);
    assert_eq!(grade(&source(""), "access_control"), Grade::Supported);
}

#[test]
fn what_was_not_understood_is_never_refuted_and_always_kept() {
    let cases = [
        ("A.sol", "contract A is Missing { function f() public {} }", "parent"),
        ("A.sol", "contract A is A { function f() public {} }", "parent"),
        ("A.sol", "contract A { function f() public missing {} }", "not found"),
        ("A.sol", "contract A { function f() public { assembly { sstore(0, 1) } } }", "assembly"),
        ("A.sol", "contract A { function f() public { assembly { for {} 1 {} {} } } }", "assembly"),
        (
            "A.sol",
            "contract A { function f() public { assembly { let who := caller } } }",
            "assembly",
        ),
        (
            "A.sol",
            "contract A { uint[] a; function f(uint at) public { uint[] storage p = a; assembly { p.slot := at } } }",
            "assembly",
        ),
        ("A.sol", "contract A { function f() public { uint x = = 1; } }", "parsed"),
        ("A.sol", "contract A { function f() public {} ", "parsed"),
        ("A.sol", "not Solidity at all", "parsed"),
        ("A.vy", "@external\ndef f():\n    pass\n", "Vyper"),
    ];
    for (path, source, cause) in cases {
        let examination = examine_among(&[(path, source)]);
        for class in &taxonomy().classes {
            let found = examination.class(class);
            assert_eq!(found.grade, Grade::Possible, "{source}: {}", class.id);
            assert!(found.reason.contains(cause), "{source}: {}", found.reason);
            assert!(examination.keeps(class));
        }
    }
}

#[test]
fn a_gap_clouds_only_the_functions_that_run_into_it() {
    let examination = examine(
        "contract A {
            function low() internal { assembly { sstore(0, 1) } }
            function near() public { low(); }
            function far() public {}
        }",
    );
    assert_eq!(claim(&examination, "reentrancy", "near").grade, Grade::Possible);
    assert_eq!(claim(&examination, "reentrancy", "far").grade, Grade::Refuted);
}

#[test]
fn what_parses_of_an_odd_file_is_analysed() {
    let source = "contract A { uint transient layout; function() payable {} string s = \"} // {\";
        function f() { selfdestruct(msg.sender); } }";
    assert_eq!(evidence(&examine(source), "access_control").lines, [2]);
    assert_eq!(grade(source, "locked_ether"), Grade::Refuted);
}

#[test]
fn members_and_indexes_bind_tighter_than_operators() {
    let source = |check: &str| {
        format!(
            "contract A {{ struct S {{ uint n; address chief; bool on; }} S s; S[] all;
            function f(uint x) public {{ require({check}); all[0].n -= x; }} }}"
        )
    };
    for check in ["x <= all[0].n", "!s.on && all[0].n >= x", "!(s.on || x > all[0].n)"] {
        assert_eq!(grade(&source(check), "arithmetic"), Grade::Refuted, "{check}");
    }
    assert_eq!(grade(&source("s.on || x <= all[0].n"), "arithmetic"), Grade::Supported);
    assert_eq!(
        grade(&source("!s.on && msg.sender == all[1].chief"), "access_control"),
        Grade::Refuted
    );
}

#[test]
fn the_oldest_compiler_allowed_decides_what_is_checked() {
    let source = |pragma: &str, statement: &str| {
        format!(
            "pragma solidity {pragma}; contract A {{ uint n; function f(address a, uint x) public {{ {statement} }} }}"
        )
    };
    for (pragma, statement, expected) in [
        ("^0.8.0", "n -= x;", Grade::Refuted),
        (">=0.8.0 <0.9.0", "n -= x;", Grade::Refuted),
        ("0.8.24", "unchecked { n -= x; }", Grade::Supported),
        (">=0.6.0 <0.9.0", "n -= x;", Grade::Supported),
        ("^0.7.0 || ^0.8.0", "n -= x;", Grade::Supported),
        ("<0.8.0", "n -= x;", Grade::Supported),
    ] {
        assert_eq!(grade(&source(pragma, statement), "arithmetic"), expected, "{pragma}");
    }
    assert_eq!(grade(&source("^0.5.0", "n = x;"), "short_addresses"), Grade::Refuted);
    assert_eq!(grade(&source("^0.4.24", "n = x;"), "short_addresses"), Grade::Possible);
}

#[test]
fn a_claim_with_no_rule_is_possible() {
    let (examination, taxonomy) = (examine("contract A {}"), taxonomy());
    let own = Class { id: "oracle".into(), rule: None, ..taxonomy.classes[0].clone() };
    assert_eq!(examination.class(&own).grade, Grade::Possible);
    assert!(examination.keeps(&own));
    let finding = Finding::new(None, "Stale price", examination.outline().place(vec![]), "");
    assert_eq!(examination.finding(&finding, &taxonomy).grade, Grade::Possible);
}

#[test]
fn a_claim_is_judged_where_it_is_placed() {
    let source = format!(
        "contract A {{\n modifier once() {{ _; }}{TAKE}\n function idle() external {{}}\n}}"
    );
    let (examination, taxonomy) = (examine(&source), taxonomy());
    let at = |lines: Vec<Span>| {
        let finding =
            Finding::new(Some("reentrancy".into()), "", examination.outline().place(lines), "");
        examination.finding(&finding, &taxonomy)
    };
    assert_eq!(at(vec![Span::line(6)]).lines, [5, 7]);
    assert!(at(vec![Span::line(9)]).reason.starts_with("in this function, no external call"));
    assert_eq!(at(vec![Span::line(9), Span::line(5)]).grade, Grade::Supported);
    assert_eq!(at(vec![Span::line(3)]).grade, Grade::Supported);
    assert_eq!(at(vec![]).grade, Grade::Supported);
}

#[test]
fn the_grounded_view_keeps_a_possible_claim_as_its_rule_says() {
    let examination = examine(
        "contract A { uint n; function f(uint x) public { require(tx.origin == msg.sender); n = x; } }",
    );
    let keeps = |rule| {
        (evidence(&examination, rule).grade, examination.keeps(taxonomy().class(rule).unwrap()))
    };
    assert_eq!(keeps("tx_origin"), (Grade::Possible, true));
    assert_eq!(keeps("access_control"), (Grade::Possible, false));
    assert_eq!(keeps("reentrancy"), (Grade::Refuted, false));

    let after_a_call = |statement: &str| {
        let examination = examine(&format!(
            "interface I {{ function pay(uint) external; }}
            contract A {{ I bank; uint due; uint calls; function f() public {{ bank.pay(due); {statement} }} }}"
        ));
        assert_eq!(evidence(&examination, "reentrancy").grade, Grade::Possible);
        examination.keeps(taxonomy().class("reentrancy").unwrap())
    };
    assert!(after_a_call("due = 0;") && !after_a_call("calls++;"));
}

#[test]
fn context_is_the_parents_and_interfaces_from_other_files() {
    let (contract, analyser) = project(&[
        ("A.sol", "import './B.sol'; contract A is B { Feed feed; }"),
        ("B.sol", "import './C.sol'; import './A.sol';\ncontract B is C {}\ncontract Unused {}"),
        ("C.sol", "interface Feed {\n}\ncontract C {}"),
    ]);
    let found: Vec<_> =
        analyser.context(&contract).into_iter().map(|excerpt| excerpt.text).collect();
    assert_eq!(found, ["contract B is C {}\n", "contract C {}\n", "interface Feed {\n}\n"]);
}

#[test]
fn a_slice_has_the_state_and_modifiers_that_its_function_touches() {
    let examination = examine(
        "contract A {
            struct Row { uint n; }
            Row[] rows;
            address chief;
            uint unrelated;
            modifier byChief() { require(msg.sender == chief); _; }
            function f() public byChief { rows[0].n = 1; }
        }",
    );
    let slice = examination.slices().pop().unwrap();
    assert_eq!((&*slice.function, slice.needs), ("A.f", [2, 3, 4, 6].map(Span::line).to_vec()));
}
