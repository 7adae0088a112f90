//! A table that prints in every format. Text stays text in each.

pub mod escape;
mod write;

use std::{collections::BTreeSet, path::Path};

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "table")]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "tex")]
    Latex,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Text),
            extension => clap::ValueEnum::from_str(extension, false).ok(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Undefined: a dash for people, and nothing for programs.
    Missing,
    Text(String),
    /// People see `shown`; JSON and CSV get `value`.
    Number {
        shown: String,
        value: serde_json::Number,
    },
}

impl Cell {
    pub const DASH: &str = "–";

    /// A number with a text of its own, such as `1.2 GiB` for a count of bytes.
    pub fn shown(shown: impl Into<String>, value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Number(value) => Self::Number { shown: shown.into(), value },
            _ => Self::Missing,
        }
    }

    pub fn decimal(value: f64, decimals: usize) -> Self {
        let rounds_to_zero = (value * 10_f64.powi(decimals as i32)).round() == 0.0;
        Self::shown(format!("{:.decimals$}", if rounds_to_zero { 0.0 } else { value }), value)
    }

    fn text(&self) -> &str {
        match self {
            Self::Missing => Self::DASH,
            Self::Text(text) | Self::Number { shown: text, .. } => text,
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// A rate, to three decimals.
impl From<f64> for Cell {
    fn from(rate: f64) -> Self {
        Self::decimal(rate, 3)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::shown(count.to_string(), count)
    }
}

impl From<u32> for Cell {
    fn from(count: u32) -> Self {
        Self::from(count as usize)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(cell: Option<T>) -> Self {
        cell.map_or(Self::Missing, Into::into)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What JSON calls the list of rows.
    key: String,
    title: Option<String>,
    headings: Vec<String>,
    rows: Vec<Vec<Cell>>,
    /// The rows that start a group.
    breaks: BTreeSet<usize>,
    notes: Vec<String>,
}

impl Table {
    /// As JSON it is `{KEY: [{column: cell}]}`. JSON and CSV name a column by its heading in
    /// snake case.
    pub fn new(key: &str, headings: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            key: key.into(),
            title: None,
            headings: headings.into_iter().map(Into::into).collect(),
            rows: Vec::new(),
            breaks: BTreeSet::new(),
            notes: Vec::new(),
        }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Cells that a row lacks are missing.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let cells = cells.into_iter().chain(std::iter::repeat(Cell::Missing));
        self.rows.push(cells.take(self.headings.len()).collect());
    }

    /// Sets the next row off from those above it.
    pub fn group(&mut self) {
        if !self.rows.is_empty() {
            self.breaks.insert(self.rows.len());
        }
    }

    /// A sentence under the table. CSV has no room for one.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn render(&self, format: Format) -> String {
        Self::render_all(std::slice::from_ref(self), format)
    }

    /// What [`Format::Json`] prints.
    pub fn json(tables: &[Self]) -> serde_json::Map<String, Value> {
        write::json(tables)
    }

    /// One object in JSON; else the tables in turn, with an empty line between.
    pub fn render_all(tables: &[Self], format: Format) -> String {
        let write = match format {
            Format::Json => return escape::json(&Self::json(tables).into()),
            Format::Text => write::text,
            Format::Csv => write::csv,
            Format::Markdown => write::markdown,
            Format::Latex => write::latex,
        };
        tables.iter().map(write).collect::<Vec<_>>().join("\n")
    }

    /// Whether each column holds numbers, and so stands to the right.
    fn numeric(&self) -> Vec<bool> {
        let is_text = |cell: &Cell| matches!(cell, Cell::Text(text) if !text.is_empty());
        (0..self.headings.len()).map(|at| !self.rows.iter().any(|row| is_text(&row[at]))).collect()
    }

    fn column_keys(&self) -> Vec<String> {
        let key = |heading: &String| {
            let heading = heading.to_lowercase().replace("'s", "");
            let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty());
            words.collect::<Vec<_>>().join("_")
        };
        self.headings.iter().map(key).collect()
    }
}
