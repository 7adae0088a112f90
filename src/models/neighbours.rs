//! The models that Ollama and LM Studio hold. They are read in place and never written to.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::gguf;
use crate::host::files;

const REGISTRY: &str = "registry.ollama.ai";

#[derive(Deserialize)]
struct Manifest {
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    media_type: String,
    digest: String,
}

/// Every model, by the name that `--model` takes.
pub fn names() -> Vec<String> {
    let ollama = ollama_models().into_iter().map(|(name, ..)| format!("ollama:{name}"));
    ollama
        .chain(lm_studio_models().into_iter().map(|(name, _)| format!("lmstudio:{name}")))
        .collect()
}

/// The weights of `NAME[:TAG]`, and its adapter if it has one.
pub fn ollama(name: &str) -> Result<(PathBuf, Option<PathBuf>)> {
    let wanted = name.trim_suffix(":latest");
    let (_, store, path) = (ollama_models().into_iter())
        .find(|(held, ..)| held.eq_ignore_ascii_case(wanted))
        .with_context(|| {
            format!("Ollama holds no `{name}`; `solscope models list` names its models")
        })?;
    let manifest: Manifest = serde_json::from_str(&files::read_text(&path, files::MIB)?)
        .with_context(|| format!("Ollama has no weights for `{name}` in {}", path.display()))?;
    let blob = |kind: &str| {
        let kind = format!("application/vnd.ollama.image.{kind}");
        let layer = manifest.layers.iter().find(|layer| layer.media_type == kind)?;
        Some(store.join("blobs").join(layer.digest.replace(':', "-")))
    };
    let weights = blob("model").with_context(|| format!("Ollama has no GGUF for `{name}`"))?;
    Ok((weights, blob("adapter")))
}

/// Name, store and manifest. A manifest stands at `manifests/HOST/OWNER/MODEL/TAG`.
fn ollama_models() -> Vec<(String, PathBuf, PathBuf)> {
    let stores = match env::var_os("OLLAMA_MODELS").filter(|store| !store.is_empty()) {
        Some(store) => vec![store.into()],
        // The second is where the Linux service keeps them.
        None => (env::home_dir().into_iter().chain(["/usr/share/ollama".into()]))
            .map(|home| home.join(".ollama/models"))
            .collect::<Vec<PathBuf>>(),
    };
    let mut models = Vec::new();
    for store in stores {
        for (relative, manifest) in files_under(&store.join("manifests")) {
            let Some((model, tag)) = relative.rsplit_once('/') else { continue };
            let model = model.trim_prefix(&format!("{REGISTRY}/"));
            let model = model.trim_prefix("library/");
            let name = if tag == "latest" { model.into() } else { format!("{model}:{tag}") };
            models.push((name, store.clone(), manifest));
        }
    }
    models
}

/// The file whose name, or whose `PUBLISHER/MODEL` folder, this is.
pub fn lm_studio(name: &str) -> Result<PathBuf> {
    let mut models = lm_studio_models();
    let wanted = gguf::stem(name);
    models.retain(|(held, file)| {
        held.eq_ignore_ascii_case(wanted) || file.parent().is_some_and(|at| at.ends_with(name))
    });
    match &models[..] {
        [] => bail!("LM Studio holds no `{name}`; `solscope models list` names its models"),
        [(_, file)] => Ok(file.clone()),
        _ => {
            let names: Vec<_> = models.iter().map(|(name, _)| format!("lmstudio:{name}")).collect();
            bail!("LM Studio holds several of `{name}`; choose from {}", names.join(", "))
        }
    }
}

/// `PUBLISHER/FILE` without the extension, and the file.
fn lm_studio_models() -> Vec<(String, PathBuf)> {
    let Some(home) = env::home_dir() else { return Vec::new() };
    let stores = [".lmstudio/models", ".cache/lm-studio/models"].map(|store| home.join(store));
    let files = stores.iter().flat_map(|store| files_under(store));
    files
        .filter(|(relative, _)| gguf::is_model_file(relative))
        .filter_map(|(relative, file)| {
            let (publisher, name) = (relative.split('/').next()?, relative.rsplit('/').next()?);
            Some((format!("{publisher}/{}", gguf::stem(name)), file))
        })
        .collect()
}

/// Each file's path within `folder`, with forward slashes, and its whole path.
pub(super) fn files_under(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).follow_links(true).max_depth(Some(4));
    (walk.sort_by_file_name(Ord::cmp).build().flatten())
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .filter_map(|entry| {
            let relative = entry.path().strip_prefix(folder).ok()?.to_str()?.replace('\\', "/");
            Some((relative, entry.into_path()))
        })
        .collect()
}
