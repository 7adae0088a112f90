//! Contract files: which ones count, how they are named and how they are read.

use std::{
    path::{Component, Path},
    sync::atomic::{AtomicU64, Ordering},
};

use anyhow::{Result, ensure};
use humansize::{BINARY, format_size};

use crate::{
    domain::{Contract, ContractPath},
    host::files::{self, MIB},
};

pub const LARGEST_CONTRACT: u64 = 4 * MIB;
const LARGEST_CORPUS: u64 = 1024 * MIB;

/// Whether the name is that of a Solidity or Vyper file.
pub fn is_contract(path: &Path) -> bool {
    path.extension().is_some_and(|e| e.eq_ignore_ascii_case("sol") || e.eq_ignore_ascii_case("vy"))
}

pub fn read(file: &Path, path: ContractPath) -> Result<Contract> {
    Ok(Contract::new(path, &files::read_text(file, LARGEST_CONTRACT)?))
}

/// A relative path with forward slashes, if it is Unicode.
pub fn slashed(path: &Path) -> Option<String> {
    let parts = path.components().filter(|part| *part != Component::CurDir);
    let parts: Option<Vec<_>> = parts.map(|part| part.as_os_str().to_str()).collect();
    Some(parts?.join("/"))
}

/// A path as some file writes it, with forward slashes and without `.` or a `..` that can go.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// Counts the bytes that a corpus holds in memory.
#[derive(Default)]
pub struct Allowance(AtomicU64);

impl Allowance {
    /// The outer error ends the whole reading; the inner one costs a single file.
    pub fn spend(
        &self,
        root: &Path,
        read: impl FnOnce() -> Result<Contract>,
    ) -> Result<Result<Contract>> {
        let contract = read();
        let size = contract.as_ref().map_or(0, |contract| contract.text.len() as u64);
        ensure!(
            self.0.fetch_add(size, Ordering::Relaxed) + size <= LARGEST_CORPUS,
            "the contracts in {} are larger than the limit of {}; choose some with --include",
            root.display(),
            format_size(LARGEST_CORPUS, BINARY)
        );
        Ok(contract)
    }
}
