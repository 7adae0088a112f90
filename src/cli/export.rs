//! `solscope export`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Global, WrongCall, notice};
use crate::{
    corpus::Scope,
    workbench::{Filter, Options, Workbench},
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The project, dataset or session [default: this folder]
    path: Option<PathBuf>,
    /// A report (.md .html .sarif .csv), a transcript (.jsonl) or scores (.txt .json .tex .svg)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The findings of a report, such as 'severity:medium+ -evidence:refuted' [default: the confirmed]
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    filter: Option<String>,
    #[command(flatten)]
    scope: Scope,
}

pub fn run(Args { path, output, filter, scope }: Args, global: &Global) -> Result<Exit> {
    let workbench = Workbench::read(&Options { scope, ..global.options(path) })?;
    let filter = Filter::parse(&filter.unwrap_or_default(), &workbench.taxonomy);
    let filter = filter.map_err(|error| WrongCall(format!("--filter: {error:#}")))?;
    notice(workbench.export(&output, &filter)?);
    Ok(Exit::Done)
}
