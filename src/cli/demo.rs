//! `solscope demo`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, Global, WrongCall, notice};
use crate::{
    tui::{self, Launch},
    workbench::demo,
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// Only write the copy, to this new folder, and start its session
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// The model that runs, critiques and questions start with
    #[arg(long, conflicts_with = "output")]
    model: Option<String>,
    /// dark, light, ansi, mono, or a theme of your own
    #[arg(long, conflicts_with = "output")]
    theme: Option<String>,
}

pub fn run(Args { output, model, theme }: Args, global: &Global) -> Result<Exit> {
    if let Some(folder) = output {
        demo::copy(&folder, &global.options(None))?;
        notice(format!("wrote the demo to {}", folder.display()));
        return Ok(Exit::Done);
    }
    tui::require_terminal().map_err(|error| WrongCall(error.to_string()))?;
    let options = demo::open(&global.options(None))?;
    let kept = options.session.clone().or(options.path.clone()).unwrap_or_default();
    tui::run(Launch { options, model, protocol: None, theme, demo: true })?;
    notice(format!(
        "To go on with this copy: solscope {}",
        shell_words::quote(&kept.to_string_lossy())
    ));
    Ok(Exit::Done)
}
