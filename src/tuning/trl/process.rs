//! Running a Python program, with all that it says kept in a log.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, bail};

use crate::domain::text::decode;

/// Gives `hear` each line of standard output. A failure is told by the program's own error.
pub fn run(
    what: &str,
    command: &mut Command,
    log: &Path,
    mut hear: impl FnMut(&str),
) -> Result<()> {
    let cannot_log = || format!("cannot write {}", log.display());
    fs::create_dir_all(log.parent().unwrap_or(Path::new(""))).with_context(cannot_log)?;
    let mut file = File::options().create(true).append(true).open(log).with_context(cannot_log)?;
    let start = file.metadata()?.len() as usize;
    command.env("PYTHONUNBUFFERED", "1").env("PYTHONUTF8", "1");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(file.try_clone()?);
    let program = command.get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("cannot start {program}"))?;
    let output = BufReader::new(child.stdout.take().context("its output is piped")?);
    for line in output.split(b'\n').map_while(Result::ok) {
        let line = decode(&line);
        // A full disk must not leave the program running unheard.
        let _ = writeln!(file, "{line}");
        hear(&line);
    }
    let status = child.wait()?;
    if !status.success() {
        let said = fs::read(log).unwrap_or_default();
        let why =
            cause(&decode(said.get(start..).unwrap_or_default())).unwrap_or(status.to_string());
        bail!("{what} failed ({why}); see {}", log.display());
    }
    Ok(())
}

/// The last exception that is not just a launcher's report of its child.
fn cause(said: &str) -> Option<String> {
    let is_error = |line: &&str| {
        let name = line.split_once(": ").map_or_default(|(name, _)| name).to_lowercase();
        name.ends_with("error") && !name.contains(' ') && !name.ends_with("childfailederror")
    };
    let errors = said.lines().rev().filter(is_error);
    let own = errors.clone().find(|line| !line.contains("CalledProcessError"));
    let line = own.or_else(|| errors.clone().next()?.rsplit("' ").next())?;
    Some(line[..line.floor_char_boundary(300)].to_owned())
}
