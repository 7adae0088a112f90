//! `solscope data`

use anyhow::{Result, bail};

use super::{Exit, Global};

#[derive(clap::Args, Debug)]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> Result<Exit> {
    bail!("`data` is not built yet")
}
