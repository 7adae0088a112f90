//! `solscope [PATH]` and `solscope 0xADDRESS`

use std::{io, path::PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Exit, Global, WrongCall, notice};
use crate::{
    corpus::{
        Scope,
        explorer::{self, Address, Fetched},
    },
    host::http,
    tui::{self, Launch},
    workbench::Options,
};

const ETHEREUM: u64 = 1;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A contract, a project, a dataset, a session file, or the 0xADDRESS of a verified contract
    /// [default: the current folder]
    path: Option<PathBuf>,
    /// The id of the chain that the address is on [default: 1]
    #[arg(long, value_name = "N")]
    chain: Option<u64>,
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
    #[command(flatten)]
    scope: Scope,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { mut path, chain, model, protocol, taxonomy, theme, scope } = args;
    let address = path.as_ref().filter(|path| !path.exists()).and_then(|path| path.to_str());
    let address = address.filter(|text| text.starts_with("0x") && !text.contains(['/', '.']));
    let address = address
        .map(str::parse::<Address>)
        .transpose()
        .map_err(|error| WrongCall(error.to_string()))?;
    ensure!(chain.is_none() || address.is_some(), WrongCall("--chain goes with an address".into()));
    tui::require_terminal().map_err(|error| WrongCall(error.to_string()))?;
    if let Some(address) = address {
        path = Some(fetch(&address, chain.unwrap_or(ETHEREUM))?);
    }
    let options = Options { taxonomy, scope, ..global.options(path) };
    tui::run(Launch { options, model, protocol, theme, demo: false }).map(|()| Exit::Done)
}

/// The folder of an address's source, or of the implementation that the user chose in its place.
fn fetch(address: &Address, chain: u64) -> Result<PathBuf> {
    notice(format!("fetching {address} on chain {chain}"));
    let Fetched { folder, implementations, notices } =
        http::runtime().block_on(explorer::fetch(address, chain))?;
    notices.iter().for_each(notice);
    if implementations.is_empty() {
        return Ok(folder);
    }
    notice(
        "It is a proxy. Type the number of what to open, or Enter for 1.\n  0  the proxy itself",
    );
    for (number, implementation) in (1..).zip(&implementations) {
        notice(format!("  {number}  its implementation {implementation}"));
    }
    for answer in io::stdin().lines() {
        let answer = answer.context("cannot read your answer")?;
        match Some(answer.trim())
            .filter(|answer| !answer.is_empty())
            .unwrap_or("1")
            .parse::<usize>()
        {
            Ok(0) => break,
            Ok(number) if number <= implementations.len() => {
                return fetch(&implementations[number - 1], chain);
            }
            _ => notice(format!(
                "type a number from 0 to {}; Enter alone is 1",
                implementations.len()
            )),
        }
    }
    Ok(folder)
}
