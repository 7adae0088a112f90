//! What commands say, and how they end.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, Result};

use crate::domain::{WrongCall, text::visible};

/// Writes a result, as it stands, to standard output. A reader that has gone away is no failure.
pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

/// Writes one line to standard error, with control characters made visible.
pub fn notice(text: impl AsRef<str>) {
    let _ = writeln!(io::stderr(), "{}", visible(text.as_ref()));
}

pub(super) fn fail(error: &anyhow::Error) -> ExitCode {
    notice(format!("solscope: {error:#}"));
    ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
}
