//! `solscope import`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Global, notice, print};
use crate::{
    corpus::Scope,
    exchange::table::{Format, Table},
    workbench::{
        Options,
        import::{self, Receipt, Unknown},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Transcripts, tool reports, GPTLens log folders or sessions, in any mix
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The dataset or project that they are about [default: the session's, else this folder]
    #[arg(long, value_name = "PATH")]
    dataset: Option<PathBuf>,
    /// Labels (contract,class,label) to use in this session in place of the dataset's
    #[arg(long, value_name = "CSV")]
    labels: Option<PathBuf>,
    /// The taxonomy of lines that name none [default: the dataset's, else dasp]
    #[arg(long, value_name = "NAME")]
    taxonomy: Option<String>,
    /// Leave out lines about contracts that the dataset lacks, and import the rest
    #[arg(long)]
    skip_unknown: bool,
    /// How to print what was imported
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { files, dataset, labels, taxonomy, skip_unknown, format, scope } = args;
    let options = Options { labels, taxonomy, scope, ..global.options(dataset) };
    let unknown = if skip_unknown { Unknown::Skip } else { Unknown::Refuse };
    let receipt = import::import(&options, &files, unknown)?;
    receipt.notices.iter().for_each(notice);
    print(&Table::render_all(&tables(receipt), format))?;
    Ok(Exit::Done)
}

fn tables(Receipt { systems, sessions, .. }: Receipt) -> Vec<Table> {
    let mut tables = Vec::new();
    if !systems.is_empty() || sessions.is_empty() {
        let headings = ["System", "Attempts", "New", "Unanswered", "Findings", "Verdicts"];
        let mut table = Table::new("systems", headings);
        for system in systems {
            let counts = [system.attempts, system.new, system.unanswered, system.findings];
            let cells = [system.name.into()].into_iter().chain(counts.map(Into::into));
            table.row(cells.chain([system.readers.join(", ").into()]));
        }
        tables.push(table);
    }
    if !sessions.is_empty() {
        let mut table = Table::new("sessions", ["Session", "New entries"]);
        for (file, new) in sessions {
            table.row([file.display().to_string().into(), new.into()]);
        }
        tables.push(table);
    }
    tables
}
