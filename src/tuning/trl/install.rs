//! TRL in a Python environment of its own, in the cache folder.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{Device, process};
use crate::{
    host::{files, folders},
    tuning::{News, Tell},
};

/// The versions that the config and the adapter's conversion were checked with.
const PACKAGES: [&str; 3] = ["trl~=1.21.0", "transformers~=5.27", "peft~=0.22"];
const FOR_QLORA: &str = "bitsandbytes";
const PYTHONS: [&str; 6] =
    ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python"];
const BIN: &str = if cfg!(windows) { "Scripts" } else { "bin" };

/// The `trl` program: the user's own if `SOLSCOPE_TRL` names one, else ours, set up on first use.
pub fn program(device: Device, tell: Tell) -> Result<PathBuf> {
    if let Some(own) = env::var_os("SOLSCOPE_TRL").filter(|own| !own.is_empty()) {
        return Ok(own.into());
    }
    let folder = std::path::absolute(folders::cache()?.join("trl"))?;
    let mut packages = PACKAGES.to_vec();
    packages.extend((device == Device::Gpu).then_some(FOR_QLORA));
    // Written last, so an installation that was stopped is taken up again.
    let receipt = folder.join("installed.txt");
    let installed = fs::read_to_string(&receipt).unwrap_or_default();
    if !packages.iter().all(|package| installed.lines().any(|line| line == *package)) {
        install(&folder, &packages, tell)?;
        files::write_text(&receipt, &packages.join("\n"))?;
    }
    Ok(folder.join(BIN).join("trl"))
}

fn install(folder: &Path, packages: &[&str], tell: Tell) -> Result<()> {
    let is_recent = |python: &&str| {
        let check = "import sys; sys.exit(sys.version_info < (3, 11))";
        Command::new(python).args(["-c", check]).output().is_ok_and(|ran| ran.status.success())
    };
    let python = PYTHONS.into_iter().find(is_recent).context(
        "TRL needs Python 3.11 or later; install that, or set SOLSCOPE_TRL to a `trl` program",
    )?;
    tell(News::Notice(&format!(
        "Setting up TRL and PyTorch in {}: up to 6 GB on disk, and about half of that to download",
        folder.display()
    )));
    let log = folder.with_extension("log");
    process::run(
        "Python's venv",
        Command::new(python).args(["-m", "venv"]).arg(folder),
        &log,
        |_| (),
    )?;
    let mut pip = Command::new(folder.join(BIN).join("python"));
    pip.args(["-m", "pip", "install", "--no-input", "--progress-bar", "off"]).args(packages);
    process::run("pip", &mut pip, &log, |line| {
        let line = line.trim();
        if line.starts_with("Downloading") && line.ends_with("MB)") {
            tell(News::Notice(line));
        }
    })
}
