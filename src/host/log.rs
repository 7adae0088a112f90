//! The log file. Nothing that is logged reaches the screen, and no key is ever logged.

use std::{fs, path::PathBuf, sync::Mutex};

use anyhow::Result;

use super::{files::MIB, folders};

pub fn path() -> Result<PathBuf> {
    Ok(folders::cache()?.join("solscope.log"))
}

/// Sends `tracing` to the log file. Work goes on without a log where none can be written.
pub fn start() {
    if let Ok(file) = open() {
        let _ = tracing_subscriber::fmt().with_writer(Mutex::new(file)).try_init();
    }
}

/// Opens the log to add to it, after setting a large one aside.
pub fn open() -> Result<fs::File> {
    let path = path()?;
    fs::create_dir_all(folders::cache()?)?;
    if fs::metadata(&path).is_ok_and(|log| log.len() > 8 * MIB) {
        fs::rename(&path, path.with_extension("log.old"))?;
    }
    Ok(fs::File::options().create(true).append(true).open(path)?)
}
