//! The SHA-256 of large files, computed once.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::{
    domain::digest,
    host::{files, folders},
};

pub fn sha256(path: &Path) -> Result<String> {
    let cannot = || format!("cannot read {}", path.display());
    let path = fs::canonicalize(path).with_context(cannot)?;
    if let Some(hash) = named_by_content(&path) {
        return Ok(hash);
    }
    let note = folders::cache()?.join("hashes").join(stamp(std::slice::from_ref(&path))?);
    if let Some(hash) = fs::read_to_string(&note).ok().filter(|hash| is_hex(hash, 64)) {
        return Ok(hash);
    }
    let hash = of_file(Sha256::new(), &path).with_context(cannot)?;
    if let Err(error) = files::write_text(&note, &hash) {
        tracing::warn!("{error:#}");
    }
    Ok(hash)
}

/// The Hugging Face cache and Ollama both name a verified blob by its SHA-256.
fn named_by_content(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let hash = name.trim_prefix("sha256-");
    (path.parent()?.ends_with("blobs") && is_hex(hash, 64)).then(|| hash.to_owned())
}

pub fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|b| b.is_ascii_hexdigit())
}

/// Changes when any of the files is moved or written to.
pub fn stamp(paths: &[PathBuf]) -> Result<String> {
    let one = |path: &PathBuf| -> io::Result<String> {
        let file = fs::metadata(path)?;
        let written = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Ok(format!("{} {} {}", fs::canonicalize(path)?.display(), file.len(), written.as_nanos()))
    };
    let parts = paths
        .iter()
        .map(|path| one(path).with_context(|| format!("cannot read {}", path.display())));
    Ok(digest(parts.collect::<Result<Vec<_>>>()?))
}

pub fn of_file(mut hasher: impl Digest, path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut block = vec![0; 1 << 20];
    loop {
        match file.read(&mut block)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            read => hasher.update(&block[..read]),
        }
    }
}
