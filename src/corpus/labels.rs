//! `contract,class,label`, as people and spreadsheets save it.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::{source::tidy, walk::MOST_FILES};
use crate::{
    domain::{ClassId, Labels, Taxonomy, text},
    host::files::{self, MIB},
};

pub const LARGEST_LABEL_FILE: u64 = 128 * MIB;
/// How far down the header may stand.
const TITLE_ROWS: usize = 50;

/// What the header may call the contract, the class and the label.
const HEADINGS: [&[&str]; 3] = [
    &["contract", "contracts", "file", "filename", "path"],
    &["class", "category", "vulnerability"],
    &["label", "present", "vulnerable"],
];

/// A row with an empty label was not assessed.
pub fn read_labels(csv: &Path, taxonomy: &Taxonomy) -> Result<Labels> {
    let text = files::read_text(csv, LARGEST_LABEL_FILE)?;
    let text = text::unix_lines(&text);
    let shape = Shape::of(&text, taxonomy).with_context(|| {
        format!("{} has no header; its first row should be `contract,class,label`", csv.display())
    })?;
    let mut reading = Reading { taxonomy, classes: HashMap::new(), labels: Labels::new() };
    for row in rows(&text, shape.separator).skip(shape.skip) {
        let cells = shape.columns.map(|column| row.get(column).unwrap_or_default());
        let is_remark = cells[0].starts_with('#') && cells[1..].iter().all(|it| it.is_empty());
        if is_remark || row.iter().all(str::is_empty) || header(&row).is_some() {
            continue;
        }
        let cut_short = shape.columns.iter().any(|&column| column >= row.len());
        let added = match cut_short {
            true => Err(anyhow!("the row needs a contract, a class and a label")),
            false => reading.add(cells),
        };
        added.with_context(|| format!("{}:{}", csv.display(), line_of(&row, &text)))?;
    }
    Ok(reading.labels)
}

/// A row's position is that of the blank lines before it.
fn line_of(row: &StringRecord, text: &str) -> u64 {
    let Some(at) = row.position() else { return 1 };
    let blank = text.bytes().skip(at.byte() as usize).take_while(|&byte| byte == b'\n');
    at.line() + blank.count() as u64
}

struct Shape {
    separator: u8,
    /// Of the contract, the class and the label.
    columns: [usize; 3],
    /// The rows above the first label.
    skip: usize,
}

impl Shape {
    fn of(text: &str, taxonomy: &Taxonomy) -> Option<Self> {
        let separators = || b",;\t|".iter().copied();
        let headed = separators().find_map(|separator| {
            let mut rows = rows(text, separator).take(TITLE_ROWS).zip(1..);
            rows.find_map(|(row, skip)| Some(Self { separator, columns: header(&row)?, skip }))
        });
        headed.or_else(|| {
            let is_label = |row: StringRecord| {
                row.len() == 3 && taxonomy.named(&row[1]).is_some() && presence(&row[2]).is_ok()
            };
            let separator = separators().find(|&it| rows(text, it).next().is_some_and(is_label))?;
            Some(Self { separator, columns: [0, 1, 2], skip: 0 })
        })
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Valid text with rows of any length cannot fail to be read.
    reader.from_reader(text.as_bytes()).into_records().flatten()
}

fn header(row: &StringRecord) -> Option<[usize; 3]> {
    let column = |names: &[&str]| {
        names.iter().find_map(|name| row.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
    };
    Some([column(HEADINGS[0])?, column(HEADINGS[1])?, column(HEADINGS[2])?])
}

struct Reading<'a> {
    taxonomy: &'a Taxonomy,
    /// Each spelling is looked up once.
    classes: HashMap<String, Option<ClassId>>,
    labels: Labels,
}

impl Reading<'_> {
    fn add(&mut self, [contract, class, label]: [&str; 3]) -> Result<()> {
        ensure!(!contract.is_empty(), "the row names no contract");
        ensure!(
            !contract.contains(char::REPLACEMENT_CHARACTER),
            "the name {contract} is not in UTF-8; save the file as CSV UTF-8"
        );
        ensure!(!class.is_empty(), "the row names no class");
        let Some((class, present)) = self.class(class)?.zip(presence(label)?) else {
            return Ok(());
        };
        ensure!(
            self.labels.len() < MOST_FILES || self.labels.contains_key(&*tidy(contract)),
            "it labels more than the limit of {MOST_FILES} contracts"
        );
        let classes = self.labels.entry(tidy(contract).into()).or_default();
        let earlier = classes.insert(class.clone(), present);
        ensure!(
            earlier != Some(!present),
            "an earlier row gives {contract} the other {class} label"
        );
        Ok(())
    }

    /// `None` for `other`, which SmartBugs uses for what is in no class.
    fn class(&mut self, name: &str) -> Result<Option<ClassId>> {
        let taxonomy = self.taxonomy;
        let look_up = || taxonomy.named(name).map(|class| class.id.clone());
        let class = self.classes.entry(name.into()).or_insert_with(look_up).clone();
        if class.is_none() && !name.eq_ignore_ascii_case("other") {
            let ids: Vec<_> = taxonomy.ids().map(ClassId::as_str).collect();
            bail!("`{name}` is no class of {}; choose from {}", taxonomy.name, ids.join(", "));
        }
        Ok(class)
    }
}

fn presence(label: &str) -> Result<Option<bool>> {
    // A spreadsheet may write 1 as 1.0, 1,00 or 1E+00.
    let number = label.replace(',', ".").parse::<f64>();
    match (label.to_lowercase().as_str(), number) {
        ("true" | "yes" | "y" | "present", _) | (_, Ok(1.0)) => Ok(Some(true)),
        ("false" | "no" | "n" | "absent", _) | (_, Ok(0.0)) => Ok(Some(false)),
        ("" | "na" | "n/a" | "nan" | "null", _) => Ok(None),
        _ => bail!("the label `{label}` is neither 1 nor 0"),
    }
}
