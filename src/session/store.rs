//! Reading and writing entries. Every write is one transaction, and is on disk when it returns.

use std::{
    collections::BTreeMap,
    mem,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use super::file;
use crate::domain::{Act, Attempt, ContentHash, Contract, EntryId, Rater, Stamp, System, digest};

/// How many entries are parsed together.
const CHUNK: usize = 512;

type Entries = Vec<(Stamp, Act)>;

/// One connection to a session. Any number of threads and processes may each have their own.
pub struct Store {
    db: Connection,
    path: PathBuf,
    rater: Rater,
}

/// What is written together, or not at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch<'a> {
    pub contracts: &'a [Contract],
    /// A system or an attempt that is on record as it stands adds nothing.
    pub systems: &'a [System],
    pub attempts: &'a [Attempt],
    pub acts: &'a [Act],
}

impl Store {
    /// Opens a session, and starts it if there is none.
    pub fn open(path: &Path, rater: Rater) -> Result<Self> {
        Ok(Self { db: file::open(path, true)?, path: path.into(), rater })
    }

    pub fn open_existing(path: &Path, rater: Rater) -> Result<Self> {
        Ok(Self { db: file::open(path, false)?, path: path.into(), rater })
    }

    /// Stands in for a session that does not exist, where nothing will be written.
    pub fn empty(path: &Path, rater: Rater) -> Result<Self> {
        Ok(Self { db: file::empty()?, path: path.into(), rater })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn rater(&self) -> &Rater {
        &self.rater
    }

    pub fn append(&self, acts: Vec<Act>) -> Result<()> {
        self.write(Batch { acts: &acts, ..Batch::default() }).map(drop)
    }

    /// Returns how many of the attempts were new.
    pub fn record(
        &self,
        contracts: &[Contract],
        systems: &[System],
        attempts: &[Attempt],
    ) -> Result<usize> {
        self.write(Batch { contracts, systems, attempts, acts: &[] })
    }

    /// Returns how many of the attempts were new.
    pub fn write(&self, batch: Batch) -> Result<usize> {
        self.writing(|db| {
            let last: Option<i64> =
                db.query_one("SELECT max(clock) FROM entry", [], |r| r.get(0))?;
            let tick = Tick { db, rater: &self.rater, clock: last.unwrap_or(0).saturating_add(1) };
            for contract in batch.contracts {
                keep(db, &contract.content, &contract.text)?;
            }
            for system in batch.systems {
                // Its entry holds the same, and is checked.
                let body = serde_json::to_string(system)?;
                tick.record(&system.id(), &body, || Act::System(system.clone()))?;
            }
            let mut new = 0;
            for attempt in batch.attempts {
                let key = &attempt.key;
                let slot = digest([&*key.system, &key.contract, &key.run.to_string()]);
                let body = readable(attempt)?;
                new += usize::from(tick.record(&slot, &body, || Act::Attempt(attempt.summary()))?);
            }
            for act in batch.acts {
                tick.add(act, None)?;
            }
            Ok(new)
        })
    }

    /// Takes in every entry of another session, and returns how many were new.
    pub fn merge(&self, other: &Path) -> Result<usize> {
        let theirs = Self::open_existing(other, self.rater.clone())?;
        if dunce::canonicalize(other)? == dunce::canonicalize(&self.path)? {
            return Ok(0);
        }
        // One view of theirs throughout, however they work on meanwhile. An entry that cannot be
        // read is refused here, since it would shut this session too.
        let _reading = theirs.db.unchecked_transaction()?;
        theirs.entries_after(0)?;
        self.writing(|db| {
            copy(&theirs.db, db, "content", "hash, text")?;
            copy(&theirs.db, db, "entry", "id, clock, rater, at, act, slot, body")
        })
    }

    /// The whole of an attempt that a ledger has the summary of.
    pub fn attempt(&self, id: &EntryId) -> Result<Attempt> {
        let sql = "SELECT text FROM entry JOIN content ON hash = body WHERE id = ?";
        self.reading(|db| {
            let body: String = db.prepare_cached(sql)?.query_one([id.as_str()], |r| r.get(0))?;
            Ok(serde_json::from_str(&body)?)
        })
    }

    /// A contract as it once was.
    pub fn text(&self, content: &ContentHash) -> Result<Option<String>> {
        self.reading(|db| {
            let mut query = db.prepare_cached("SELECT text FROM content WHERE hash = ?")?;
            Ok(query.query_one([content.as_str()], |row| row.get(0)).optional()?)
        })
    }

    /// What arrived after `seq`, in chunks, and the last `seq` now.
    pub(super) fn entries_after(&self, seq: i64) -> Result<(Vec<Entries>, i64)> {
        self.reading(|db| {
            let sql = "SELECT seq, id, clock, rater, act FROM entry WHERE seq > ? ORDER BY seq";
            let mut query = db.prepare_cached(sql)?;
            let mut rows = query.query([seq])?;
            let (parsed, mut last) = (Mutex::new(BTreeMap::new()), seq);
            // Other threads parse one chunk while this one reads the next.
            rayon::in_place_scope(|scope| {
                let mut chunk = Vec::new();
                while let Some(row) = rows.next()? {
                    last = row.get(0)?;
                    let stamp = Stamp {
                        id: row.get_ref(1)?.as_str()?.into(),
                        clock: row.get::<_, i64>(2)?.try_into()?,
                        rater: row.get_ref(3)?.as_str()?.into(),
                    };
                    chunk.push((stamp, row.get::<_, String>(4)?));
                    if chunk.len() == CHUNK {
                        let (chunk, parsed) = (mem::take(&mut chunk), &parsed);
                        scope.spawn(move |_| {
                            let entries = parse(chunk);
                            parsed.lock().insert(last, entries);
                        });
                    }
                }
                let entries = parse(chunk);
                parsed.lock().insert(i64::MAX, entries);
                anyhow::Ok(())
            })?;
            Ok((parsed.into_inner().into_values().collect::<Result<_>>()?, last))
        })
    }

    fn reading<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        read(&self.db).map_err(|error| file::failure("read", &self.path, error))
    }

