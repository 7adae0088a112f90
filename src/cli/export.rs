//! `solscope export`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Global, notice};
use crate::workbench::Workbench;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The project, dataset or session [default: this folder]
    path: Option<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Args { path, output }: Args, global: &Global) -> Result<Exit> {
    let written = Workbench::read(&global.options(path))?.export(&output)?;
    notice(format!("wrote {written} to {}", output.display()));
    Ok(Exit::Done)
}
