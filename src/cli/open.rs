//! `solscope [PATH]`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Global};
use crate::{
    corpus::Scope,
    tui::{self, Launch},
    workbench::Options,
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A contract, a project, a dataset or a session file [default: the current folder]
    path: Option<PathBuf>,
    /// The model that runs, critiques and questions start with
    #[arg(long)]
    model: Option<String>,
    /// How to ask it [default: grounded for a project, two-step for a dataset]
    #[arg(long)]
    protocol: Option<String>,
    /// The classes to ask about [default: the dataset's own, else dasp]
    #[arg(long)]
    taxonomy: Option<String>,
    /// dark, light, ansi, mono, or a theme of your own
    #[arg(long)]
    theme: Option<String>,
    /// Only the files that match this glob
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the files that match this glob
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { path, model, protocol, taxonomy, theme, include, exclude } = args;
    let options = Options { taxonomy, scope: Scope { include, exclude }, ..global.options(path) };
    tui::run(Launch { options, model, protocol, theme }).map(|()| Exit::Done)
}
