//! What a model's name stands for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use super::{Tuned, catalogue, hub::Repository, neighbours};
use crate::{
    domain::WrongCall,
    host::settings::{Endpoint, Settings},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// What sessions and screens call it. Never holds a key.
    pub name: String,
    pub source: Source,
    /// A GGUF adapter, or a PEFT folder.
    pub lora: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Hub {
        repository: Repository,
        quantisation: Option<String>,
    },
    /// A GGUF, or one part of a split one.
    File(PathBuf),
    /// A folder of safetensors.
    Checkpoint(PathBuf),
    Served(Endpoint),
}

impl Spec {
    pub fn parse(name: &str, settings: &Settings) -> Result<Self> {
        let name = name.trim();
        if let Some(spec) = Self::untuned(name, settings)? {
            return Ok(spec);
        }
        let Some(tuned) = Tuned::read(name)? else { return Self::adapted(name, settings) };
        let mut spec = Self::untuned(&tuned.base, settings)?
            .with_context(|| format!("`{name}` was tuned from `{}`, which is gone", tuned.base))?;
        match &mut spec.source {
            Source::Served(endpoint) => endpoint.model = tuned.served_as,
            _ => spec.lora = Some(Tuned::adapter(name)?),
        }
        Ok(Self { name: name.into(), ..spec })
    }

    /// The name of `model` with an adapter laid over it.
    pub fn with_lora(model: &str, adapter: &Path) -> String {
        format!("{model}+{}", adapter.display())
    }

    pub fn endpoint(&self) -> Option<&Endpoint> {
        match &self.source {
            Source::Served(endpoint) => Some(endpoint),
            _ => None,
        }
    }

    fn new(name: impl Into<String>, source: Source) -> Self {
        Self { name: name.into(), source, lora: None }
    }

    fn untuned(name: &str, settings: &Settings) -> Result<Option<Self>> {
        if let Some(endpoint) = settings.endpoints.get(name) {
            ensure!(
                !endpoint.urls.is_empty(),
                "the endpoint `{name}` has no `urls` in the settings"
            );
            let model = endpoint.model.clone().or_else(|| Some(name.into()));
            return Ok(Some(Self::new(
                name,
                Source::Served(Endpoint { model, ..endpoint.clone() }),
            )));
        }
        if let Some(entry) = catalogue::get().entry(name) {
            let quantisation = Some(entry.card.quantisation.clone());
            let source = Source::Hub { repository: entry.repository.clone(), quantisation };
            return Ok(Some(Self::new(&entry.name, source)));
        }
        if !Path::new(name).exists() && cuts(name).any(|(_, adapter)| adapter.exists()) {
            return Ok(None);
        }
        if let Some(at) = name.find("@http://").or_else(|| name.find("@https://")) {
            return Self::served(&name[..at], &name[at + 1..]).map(Some);
        }
        match name.split_once(':') {
            _ if name.contains('+') && !Path::new(name).exists() => Ok(None),
            Some(("hf", rest)) => Self::on_hub(name, rest).map(Some),
            Some(("ollama", rest)) => {
                let (file, lora) = neighbours::ollama(rest)?;
                Ok(Some(Self { lora, ..Self::new(name, Source::File(file)) }))
            }
            Some(("lmstudio", rest)) => {
                Ok(Some(Self::new(name, Source::File(neighbours::lm_studio(rest)?))))
            }
            _ => Self::on_disk(name),
        }
    }

    fn on_hub(name: &str, rest: &str) -> Result<Self> {
        let (repository, quantisation) = match rest.split_once(':') {
            Some((repository, quantisation)) => (repository, Some(quantisation.into())),
            None => (rest, None),
        };
        let repository = Repository::try_from(repository.to_owned())?;
        Ok(Self::new(name, Source::Hub { repository, quantisation }))
    }

    fn served(model: &str, urls: &str) -> Result<Self> {
        ensure!(!model.is_empty(), "a served model is NAME@URL, and the NAME is missing");
        let urls: Vec<String> = urls.split(',').map(|url| url.trim().to_owned()).collect();
        for url in &urls {
            // The URL itself stays out of the message: it may hold a key.
            Url::parse(url).with_context(|| format!("a URL of `{model}` is not valid"))?;
        }
        let endpoint = Endpoint { urls, model: Some(model.into()), ..Endpoint::default() };
        Ok(Self::new(model, Source::Served(endpoint)))
    }

    fn on_disk(name: &str) -> Result<Option<Self>> {
        let path = Path::new(name);
        // A bare word is a tuned model's name before it is a folder's.
        if Tuned::read(name)?.is_some() {
            return Ok(None);
        }
        if !path.exists() {
            let meant = name.contains(['/', '\\']) || super::gguf::has_extension(name);
            ensure!(
                !meant,
                "there is no model file at {name}; a Hugging Face repository is hf:OWNER/REPO"
            );
            return Ok(None);
        }
        let path = std::path::absolute(path)?;
        Ok(Some(match path.is_dir() {
            true => Self::new(short_name(&dunce::canonicalize(&path)?), Source::Checkpoint(path)),
            false => Self::new(short_name(&path), Source::File(path)),
        }))
    }

    fn adapted(name: &str, settings: &Settings) -> Result<Self> {
        let Some((base, adapter)) = cuts(name).find(|(_, adapter)| adapter.exists()) else {
            if let Some((_, adapter)) = cuts(name).next_back() {
                bail!("there is no adapter at {}", adapter.display());
            }
            bail!(WrongCall(match name.contains('@') {
                true => "a served model is NAME@http://HOST/v1".into(),
                false => format!("there is no model `{name}`; `solscope models list` names them"),
            }));
        };
        let spec = Self::parse(base, settings)?;
        ensure!(spec.endpoint().is_none(), "`{}` is served, so it takes no adapter", spec.name);
        ensure!(spec.lora.is_none(), "`{}` has an adapter already", spec.name);
        let adapter = dunce::canonicalize(adapter)?;
        let name = format!("{}+{}", spec.name, short_name(&adapter));
        Ok(Self { name, lora: Some(adapter), ..spec })
    }
}

/// Each way to read a name as `BASE+ADAPTER`. Either may hold a `+` of its own.
fn cuts(name: &str) -> impl DoubleEndedIterator<Item = (&str, &Path)> {
    name.match_indices('+').map(|(at, _)| (&name[..at], Path::new(&name[at + 1..])))
}

/// Without its folder, so that a session says nothing of the machine that it was made on.
fn short_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    super::gguf::stem(&name).to_owned()
}
