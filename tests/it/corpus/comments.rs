use proptest::{prelude::*, test_runner::RngSeed};
use solscope::{corpus::View, domain::Contract};

fn bare(path: &str, text: &str) -> View {
    View::bare(&Contract::new(path, text))
}

#[test]
fn comments_go_and_strings_stay() {
    for (code, seen) in [
        ("a; // <yes> <report> REENTRANCY", "a;\n"),
        ("s = \"http://x\"; // y", "s = \"http://x\";\n"),
        ("s = '/* kept */'; /* gone */", "s = '/* kept */';\n"),
        (r#"s = "a\"//b"; // c"#, "s = \"a\\\"//b\";\n"),
        (r#"s = "a\\"; // c"#, "s = \"a\\\\\";\n"),
        ("uint/**/x;", "uint x;\n"),
        ("a /*/ b */ c", "a  c\n"),
        ("// it's\na; // \"b", "a;\n"),
        ("a; // b /*\nc; // */", "a;\nc;\n"),
        ("s = \"open // marker\nb;", "s = \"open\nb;\n"),
        ("a; /* never closed\nb;", "a;\n"),
        ("a; // ½ ≈\r\nb; // c\rd;", "a;\nb;\nd;\n"),
    ] {
        assert_eq!(&*bare("A.sol", code).text, seen, "of {code:?}");
    }
}

#[test]
fn vyper_loses_its_comments_and_docstrings() {
    let code = "# @version 0.3.10\n\"\"\"\n@title Has a bug\n\"\"\"\ndef f():\n    '''pays # first'''\n    \
                s: String[9] = \"a # b\"  # gone\n    log(\n        \"\"\"kept\"\"\")\n    x = 7 // 2\n";
    let seen = "def f():\n    s: String[9] = \"a # b\"\n    log(\n        \"\"\"kept\"\"\")\n    x = 7 // 2\n";
    assert_eq!(&*bare("A.vy", code).text, seen);
}

#[test]
fn lines_map_back_to_the_file() {
    let view =
        bare("A.sol", "/*\n * @vulnerable_at_lines: 6\n */\na;\n  // <yes>\nb; /* x\ny */ c;\n");
    assert_eq!(Vec::from_iter(view.lines()), [(4, "a;"), (6, "b;"), (7, " c;")]);
    assert_eq!([0, 2, 4].map(|line| view.file_line(line)), [None, Some(6), None]);
    assert_eq!([5, 6].map(|line| view.prompt_line(line)), [None, Some(2)]);
}

#[test]
fn a_line_of_a_million_quotes_is_read() {
    for unit in ["\\\"", "\"", "'\\\"", "/*", "\"\"\" "] {
        for path in ["A.sol", "A.vy"] {
            assert!(bare(path, &format!("a\n{}", unit.repeat(300_000))).text.starts_with("a\n"));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_mix_keeps_its_code_on_its_lines_and_no_comment(
        parts in prop::collection::vec((0..4, "[a-z/*' é]{0,6}"), 0..30)
    ) {
        let (mut text, mut code) = (String::new(), String::new());
        for (kind, filler) in parts {
            let (written, kept) = match kind {
                0 => (format!("// MARK{filler}\n"), "\n".into()),
                1 => (format!("/* MARK{} \n */", filler.replace('/', "")), "\n".into()),
                2 => (format!("\"{filler}\""), format!("\"{filler}\"")),
                _ => ("x;".into(), "x;".into()),
            };
            text += &written;
            code += &kept;
        }
        let view = bare("A.sol", &text);
        let wanted: Vec<_> = (1..).zip(code.lines()).filter(|(_, line)| !line.is_empty()).collect();
        prop_assert_eq!(Vec::from_iter(view.lines()), wanted);
    }

    #[test]
    fn any_text_only_loses_characters(text in "[a\"'/*#\\\\\n (é]{0,60}", vyper: bool) {
        let view = bare(if vyper { "A.vy" } else { "A.sol" }, &text);
        let lines: Vec<_> = text.lines().collect();
        for (number, seen) in view.lines() {
            let mut line = lines[number as usize - 1].chars();
            prop_assert!(seen.chars().filter(|c| *c != ' ').all(|c| line.any(|had| had == c)));
        }
    }
}
