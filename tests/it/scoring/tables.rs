use std::path::Path;

use clap::ValueEnum;
use solscope::exchange::table::{Cell, Format, Table};

#[test]
fn text_stays_text_in_every_format() {
    let mut table = Table::new("rows", ["Name", "Youden's J", "Size"]).titled("A <b> & 100%");
    for name in ["=cmd()", "<script>", "a|b", r"\input{x}", "[x](y) *z*", "\x1b[2J\u{202e}\n漢字"]
    {
        table.row([name.into(), (-0.25).into(), Cell::shown("1 KiB", 1024)]);
    }
    table.group();
    table.row(["snake_case, \"quoted\"".into(), f64::NAN.into()]);
    table.note("A note_ with $1.");
    let all: Vec<_> = Format::value_variants().iter().map(|&format| table.render(format)).collect();
    insta::assert_snapshot!(all.join("\n"));
}

#[test]
fn an_extension_names_a_format() {
    let of = |name: &str| Format::of(Path::new(name));
    assert_eq!(of("a.TEX"), Some(Format::Latex));
    assert_eq!(of("a.md"), Some(Format::Markdown));
    assert_eq!(of("a.txt"), Some(Format::Text));
    assert_eq!((of("a.svg"), of("csv")), (None, None));
}

#[test]
fn a_long_latex_table_is_cut_into_pages_between_its_groups() {
    let mut table = Table::new("rows", ["Row"]);
    for row in 0..100_usize {
        if row == 30 {
            table.group();
        }
        table.row([row.into()]);
    }
    let latex = table.render(Format::Latex);
    let rows = latex.split(r"\begin{table}").skip(1).map(|page| page.matches(r"\\").count() - 1);
    assert_eq!(Vec::from_iter(rows), [30, 40, 30]);
}
