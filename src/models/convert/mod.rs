//! From Transformers' and PEFT's files to GGUF.

mod adapter;
mod checkpoint;
mod config;
mod tokenizer;
mod weights;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

pub use adapter::Adapter;
pub use checkpoint::Checkpoint;
pub use config::Config;

use super::{hashes, hub};
use crate::host::files;

/// The message for a checkpoint that needs llama.cpp's own converter.
pub fn cannot_convert(what: &str, why: &str) -> String {
    format!(
        "{what} cannot be converted here: {why}. Name a GGUF of it, or make one with llama.cpp's \
         `python convert_hf_to_gguf.py FOLDER --outtype q8_0 --outfile model.gguf`"
    )
}

/// Where what is made of `sources` is kept, for as long as they stay as they are.
fn converted_path(sources: &[PathBuf], kind: &str) -> Result<PathBuf> {
    Ok(hub::converted_folder()?.join(format!("{}-{kind}.gguf", hashes::stamp(sources)?)))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&files::read_text(path, 256 * files::MIB)?)
        .with_context(|| format!("cannot read {}", path.display()))
}
