//! `solscope score`

use serde_json::Value;

use super::{Lab, RE, UN};
use crate::support::Home;

fn classes() -> String {
    format!("--classes {RE},{UN}")
}

#[test]
fn it_prints_the_classes_and_then_every_view() {
    insta::assert_snapshot!(Lab::with_systems().score(&classes()));
}

#[test]
fn every_other_table() {
    let tables = "--table models,sweep,binary,f1,detail,agreement,intervals,paired --samples 200";
    let systems = "--system lens --system eager";
    insta::assert_snapshot!(
        Lab::with_systems().score(&format!("{} {systems} {tables}", classes()))
    );
}

#[test]
fn json_has_the_fixed_shape_and_the_requested_view_first() {
    let lab = Lab::with_systems();
    let order = |options: &str| {
        let json = lab.json(&format!("--system shy --system eager {options}"));
        let row = |row: &Value| format!("{} {}", row["name"], row["view"]).replace('"', "");
        json["systems"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(order(""), "shy raw, eager raw, shy grounded, eager grounded, rules rules");
    assert_eq!(
        order("--view grounded"),
        "shy grounded, eager grounded, shy raw, eager raw, rules rules"
    );

    let shy = lab.row("shy", "raw", "");
    let classes = shy["classes"].as_object().unwrap();
    assert_eq!(classes.len(), 9);
    for line in classes.values().chain([&shy["macro"], &shy["micro"]]) {
        for key in [
            "precision",
            "recall",
            "specificity",
            "f1",
            "f1_std",
            "youden_j",
            "tp",
            "fp",
            "fn",
            "tn",
        ] {
            assert!(line[key].is_number(), "{key} in {line}");
        }
    }
}

#[test]
fn a_grounded_table_stands_beside_raw_and_the_rules() {
    let csv = Lab::with_systems().score("--view grounded --system shy --table binary --format csv");
    let rows: Vec<_> =
        csv.lines().map(|line| line.split(',').take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows, ["system view", "shy grounded", "shy raw", "rules rules"]);
}

#[test]
fn csv_is_one_table_and_says_what_it_left_out_elsewhere() {
    let ran = Lab::with_systems().home.run("score --session s.audit --format csv");
    let records: Result<Vec<_>, _> =
        csv::Reader::from_reader(ran.out.as_bytes()).records().collect();
    assert_eq!(records.unwrap().len(), 3 * 12);
    assert!(
        ran.err.contains("shy: 1 attempt of 3 unanswered (1 looped), left out."),
        "{}",
        ran.err
    );
}

#[test]
fn published_rows_are_marked_and_never_among_the_systems() {
    let lab = Lab::with_systems();
    let json = lab.json("--published");
    assert_eq!(json["systems"], lab.json("")["systems"]);
    let rows = json["summary"].as_array().unwrap().iter();
    let published: Vec<_> = rows.filter(|row| row["view"] == "published").collect();
    assert_eq!(published.len(), 6);
    assert!(published.iter().all(|row| row["f1"].is_number()));
    assert!(lab.score("--published").contains("Published: Iuliano et al., Table III"));
    // An average over nine classes must not stand beside one over two.
    let summary = &lab.json(&format!("--published --table summary {}", classes()))["summary"];
    assert!(summary.as_array().unwrap().last().unwrap()["f1"].is_null());
}

#[test]
fn each_of_detect_llamas_tables_has_its_published_rows() {
    let home = Home::new();
    home.write("set/contracts/Shelf.sol", super::SHELF);
    home.write("set/labels.csv", "contract,class,label\nShelf.sol,LE,0\n");
    for (table, column, options) in [
        ("sweep", "weighted_f1", ""),
        ("binary", "accuracy", ""),
        ("f1", "weighted_f1", ""),
        ("detail", "weighted_f1", "--classes LE,ARTHM"),
    ] {
        let json = home
            .json(&format!("score set --taxonomy scrawld --published --table {table} {options}"));
        let rows = json[table].as_array().unwrap().iter();
        assert_eq!(
            rows.filter(|row| row["view"] == "published" && row[column].is_number()).count(),
            9,
            "{table}"
        );
    }
}

#[test]
fn the_extension_picks_the_format_and_svg_is_the_plane() {
    let mut lab = Lab::with_systems();
    lab.say("<script>&", 1, "Bank", &[(RE, 8)]);
    for (file, start) in
        [("t.tex", r"\begin{table}"), ("t.md", "### "), ("t.json", "{"), ("t.svg", "<svg")]
    {
        assert_eq!(lab.score(&format!("-o {file}")), "");
        assert!(lab.home.read(file).starts_with(start), "{file}");
    }
    let svg = lab.home.read("t.svg");
    for text in ["1. &lt;script&gt;&amp;", "2. eager", "the rules alone", "Gemma 3 12B, published"]
    {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn a_wrong_call_names_the_choices() {
    let lab = Lab::with_systems();
    for (options, message) in [
        ("--system nobody", "choose from eager, lens, shy"),
        ("--classes nothing", "choose from reentrancy, access_control"),
        ("-o t.docx", "must end in .txt, .json"),
        ("--truth theirs", "published, mine"),
    ] {
        let ran = lab.home.run(&format!("score --session s.audit {options}"));
        assert!(ran.code == Some(2) && ran.err.contains(message), "{ran:?}");
    }
}
