//! The command line. Results go to standard output; progress and notices to standard error.

mod data;
mod demo;
mod doctor;
mod export;
mod import;
mod models;
mod open;
mod output;
mod run;
mod scan;
mod score;
mod tune;
mod validate;
mod worker;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::{domain::WrongCall, host, workbench::Options};
pub use output::{notice, print};

/// Check what language models say about smart contracts.
///
/// With no command, opens the workbench on PATH.
#[derive(Parser, Debug)]
#[command(name = "solscope", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    open: open::Args,
    #[command(flatten)]
    global: Global,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Session")]
pub struct Global {
    /// The session file [default: the one for PATH, in your data folder]
    #[arg(long, global = true, value_name = "FILE")]
    session: Option<PathBuf>,
    /// The name on your judgements [default: from settings, else your user name]
    #[arg(long, global = true, value_name = "NAME")]
    rater: Option<String>,
}

impl Global {
    pub fn options(&self, path: Option<PathBuf>) -> Options {
        let (session, rater) = (self.session.clone(), self.rater.clone());
        Options { path, session, rater, ..Options::default() }
    }
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Open a copy of the bundled session, offline
    Demo(demo::Args),
    /// Ask models about contracts, resuming where a run stopped
    Run(run::Args),
    /// Print what the code itself says of each class, with no model
    Scan(scan::Args),
    /// Bring in transcripts, tool reports, GPTLens logs or other sessions
    Import(import::Args),
    /// Score systems against labels
    Score(score::Args),
    /// Write a report, a transcript or a figure; the extension picks the format
    Export(export::Args),
    /// Print how far analyzers agree with raters, and raters with each other
    Validate(validate::Args),
    /// List, download and inspect models
    Models(models::Args),
    /// Fetch datasets, and build labels and training sets
    Data(data::Args),
    /// Fine-tune a model, and score it
    Tune(tune::Args),
    /// Check the processor, memory, models and endpoints
    Doctor(doctor::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    #[command(hide = true)]
    Worker(worker::Args),
}

/// How a command ended, where it did not end in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    /// It has said what failed.
    PartlyFailed,
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    host::log::start();
    match dispatch(cli) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::PartlyFailed) => ExitCode::FAILURE,
        Err(error) => output::fail(&error),
    }
}

fn dispatch(Cli { command, open, global }: Cli) -> Result<Exit> {
    match command {
        None => open::run(open, &global),
        Some(Command::Demo(args)) => demo::run(args, &global),
        Some(Command::Run(args)) => run::run(args, &global),
        Some(Command::Scan(args)) => scan::run(args, &global),
        Some(Command::Import(args)) => import::run(args, &global),
        Some(Command::Score(args)) => score::run(args, &global),
        Some(Command::Export(args)) => export::run(args, &global),
        Some(Command::Validate(args)) => validate::run(args, &global),
        Some(Command::Models(args)) => models::run(args, &global),
        Some(Command::Data(args)) => data::run(args, &global),
        Some(Command::Tune(args)) => tune::run(args, &global),
        Some(Command::Doctor(args)) => doctor::run(args, &global),
        Some(Command::Worker(args)) => worker::run(args, &global),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "solscope", &mut script);
            print(&String::from_utf8(script)?).map(|()| Exit::Done)
        }
        Some(Command::Man) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            print(&String::from_utf8(page)?).map(|()| Exit::Done)
        }
    }
}
