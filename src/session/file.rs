//! Opening a session file: its marks, its schema and its version.

use std::{fs, io::Read, path::Path, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

/// A change to the schema, or to what an entry's JSON means, raises this and adds a migration.
pub const FORMAT_VERSION: i32 = 1;

/// "SOLS"
const APPLICATION_ID: i32 = 0x534f_4c53;

const SCHEMA: &str = "
    CREATE TABLE entry (
        seq   INTEGER PRIMARY KEY,  -- order of arrival in this file; it has no other meaning
        id    TEXT NOT NULL UNIQUE,
        clock INTEGER NOT NULL,
        rater TEXT NOT NULL,
        at    INTEGER NOT NULL,     -- Unix time, for people
        act   TEXT NOT NULL,        -- JSON
        slot  TEXT,                 -- shared by records of the same system or attempt
        body  TEXT                  -- the hash of that record, whole
    ) STRICT;
    CREATE INDEX entry_clock ON entry (clock);
    CREATE INDEX entry_slot ON entry (slot, clock) WHERE slot IS NOT NULL;
    CREATE TABLE content (hash TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;
";

/// Whether a file is an SQLite database, and so a session if it is anything that solscope reads.
pub fn is_session(path: &Path) -> bool {
    let mut magic = [0; 16];
    path.is_file()
        && fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == *b"SQLite format 3\0"
}

pub(super) fn open(path: &Path, create: bool) -> Result<Connection> {
    connect(path, create).map_err(|error| failure("open", path, error))
}

pub(super) fn failure(doing: &str, path: &Path, error: anyhow::Error) -> anyhow::Error {
    // SQLite's error gives the same words again as its cause.
    let error = if error.is::<rusqlite::Error>() { anyhow!("{error}") } else { error };
    error.context(format!("cannot {doing} the session {}", path.display()))
}

pub(super) fn empty() -> Result<Connection> {
    let mut db = Connection::open_in_memory()?;
    lay_out(&mut db)?;
    db.pragma_update(None, "query_only", true)?;
    Ok(db)
}

fn connect(path: &Path, create: bool) -> Result<Connection> {
    ensure!(!path.is_dir(), "it is a folder");
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    if !path.exists() {
        ensure!(create, "there is no such file");
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        // SQLite would only say that it is unable to.
        fs::File::options().append(true).create(true).open(path)?;
        flags |= OpenFlags::SQLITE_OPEN_CREATE;
    }
    let mut db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(Duration::from_secs(120))?;
    match is_blank(&db) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            bail!("it is not a solscope session")
        }
        Err(error) => return Err(error.into()),
        Ok(true) => lay_out(&mut db)?,
        Ok(false) => {}
    }
    ensure!(pragma(&db, "application_id")? == APPLICATION_ID, "it is not a solscope session");
    let version = pragma(&db, "user_version")?;
    ensure!(
        version <= FORMAT_VERSION,
        "it has format {version}, from a newer solscope, and this one reads up to \
         {FORMAT_VERSION}; upgrade solscope"
    );
    // The rollback journal, and no write-ahead log: so the one file is always the whole session,
    // to copy, to send, or to keep on a cluster's network drive.
    db.pragma_update(None, "synchronous", "EXTRA")?;
    db.pragma_update(None, "fullfsync", true)?;
    // A session may come from someone else.
    db.pragma_update(None, "trusted_schema", false)?;
    Ok(db)
}

fn pragma(db: &Connection, name: &str) -> rusqlite::Result<i32> {
    db.pragma_query_value(None, name, |row| row.get(0))
}

fn is_blank(db: &Connection) -> rusqlite::Result<bool> {
    db.query_one("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))
}

fn lay_out(db: &mut Connection) -> Result<()> {
    let writing = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have got here first.
    if is_blank(&writing)? {
        writing.execute_batch(SCHEMA)?;
        writing.pragma_update(None, "application_id", APPLICATION_ID)?;
        writing.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(writing.commit()?)
}
