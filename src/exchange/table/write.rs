//! A table in each format.

use std::ops::Range;

use comfy_table::{CellAlignment, LineStyle, TableStyle};
use serde_json::{Map, Value};

use super::{Cell, Table, escape};
use crate::domain::text::visible_line;

/// Notes are wrapped to this, or to the table if that is wider.
const PROSE_WIDTH: usize = 80;
/// With a caption and notes, these fill a page of LaTeX's `article`.
const PAGE_ROWS: usize = 40;

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

pub fn text(table: &Table) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
    grid.set_header(table.headings.iter().map(|heading| visible_line(heading)));
    for (at, row) in table.rows.iter().enumerate() {
        if table.breaks.contains(&at) {
            grid.add_row([""]);
        }
        grid.add_row(row.iter().map(|cell| visible_line(cell.text())));
    }
    for (column, numeric) in grid.column_iter_mut().zip(table.numeric()) {
        column.set_padding((if column.index == 0 { 0 } else { 2 }, 0));
        if numeric {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let grid: Vec<String> = grid.lines().map(|line| line.trim_end().into()).collect();
    let width = grid.get(1).map_or(0, |rule| rule.chars().count()).max(PROSE_WIDTH);
    let title = table.title.iter().flat_map(|title| [visible_line(title).into(), String::new()]);
    let gap = table.notes.first().map(|_| String::new());
    let notes = table.notes.iter().map(|note| {
        textwrap::fill(&visible_line(note), textwrap::Options::new(width).subsequent_indent("  "))
    });
    lines(title.chain(grid).chain(gap).chain(notes))
}

pub fn json(tables: &[Table]) -> Map<String, Value> {
    let value = |cell: &Cell| match cell {
        Cell::Missing => Value::Null,
        Cell::Text(text) => text.as_str().into(),
        Cell::Number { value, .. } => value.clone().into(),
    };
    let mut object = Map::new();
    for table in tables {
        let keys = table.column_keys();
        let rows = table.rows.iter().map(|row| keys.iter().cloned().zip(row.iter().map(value)));
        if let Value::Array(all) = object.entry(&table.key).or_insert(Value::Array(Vec::new())) {
            all.extend(rows.map(Value::from_iter));
        }
    }
    let notes: Vec<_> = tables.iter().flat_map(|table| table.notes.clone()).collect();
    if !notes.is_empty() {
        object.insert("notes".into(), notes.into());
    }
    object
}

pub fn csv(table: &Table) -> String {
    let field = |cell: &Cell| match cell {
        Cell::Missing => String::new(),
        Cell::Text(text) => escape::spreadsheet(text),
        Cell::Number { value, .. } => value.to_string(),
    };
    let rows = table.rows.iter().map(|row| row.iter().map(field).collect());
    let mut bytes = Vec::new();
    let mut writer = ::csv::Writer::from_writer(&mut bytes);
    for record in std::iter::once(table.column_keys()).chain(rows) {
        // Records of one length cannot fail on their way into memory.
        let _ = writer.write_record(record);
    }
    drop(writer);
    String::from_utf8_lossy_owned(bytes)
}

pub fn markdown(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let title = table.title.iter().map(|title| format!("### {}\n", escape::markdown(title)));
    let headings = table.headings.iter().map(|heading| escape::markdown(heading));
    let rule = table.numeric().into_iter().map(|numeric| if numeric { "---:" } else { "---" });
    let head = [line(headings.collect()), line(rule.map(String::from).collect())];
    let cells = |row: &Vec<Cell>| row.iter().map(|cell| escape::markdown(cell.text())).collect();
    let notes = table.notes.iter().map(|note| format!("\n{}", escape::markdown(note)));
    lines(title.chain(head).chain(table.rows.iter().map(cells).map(line)).chain(notes))
}

/// Needs no package. Where the document has `graphicx`, a table that is too wide shrinks to fit.
pub fn latex(table: &Table) -> String {
    const FIT: &str = r"  \ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0";
    fn line<'a>(cells: impl Iterator<Item = &'a str>) -> String {
        format!(r"    {} \\", cells.map(escape::latex).collect::<Vec<_>>().join(" & "))
    }
    let rule = || r"    \hline".to_owned();
    let columns: String = table.numeric().iter().map(|&n| if n { 'r' } else { 'l' }).collect();
    let mut out = Vec::new();
    for page in pages(table) {
        out.extend([r"\begin{table}".into(), r"  \centering\small".into()]);
        let more = if page.start > 0 { " (continued)" } else { "" };
        let caption = |title: &String| format!(r"  \caption{{{}{more}}}", escape::latex(title));
        out.extend(table.title.iter().map(caption));
        out.push(format!(r"  \sbox0{{\begin{{tabular}}{{{columns}}}"));
        out.extend([rule(), line(table.headings.iter().map(String::as_str)), rule()]);
        for at in page.clone() {
            out.extend((at > page.start && table.breaks.contains(&at)).then(rule));
            out.push(line(table.rows[at].iter().map(Cell::text)));
        }
        out.extend([rule(), r"  \end{tabular}}".into(), FIT.into()]);
        let notes = table.notes.iter().filter(|_| page.end == table.rows.len());
        out.extend(notes.map(|note| format!(r"  \par {}", escape::latex(note))));
        out.push(r"\end{table}".into());
    }
    lines(out)
}

/// The rows of each float, since one cannot run over a page. It ends with a group where it can.
fn pages(table: &Table) -> Vec<Range<usize>> {
    let (mut pages, mut start) = (Vec::new(), 0);
    while table.rows.len() - start > PAGE_ROWS {
        let full = start + PAGE_ROWS;
        let end = table.breaks.range(start + 1..=full).next_back().map_or(full, |end| *end);
        pages.push(std::mem::replace(&mut start, end)..end);
    }
    pages.push(start..table.rows.len());
    pages
}
