//! A model whose files are on this machine.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{
    Header, Source, Spec,
    convert::{Adapter, Checkpoint},
    gguf, hashes,
    hub::{Cache, Repository, choose},
};
use crate::domain::ModelCard;

#[derive(Clone, Debug)]
pub struct LocalModel {
    pub name: String,
    /// Every part of a split model. llama.cpp is given the first.
    pub files: Vec<PathBuf>,
    /// A GGUF adapter that fits the model.
    pub lora: Option<PathBuf>,
    pub header: Header,
}

impl LocalModel {
    pub fn card(&self) -> ModelCard {
        self.header.card()
    }

    /// The SHA-256 of its file; with several parts or an adapter, that of their hashes in turn.
    /// A file is read for this once, until it changes.
    pub fn hash(&self) -> Result<String> {
        use sha2::{Digest, Sha256};
        let files = self.files.iter().chain(&self.lora);
        Ok(match &files.map(|file| hashes::sha256(file)).collect::<Result<Vec<_>>>()?[..] {
            [one] => one.clone(),
            several => hex::encode(Sha256::digest(several.concat())),
        })
    }
}

/// `None` for a model that is served, or that [`super::pull`] has yet to download or convert.
pub fn find(spec: &Spec) -> Result<Option<LocalModel>> {
    let Some(mut model) = find_base(spec)? else { return Ok(None) };
    if let Some(lora) = &spec.lora {
        let file = match lora.is_dir() {
            true => Adapter::open(lora)?.converted(&model.header)?,
            false => lora.clone(),
        };
        if lora.is_dir() && !file.exists() {
            return Ok(None);
        }
        (model.header.check_adapter(&Header::read(&file)?))
            .with_context(|| format!("{} is no adapter for this model", lora.display()))?;
        model.lora = Some(file);
    }
    Ok(Some(model))
}

/// [`find`], where a missing model is an error.
pub fn require(spec: &Spec) -> Result<LocalModel> {
    find(spec)?.with_context(|| match spec.source {
        Source::Served(_) => format!("`{}` is served, so it has no file here", spec.name),
        Source::Hub { .. } if spec.lora.is_none() => {
            format!("`{0}` is not downloaded yet; run `solscope models pull {0}`", spec.name)
        }
        _ => format!("`{}` is not ready yet; give it to `solscope models pull`", spec.name),
    })
}

pub(super) fn find_base(spec: &Spec) -> Result<Option<LocalModel>> {
    let file = match &spec.source {
        Source::Served(_) => None,
        Source::File(path) => Some(path.clone()),
        Source::Checkpoint(folder) => in_folder(folder)?,
        Source::Hub { repository, quantisation } => in_cache(repository, quantisation.as_deref())?,
    };
    let Some(file) = file else { return Ok(None) };
    let (files, header) = (gguf::parts(&file), Header::read(&file)?);
    ensure!(
        !header.is_adapter(),
        "{} is an adapter; name its base model with --model, and this file with --lora",
        file.display()
    );
    Ok(Some(LocalModel { name: spec.name.clone(), files, lora: None, header }))
}

fn in_folder(folder: &Path) -> Result<Option<PathBuf>> {
    let held = names_in(folder);
    if let Some(parts) = choose::gguf(&held, None) {
        return Ok(Some(folder.join(&parts[0])));
    }
    if folder.join(Adapter::CONFIG).is_file() {
        bail!(
            "{} is an adapter; name its base model with --model, and this folder with --lora",
            folder.display()
        );
    }
    Ok(Some(Checkpoint::open(folder)?.converted()?).filter(|file| file.is_file()))
}

fn in_cache(repository: &Repository, quantisation: Option<&str>) -> Result<Option<PathBuf>> {
    let found = Cache::of(repository)?.snapshots().into_iter().find_map(|snapshot| {
        if let Some(parts) = choose::gguf(&names_in(&snapshot), quantisation) {
            return Some(snapshot.join(&parts[0]));
        }
        // A snapshot that is only partly there is no error: a pull completes it.
        let converted = Checkpoint::open(&snapshot).and_then(|it| it.converted()).ok()?;
        (choose::converts_to(quantisation) && converted.is_file()).then_some(converted)
    });
    Ok(found)
}

fn names_in(folder: &Path) -> Vec<String> {
    super::neighbours::files_under(folder).into_iter().map(|(name, _)| name).collect()
}
