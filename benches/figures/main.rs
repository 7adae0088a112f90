//! Reproduces every figure in `docs/figures.md`.
//!
//! `cargo bench -- --data DIR [NAME...]`
#![allow(clippy::unwrap_used, clippy::panic)]

mod corpus;
mod engine;
mod evidence;
mod protocols;
mod readers;
mod scoring;
mod screens;
#[allow(dead_code, reason = "the benchmarks need only part of what the tests share")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod tuning;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

#[derive(Parser)]
pub struct Bench {
    /// Run only the figures whose names start with one of these
    names: Vec<String>,
    /// The folder of public datasets and recorded answers
    #[arg(long)]
    data: Option<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

/// A name, and what prints its figures.
pub type Figure = (&'static str, fn(&Bench) -> Result<()>);

impl Bench {
    /// A path within the data folder.
    pub fn data(&self, path: &str) -> Result<PathBuf> {
        let data = self.data.as_ref().context("it needs --data DIR")?;
        dunce::canonicalize(data.join(path)).with_context(|| format!("--data has no {path}"))
    }
}

fn main() {
    let bench = Bench::parse();
    let all = [
        evidence::FIGURES,
        readers::FIGURES,
        scoring::FIGURES,
        corpus::FIGURES,
        screens::FIGURES,
        tuning::FIGURES,
        protocols::FIGURES,
        engine::FIGURES,
    ];
    for (name, figure) in all.concat() {
        if bench.names.is_empty() || bench.names.iter().any(|wanted| name.starts_with(wanted)) {
            println!("\n## {name}");
            if let Err(error) = figure(&bench) {
                println!("not measured: {error:#}");
            }
        }
    }
}
