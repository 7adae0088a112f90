//! Figures of the local engine.

mod loops;
mod memory;
mod sampling;
mod server;
mod speed;
mod workload;

use std::sync::Arc;

use anyhow::{Context, Result};
use solscope::{
    engine::{self, Engine, OpenOptions, Trial},
    host::{http, settings::Settings},
};

use crate::{Figure, support::models};

pub const FIGURES: &[Figure] = &[
    ("engine-loops", loops::measure),
    ("engine-sampling", sampling::measure),
    ("engine-memory", memory::measure),
    ("engine-drafts", speed::drafts),
    ("engine-two-step", speed::two_step),
    ("engine-gptlens", speed::gptlens),
];

fn smollm2() -> Result<String> {
    models::smollm2().to_str().map(String::from).context("the model's path is not UTF-8")
}

fn local(trial: Trial) -> Result<Arc<dyn Engine>> {
    let options = OpenOptions { trial, ..models::options() };
    http::runtime().block_on(engine::open(&smollm2()?, &Settings::load()?, &options))
}
