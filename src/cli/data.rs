//! `solscope data`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};

use super::{
    Exit, Global,
    models::{bar, obtain},
    notice, print,
};
use crate::{
    corpus::fetch,
    domain::{Truth, text::count},
    exchange::table::{Format, Table},
    host::{http::runtime, settings::Settings},
    models,
    tuning::set::{self, Recipe, Side, Style, Summary, Tokenizer},
    workbench::{
        Options,
        tune::{Gathered, Labelling, tokenizer_for},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Download a public dataset at a pinned commit, and print its folder
    Fetch(Fetch),
    /// Write a training set and a test set, from labels, judgements or a vote of tools
    Build(Build),
}

#[derive(clap::Args, Debug)]
struct Fetch {
    #[arg(value_enum)]
    dataset: Dataset,
    /// Where to put it [default: your data folder, where the workbench offers it]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Stop once this many of ScrawlD's sources are here
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Dataset {
    /// 142 contracts in the DASP classes, under 1 MB
    Smartbugs,
    /// ScrawlD's labels, and each address's source from an explorer; it resumes
    Scrawld,
}

#[derive(clap::Args, Debug)]
struct Build {
    /// The folder to write the set to
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The form of each line
    #[arg(long, value_enum, default_value_t)]
    style: Style,
    /// The model whose tokenizer counts tokens [default: your usual one if it is here, else smollm2-135m]
    #[arg(long)]
    model: Option<String>,
    /// How the summary is printed
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    set: SetArgs,
}

/// What `data build` and `tune` share.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Training set")]
pub(super) struct SetArgs {
    /// A dataset, a judged project or a session file [default: the current folder]
    path: Option<PathBuf>,
    /// Train on this dataset too, and never test on it; may be repeated
    #[arg(long, value_name = "DATASET")]
    also: Vec<PathBuf>,
    /// Label by ScrawlD's vote over the tools' reports in the session
    #[arg(long, conflicts_with_all = ["truth", "labels"])]
    vote: bool,
    /// The dataset's labels alone, or with your judgements
    #[arg(long, default_value = "mine")]
    #[arg(value_parser = PossibleValuesParser::new(["published", "mine"]).try_map(|t| t.parse::<Truth>()))]
    truth: Truth,
    /// Labels to use in place of the dataset's (`contract,class,label`)
    #[arg(long, value_name = "CSV")]
    labels: Option<PathBuf>,
    /// The classes to train on [default: the dataset's]
    #[arg(long)]
    taxonomy: Option<String>,
    /// Leave out contracts with more tokens
    #[arg(long, default_value_t = set::TOKEN_LIMIT, value_name = "N")]
    pub token_limit: usize,
    /// The share of contracts to hold back for testing
    #[arg(long, default_value_t = 0.1, value_name = "SHARE", value_parser = share)]
    test: f64,
    /// Use a seeded sample of this many contracts
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Leave out the two styles that generate contracts
    #[arg(long)]
    detect_only: bool,
    /// Decides the split, the sample and the training
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    share.ok_or("it must be at least 0 and below 1, such as 0.1")
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    match args.command {
        Command::Fetch(args) => fetch(args).map(|()| Exit::Done),
        Command::Build(args) => build(args, global),
    }
}

fn fetch(Fetch { dataset, output, limit }: Fetch) -> Result<()> {
    let folder = output.map_or_else(|| fetch::folder(&dataset.to_string()), Ok)?;
    match dataset {
        Dataset::Smartbugs => {
            notice("SmartBugs Curated: under 1 MB from GitHub");
            runtime().block_on(fetch::smartbugs(&folder))?;
        }
        Dataset::Scrawld => fetch_scrawld(&folder, limit)?,
    }
    print(&format!("{}\n", folder.display()))
}

fn fetch_scrawld(folder: &Path, limit: Option<usize>) -> Result<()> {
    notice("ScrawlD: its labels from GitHub, then some 10 kB of source for each address");
    let bar = bar("{pos}/{len} {wide_bar} {eta} left");
    let done = runtime().block_on(fetch::scrawld(folder, limit, |progress| {
        let asked = progress.fetched + if limit.is_none() { progress.unverified } else { 0 };
        let all = limit.unwrap_or(usize::MAX).min(progress.total);
        bar.set_length(all as u64);
        bar.set_position(asked as u64);
        if bar.is_hidden() && asked % 500 == 0 && asked > 0 {
            notice(format!("{asked} of {all}"));
        }
    }));
    bar.finish_and_clear();
    let fetch::Progress { total, fetched, unverified } = done?;
    notice(format!("{fetched} of {total} sources are here; {unverified} are not verified"));
    Ok(())
}

fn build(Build { output, style, model, format, set }: Build, global: &Global) -> Result<Exit> {
    let gathered = set.gather(global)?;
    let summary = set.build(&gathered, style, None, model.as_deref(), &output)?;
    if set.vote {
        let file = output.join("labels.csv");
        set::write_labels(&file, &gathered.materials[0].labels)?;
        notice(format!("The vote's labels are in {}", file.display()));
    }
    print(&table(&gathered, &summary).render(format))?;
    Ok(if summary.is_partial() { Exit::PartlyFailed } else { Exit::Done })
}

impl SetArgs {
    pub fn gather(&self, global: &Global) -> Result<Gathered> {
        let (taxonomy, labels) = (self.taxonomy.clone(), self.labels.clone());
        let options = Options { taxonomy, labels, ..global.options(self.path.clone()) };
        let labelling = if self.vote { Labelling::Vote } else { Labelling::Truth(self.truth) };
        let gathered = Gathered::from(&options, labelling, &self.also)?;
        gathered.problems.iter().for_each(notice);
        Ok(gathered)
    }

    pub fn build(
        &self,
        Gathered { taxonomy, materials, .. }: &Gathered,
        style: Style,
        window: Option<usize>,
        model: Option<&str>,
        folder: &Path,
    ) -> Result<Summary> {
        let Self { detect_only, token_limit, test: test_share, limit, seed, .. } = *self;
        let recipe = Recipe { style, detect_only, token_limit, window, test_share, limit, seed };
        let spec = tokenizer_for(model, &Settings::load()?)?;
        set::build(materials, taxonomy, &recipe, folder, || {
            notice(format!("Counting tokens with the tokenizer of {}", spec.name));
            obtain(&spec)?;
            Tokenizer::of(&models::require(&spec)?)
        })
    }
}

pub(super) fn table(gathered: &Gathered, summary: &Summary) -> Table {
    let classes = || gathered.taxonomy.classes.iter();
    let mut table = Table::new("set", ["Count", "Train", "Test"]);
    let row = |name: &str, of: &dyn Fn(&Side) -> usize| {
        [name.into(), of(&summary.train).into(), of(&summary.test).into()]
    };
    table.row(row("contracts", &|side| side.contracts.len()));
    table.row(row("lines", &|side| side.lines));
    table.group();
    table.row(row("clean", &|side| side.clean));
    for class in classes() {
        table.row(row(&class.id, &|side| side.classes.get(&class.id).copied().unwrap_or(0)));
    }
    if summary.twins > 0 {
        let twins = count(summary.twins, "contract");
        table.note(format!("{twins} have a near-duplicate, and stay on one side with it."));
    }
    summary.omissions().iter().for_each(|omission| table.note(format!("Left out: {omission}.")));
    table
}
