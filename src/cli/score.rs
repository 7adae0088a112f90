//! `solscope score`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Exit, Global, WrongCall, notice, print};
use crate::{
    domain::{ClassId, Truth},
    exchange::table::Format,
    metrics::Bootstrap,
    workbench::{
        Options, Workbench, export,
        scoring::{Kind, Request, Unanswered, View, Vote},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A dataset, a project or a session file [default: what the session is about]
    path: Option<PathBuf>,
    /// Grounded scores always come with the raw ones and the rules alone
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// The dataset's labels alone, or with your work [default: published for a dataset, else mine]
    #[arg(long, value_parser = PossibleValuesParser::new(["published", "mine"]).try_map(|t| t.parse::<Truth>()))]
    truth: Option<Truth>,
    /// What to do with an attempt that has no verdict
    #[arg(long, value_enum, default_value_t)]
    unanswered: Unanswered,
    /// The tables to print [default: classes,summary]
    #[arg(long = "table", value_enum, value_delimiter = ',', value_name = "TABLE")]
    tables: Vec<Kind>,
    /// Only this system; may be repeated
    #[arg(long = "system", value_name = "NAME")]
    systems: Vec<String>,
    /// Only these classes, in every row and average
    #[arg(long, value_delimiter = ',', value_name = "CLASS")]
    classes: Vec<String>,
    /// Add a majority vote as a system of its own
    #[arg(long = "vote", value_enum, value_delimiter = ',', value_name = "OVER")]
    votes: Vec<Vote>,
    /// Add the papers' own rows, marked as published
    #[arg(long)]
    published: bool,
    /// Bootstrap samples for intervals and the paired test
    #[arg(long, default_value_t = Bootstrap::default().samples as u32, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(100..=200_000))]
    samples: u32,
    /// The bootstrap's seed
    #[arg(long, default_value_t = Bootstrap::default().seed)]
    seed: u64,
    /// Score the systems of this taxonomy [default: the session's]
    #[arg(long)]
    taxonomy: Option<String>,
    /// Score against these labels (`contract,class,label`)
    #[arg(long, value_name = "CSV")]
    labels: Option<PathBuf>,
    /// [default: text, or what the output's extension names]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to a file. With .svg, it is the ROC plane
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let format = args.format()?;
    let (taxonomy, labels) = (args.taxonomy.clone(), args.labels.clone());
    let workbench =
        Workbench::read(&Options { taxonomy, labels, ..global.options(args.path.clone()) })?;
    workbench.corpus.problems.iter().for_each(notice);
    let report = workbench.scores(&args.request(&workbench)?)?;
    let text = format.map_or_else(|| report.svg(), |format| Ok(report.render(format)))?;
    match &args.output {
        Some(file) => export::write(file, &text)?,
        None => print(&text)?,
    }
    // These have no room for notes, and what was left out must still be said.
    if matches!(format, None | Some(Format::Csv)) {
        report.notes().iter().for_each(notice);
    }
    Ok(Exit::Done)
}

impl Args {
    /// `None` for the ROC plane.
    fn format(&self) -> Result<Option<Format>, WrongCall> {
        let (None, Some(file)) = (self.format, &self.output) else {
            return Ok(Some(self.format.unwrap_or_default()));
        };
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Ok(None);
        }
        let unknown =
            format!("{} must end in .txt, .json, .csv, .md, .tex or .svg", file.display());
        Format::of(file).map(Some).ok_or(WrongCall(unknown))
    }

    fn request(&self, workbench: &Workbench) -> Result<Request, WrongCall> {
        let system = |name: &String| {
            workbench.system_named(name).cloned().map_err(|error| WrongCall(error.to_string()))
        };
        let class = |name: &String| {
            let class = workbench.taxonomy.named(name).map(|class| class.id.clone());
            class.ok_or_else(|| {
                let known: Vec<_> = workbench.taxonomy.ids().map(ClassId::as_str).collect();
                WrongCall(format!("there is no class `{name}`; choose from {}", known.join(", ")))
            })
        };
        let systems: indexmap::IndexSet<_> =
            self.systems.iter().map(system).collect::<Result<_, _>>()?;
        Ok(Request {
            view: self.view,
            truth: self.truth,
            unanswered: self.unanswered,
            systems: systems.into_iter().collect(),
            classes: self.classes.iter().map(class).collect::<Result<_, _>>()?,
            votes: self.votes.clone(),
            tables: self.tables.clone(),
            published: self.published,
            bootstrap: Bootstrap { samples: self.samples as usize, seed: self.seed },
        })
    }
}
