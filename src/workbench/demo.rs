//! The bundled session: example contracts, their labels, and attempts that solscope recorded.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;

use super::{Options, Workbench, import::Unknown};
use crate::{
    exchange::{self, transcript::Reading},
    host::folders,
};

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/sessions/demo");
const ATTEMPTS: &str = "attempts.jsonl";

/// Makes a fresh copy in the user's data folder, and gives the options that open it. Earlier
/// copies stay, with the work that was done in them.
pub fn open(options: &Options) -> Result<Options> {
    copy(&fresh_folder()?, options)
}

/// The same, in a new or empty folder of the user's choice.
pub fn copy(folder: &Path, options: &Options) -> Result<Options> {
    let is_empty = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
    ensure!(is_empty, "{} is not empty; name a new folder", folder.display());
    (fs::create_dir_all(folder).and_then(|()| DEMO.extract(folder)))
        .with_context(|| format!("cannot write the demo to {}", folder.display()))?;
    let (session, rater) = (options.session.clone(), options.rater.clone());
    let options = Options { path: Some(folder.into()), session, rater, ..Options::default() };
    take_in_attempts(&mut Workbench::open(&options)?)?;
    Ok(options)
}

/// One system at a time, and the file's first last, since the workbench opens on the newest.
fn take_in_attempts(workbench: &mut Workbench) -> Result<()> {
    let text = DEMO.get_file(ATTEMPTS).and_then(|file| file.contents_utf8()).unwrap_or_default();
    let mut systems = IndexMap::<_, Vec<_>>::new();
    for line in exchange::values(ATTEMPTS, text) {
        let line = line?;
        systems.entry(line.value["system"].to_string()).or_default().push(line);
    }
    for lines in systems.into_values().rev() {
        let mut reading = Reading::new(&workbench.corpus, &workbench.taxonomy, Unknown::Refuse);
        lines.into_iter().try_for_each(|line| reading.add(ATTEMPTS, line))?;
        let imported = reading.finish()?;
        workbench.take_in(imported)?;
    }
    Ok(())
}

/// `demo`, `demo-2` and so on. To create it is to claim it, so two demos never share one.
fn fresh_folder() -> Result<PathBuf> {
    let demos = folders::data()?.join("demos");
    let cannot = || format!("cannot write in {}", demos.display());
    fs::create_dir_all(&demos).with_context(cannot)?;
    let demos = dunce::canonicalize(&demos).with_context(cannot)?;
    let (mut folder, mut number) = (demos.join("demo"), 1);
    loop {
        // The session of a copy that was deleted would come back with its name.
        match fs::create_dir(&folder) {
            Ok(()) if !super::default_session(&folder)?.exists() => return Ok(folder),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(error).with_context(|| format!("cannot create {}", folder.display()));
            }
            _ => number += 1,
        }
        folder = demos.join(format!("demo-{number}"));
    }
}
