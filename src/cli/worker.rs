//! `solscope worker`: the process that solscope starts for each local model.

use anyhow::Result;

use super::{Exit, Global};
use crate::engine;

#[derive(clap::Args, Debug)]
pub struct Args {}

pub fn run(_: Args, _: &Global) -> Result<Exit> {
    engine::check_processor()?;
    engine::worker::serve().map(|()| Exit::Done)
}
