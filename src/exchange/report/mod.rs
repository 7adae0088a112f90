//! What an auditor hands in. A file for each format.

mod csv;
mod excerpt;
mod html;
mod markdown;
mod sarif;

use std::{path::Path, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

pub use self::{excerpt::Excerpt, sarif::Stated};
use crate::domain::{
    ContractPath, Critique, Evidence, Finding, Judgement, Rater, Ruling, Severity, text::count,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
    Sarif,
    Csv,
}

impl Format {
    /// By the file's extension.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')? {
            (_, "md" | "markdown") => Some(Self::Markdown),
            (_, "html" | "htm") => Some(Self::Html),
            (_, "sarif") => Some(Self::Sarif),
            (stem, "json") if stem.ends_with(".sarif") => Some(Self::Sarif),
            (_, "csv") => Some(Self::Csv),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    pub format: Format,
    /// The project's name. A report holds no path of the machine that it was made on.
    pub project: String,
    /// Those in scope.
    pub contracts: Vec<ContractPath>,
    pub reviewed: usize,
    /// The gravest first.
    pub items: Vec<Item>,
    /// Once confirmed, on code that has changed since, and not among `items`.
    pub changed: Vec<Item>,
    /// Findings that are in neither list, and that nobody has confirmed or rejected.
    pub undecided: usize,
}

/// One finding, with all that a reader is told of it.
#[derive(Clone, Debug)]
pub struct Item {
    pub contract: ContractPath,
    pub finding: Finding,
    pub class_name: Option<String>,
    pub code: Excerpt,
    pub evidence: Evidence,
    pub origins: Vec<String>,
    pub critiques: Vec<Critique>,
    /// The one that stands. If it is stale, it has no ruling.
    pub judgement: Option<(Rater, Judgement)>,
}

impl Report {
    pub fn render(&self) -> Result<String> {
        match self.format {
            Format::Markdown => Ok(markdown::report(self)),
            Format::Html => html::report(self),
            Format::Sarif => sarif::report(self),
            Format::Csv => csv::report(self),
        }
    }

    /// What it holds and what it leaves out, in a sentence or two.
    pub fn summary(&self) -> String {
        let confirmed = self.items.iter().all(|item| item.ruling() == Some(Ruling::Confirmed));
        let noun = if confirmed { "confirmed finding" } else { "finding" };
        let (findings, scope) = (self.items.len(), self.contracts.len());
        let mut summary =
            format!("{}; {} in scope.", count(findings, noun), count(scope, "contract"));
        if !self.changed.is_empty() {
            let changed = count(self.changed.len(), "confirmed finding");
            summary += &format!(" Not judged again since the code changed: {changed}.");
        }
        if self.undecided > 0 {
            summary += &format!(" Left out as unjudged or unsure: {}.", self.undecided);
        }
        summary
    }

    /// Each item with its number within its severity, such as `H-2`.
    fn numbered(&self) -> impl Iterator<Item = (String, &Item)> {
        self.items.chunk_by(|a, b| a.finding.severity == b.finding.severity).flat_map(|peers| {
            (1..).zip(peers).map(|(n, item)| (format!("{}-{n}", &item.severity()[..1]), item))
        })
    }
}

impl Item {
    /// For the clipboard.
    pub fn markdown(&self) -> String {
        markdown::item(None, self)
    }

    fn ruling(&self) -> Option<Ruling> {
        self.judgement.as_ref()?.1.ruling
    }

    fn note(&self) -> &str {
        self.judgement.as_ref().map_or_default(|(_, judgement)| judgement.note.trim())
    }

    /// The ruling, and whose it is.
    fn status(&self) -> String {
        match self.ruling().zip(self.judgement.as_ref()) {
            Some((ruling, (rater, _))) => format!("{ruling} ({rater})"),
            None => "unjudged".into(),
        }
    }

    fn severity(&self) -> &'static str {
        match self.finding.severity {
            Some(Severity::Critical) => "Critical",
            Some(Severity::High) => "High",
            Some(Severity::Medium) => "Medium",
            Some(Severity::Low) => "Low",
            Some(Severity::Info) => "Info",
            None => "Unrated",
        }
    }

    /// `43, 47-48`.
    fn lines(&self) -> String {
        Vec::from_iter(self.finding.place.lines.iter().map(ToString::to_string)).join(", ")
    }

    /// `src/Vault.sol:43`.
    fn location(&self) -> String {
        match self.lines() {
            lines if lines.is_empty() => self.contract.to_string(),
            lines => format!("{}:{lines}", self.contract),
        }
    }

    /// The short facts that head a finding, each with its name.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let facts = [
            ("Function", self.finding.place.anchor.function.as_deref().map(String::from)),
            ("Class", self.class_name.clone()),
            ("Raised by", Some(self.origins.join(", "))),
            ("Judgement", Some(self.status())),
        ];
        facts.into_iter().filter_map(|(name, fact)| Some((name, fact?))).collect()
    }
}

/// `qwen3-4b upholds it: correctness 8, severity 7, profitability 5`.
fn critic(critique: &Critique) -> String {
    let stance = critique.upheld.map(|upheld| if upheld { " upholds it" } else { " rejects it" });
    let scores = critique.scores.map(|it| {
        let [c, s, p] = [it.correctness, it.severity, it.profitability];
        format!(": correctness {c}, severity {s}, profitability {p}")
    });
    format!("{}{}{}", critique.critic, stance.unwrap_or_default(), scores.unwrap_or_default())
}

/// A text cut at its `code spans`, each part with whether it is one. Tools and models write them.
fn code_spans(text: &str) -> Vec<(bool, &str)> {
    static SPAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("`+[^`\n]+`+").expect("it is a regex"));
    let (mut parts, mut from) = (Vec::new(), 0);
    for span in SPAN.find_iter(text) {
        parts.extend([(false, &text[from..span.start()]), (true, span.as_str().trim_matches('`'))]);
        from = span.end();
    }
    parts.push((false, &text[from..]));
    parts
}
