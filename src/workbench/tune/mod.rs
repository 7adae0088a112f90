//! From labelled contracts to a tuned model with a name and a score.

mod material;
mod trial;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

pub use material::{Gathered, Labelling, tokenizer_for};
pub use trial::Trial;

use super::Workbench;
use crate::{
    domain::{Act, Training},
    host::{folders, settings::Settings},
    models::{self, Source, Spec, Tuned, catalogue, convert::Adapter},
    tuning::{Curve, set::Summary},
};

/// A model in the making. It holds its folder, so two trainings never share one.
pub struct Tuning {
    pub name: String,
    pub base: Spec,
    /// A name for the base model that works from any folder.
    pub base_name: String,
    pub folder: PathBuf,
    _lock: File,
}

/// What a trainer made.
pub enum Trained<'a> {
    /// A PEFT folder.
    Adapter(&'a Path),
    /// A model's name at the base model's endpoint.
    Served(String),
}

impl Tuning {
    pub fn begin(model: &str, name: Option<&str>, settings: &Settings) -> Result<Self> {
        let base = Spec::parse(model, settings)?;
        ensure!(
            base.lora.is_none() && Tuned::read(model)?.is_none(),
            "`{}` is tuned already; tune its base model on all of the data",
            base.name
        );
        let name = name.map_or_else(|| default_name(&base.name), String::from);
        let is_taken =
            catalogue::get().entry(&name).is_some() || settings.endpoints.contains_key(&name);
        ensure!(!is_taken, "`{name}` is another model's name; choose one with --name");
        let folder = std::path::absolute(Tuned::folder(&name)?)?;
        let lock = lock(&folder).with_context(|| format!("cannot write {}", folder.display()))?;
        ensure!(lock.try_lock().is_ok(), "`{name}` is being tuned by another command");
        let base_name = match &base.source {
            Source::File(path) | Source::Checkpoint(path) if Path::new(model).exists() => {
                path.display().to_string()
            }
            _ => model.into(),
        };
        Ok(Self { name, base, base_name, folder, _lock: lock })
    }

    pub fn set_folder(&self) -> PathBuf {
        self.folder.join("data")
    }

    /// From here on, the name is a model's.
    pub fn finish(&self, trained: Trained, set: &Summary, curve: &Curve) -> Result<()> {
        let served_as = match trained {
            Trained::Served(name) => Some(name),
            Trained::Adapter(folder) => {
                let base = models::require(&self.base)?;
                Adapter::open(folder)?.convert(&base.header, &Tuned::adapter(&self.name)?)?;
                None
            }
        };
        curve.write_csv(&self.folder.join("loss.csv"))?;
        let trained_on = set.train.contracts.clone();
        Tuned { base: self.base_name.clone(), served_as, trained_on }.save(&self.name)
    }
}

impl Workbench {
    /// Tells the session what a tuned model was trained on, so that its scores there are marked.
    pub(super) fn note_training(&self, model: &str) -> Result<()> {
        let Some(Tuned { trained_on, .. }) = Tuned::read(model)? else { return Ok(()) };
        let training = Act::Training(Training { model: model.into(), contracts: trained_on });
        match self.ledger.acts().any(|(_, act)| *act == training) {
            true => Ok(()),
            false => self.store.append(vec![training]),
        }
    }
}

fn default_name(base: &str) -> String {
    let last = base.rsplit('/').next().unwrap_or(base);
    let words: Vec<_> = last.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').collect();
    format!("{}-tuned", words.join("-")).trim_start_matches(['-', '.']).to_lowercase()
}

fn lock(folder: &Path) -> std::io::Result<File> {
    folders::create_private(folder)?;
    File::create(folder.join("lock"))
}