    fn writing<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let attempt = || {
            let writing = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
            let result = write(&writing)?;
            writing.commit()?;
            anyhow::Ok(result)
        };
        attempt().map_err(|error| file::failure("save to", &self.path, error))
    }
}

/// The entries of one write.
struct Tick<'a> {
    db: &'a Connection,
    rater: &'a Rater,
    clock: i64,
}

impl Tick<'_> {
    fn add(&self, act: &Act, record: Option<(&str, &str)>) -> Result<()> {
        let sql = "INSERT INTO entry (id, clock, rater, at, act, slot, body)
                   VALUES (?, ?, ?, unixepoch(), ?, ?, ?)";
        let (id, act) = (Uuid::new_v4().simple().to_string(), readable(act)?);
        let (slot, body) = record.unzip();
        let values = params![id, self.clock, self.rater.as_str(), act, slot, body];
        self.db.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    /// Adds an entry for `body`, unless that is already the latest in its slot.
    fn record(&self, slot: &str, body: &str, act: impl FnOnce() -> Act) -> Result<bool> {
        let sql = "SELECT body FROM entry WHERE slot = ? ORDER BY clock DESC, id DESC LIMIT 1";
        let latest: Option<String> =
            self.db.prepare_cached(sql)?.query_one([slot], |row| row.get(0)).optional()?;
        let hash = ContentHash::of(body);
        if latest.as_deref() == Some(&hash) {
            return Ok(false);
        }
        keep(self.db, &hash, body)?;
        self.add(&act(), Some((slot, &hash)))?;
        Ok(true)
    }
}

fn parse(chunk: Vec<(Stamp, String)>) -> Result<Entries> {
    let entry = |(stamp, json): (Stamp, String)| {
        let act = serde_json::from_str(&json);
        let act = act.with_context(|| format!("entry {} is damaged", stamp.id))?;
        Ok((stamp, act))
    };
    chunk.into_iter().map(entry).collect()
}

fn keep(db: &Connection, hash: &ContentHash, text: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO content (hash, text) VALUES (?, ?)";
    db.prepare_cached(sql)?.execute([hash.as_str(), text])?;
    Ok(())
}

/// Returns how many rows were new.
fn copy(from: &Connection, to: &Connection, table: &str, columns: &str) -> Result<usize> {
    let mut select = from.prepare(&format!("SELECT {columns} FROM {table}"))?;
    let width = select.column_count();
    let marks = vec!["?"; width].join(", ");
    let mut insert =
        to.prepare(&format!("INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})"))?;
    let (mut rows, mut new) = (select.query([])?, 0);
    while let Some(row) = rows.next()? {
        for column in 0..width {
            insert.raw_bind_parameter(column + 1, row.get_ref(column)?)?;
        }
        new += insert.raw_execute()?;
    }
    Ok(new)
}

/// JSON that will read back. serde_json writes a number that is not finite as `null`, and nothing
/// can be taken out of a session.
fn readable<T: Serialize + DeserializeOwned>(value: &T) -> Result<String> {
    let json = serde_json::to_string(value)?;
    serde_json::from_str::<T>(&json).context("it holds a number that cannot be stored")?;
    Ok(json)
}
