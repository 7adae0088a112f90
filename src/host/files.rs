//! Reading with a limit, and writing all or nothing.

use std::{
    fs::{self, File},
    io::{BufWriter, Read, Write},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use humansize::{BINARY, format_size};
use serde::de::DeserializeOwned;

use crate::domain::text;

pub const MIB: u64 = 1 << 20;

/// A file's text, or a refusal if it is no text or is larger than `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let text = text::decode(&read(path, limit)?).into_owned();
    // A stray NUL must not hide a contract from an audit; a binary file is full of them.
    let is_text = !text.contains('\0') || text.matches('\0').count() * 300 < text.len().max(600);
    ensure!(is_text, "{} is not text; save it as UTF-8", path.display());
    Ok(text)
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let cannot = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(cannot)?;
    let mut size = file.metadata().with_context(cannot)?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(size as usize);
        // A pipe states no size.
        size = file.take(limit + 1).read_to_end(&mut bytes).with_context(cannot)? as u64;
    }
    ensure!(
        size <= limit,
        "{} is larger than the limit of {}",
        path.display(),
        format_size(limit, BINARY)
    );
    Ok(bytes)
}

/// Parses TOML. A mistake is named as `origin:line`.
pub fn parse_toml<T: DeserializeOwned>(origin: &str, toml: &str) -> Result<T> {
    toml::from_str(toml).map_err(|error| {
        let line = text::line_at(toml, error.span().map_or(0, |span| span.start));
        anyhow!("{origin}:{line}: {}", error.message())
    })
}

/// A user's TOML file, or `None` if they have none.
pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    parse_toml(&path.display().to_string(), &read_text(path, MIB)?).map(Some)
}

/// Writes a file whole, or leaves what was there.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // Through a link, so that the link stays one.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|p| !p.is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix(".solscope-")
            .make_in(folder, |draft| File::create_new(draft))?;
        if let Ok(old) = fs::metadata(&path) {
            ensure!(old.is_file(), "it is not a plain file");
            draft.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::new(draft.as_file_mut());
        fill(&mut out)?;
        out.into_inner().map_err(|e| e.into_error())?.sync_all()?;
        draft.persist(path)?;
        anyhow::Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write(path, |out| Ok(out.write_all(text.as_bytes())?))
}
