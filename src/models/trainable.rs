//! The unquantised weights of a model, which a trainer needs and a GGUF does not hold.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{
    Report, Source, Spec, catalogue,
    convert::Checkpoint,
    hub::{Cache, Download, Hub, Repository, choose},
};

pub enum Trainable {
    Here(PathBuf),
    OnHub(Download),
}

impl Trainable {
    /// Asks the hub only if they are not on this machine, and downloads nothing.
    pub async fn of(spec: &Spec) -> Result<Self> {
        let missing = || {
            format!(
                "`{}` has no safetensors to train on; name them with --checkpoint, \
                 as a folder or hf:OWNER/REPO",
                spec.name
            )
        };
        let listed = catalogue::get().entry(&spec.name).map(|entry| entry.checkpoint.as_ref());
        match (&spec.source, listed) {
            (_, Some(checkpoint)) => Self::on_hub(checkpoint.with_context(missing)?, missing).await,
            (Source::Hub { repository, .. }, _) => Self::on_hub(repository, missing).await,
            (Source::Checkpoint(folder), _) => {
                ensure!(is_whole(folder), missing());
                Ok(Self::Here(folder.clone()))
            }
            (Source::File(_) | Source::Served(_), _) => anyhow::bail!(missing()),
        }
    }

    async fn on_hub(repository: &Repository, missing: impl Fn() -> String) -> Result<Self> {
        if let Some(held) = Cache::of(repository)?.snapshots().into_iter().find(|it| is_whole(it)) {
            return Ok(Self::Here(held));
        }
        let all = Hub::new()?.list(repository).await?;
        let files = choose::checkpoint(repository, &all.names()).ok().with_context(missing)?;
        Ok(Self::OnHub(all.only(&files)))
    }

    /// Their folder.
    pub async fn fetch(self, report: Report<'_>) -> Result<PathBuf> {
        match self {
            Self::Here(folder) => Ok(folder),
            Self::OnHub(download) => Hub::new()?.fetch(&download, report).await,
        }
    }
}

fn is_whole(folder: &Path) -> bool {
    let weights = Checkpoint::weights_in(folder).is_ok_and(|all| all.iter().all(|it| it.is_file()));
    weights && ["config.json", "tokenizer_config.json"].iter().all(|it| folder.join(it).is_file())
}
