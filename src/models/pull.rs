//! Making a model ready: first a plan that states the size, then the work.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use strum::Display;
use tokio::task::block_in_place;

use super::{
    LocalModel, Source, Spec,
    convert::{Adapter, Checkpoint, Config},
    find,
    hub::{Download, Hub, Repository, choose},
    local::find_base,
    require, size_text,
};

/// What [`pull`] would do. Its `Display` is the sentence to show before that.
#[derive(Clone, Debug)]
pub struct Plan {
    pub spec: Spec,
    /// What is left to download.
    pub bytes: u64,
    download: Option<Download>,
    converts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    /// In bytes.
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Stage {
    /// Another program is downloading the same file.
    Waiting,
    Downloading,
    Verifying,
    Converting,
}

pub type Report<'a> = &'a (dyn Fn(Progress) + Sync);

impl Plan {
    /// False for a model that is ready or served.
    pub fn is_needed(&self) -> bool {
        self.download.is_some() || self.converts
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.spec.name;
        match &self.download {
            Some(download) if self.bytes > 0 => {
                let then = if self.converts { ", then convert to GGUF" } else { "" };
                let (size, from) = (size_text(self.bytes), &download.repository);
                write!(f, "{name}: {size} to download from {from}{then}")
            }
            _ if self.converts => write!(f, "{name}: to convert to GGUF, with no download"),
            _ => write!(f, "{name}: nothing to download"),
        }
    }
}

/// Asks the hub for sizes, unless the model is here. It downloads no weights.
pub async fn plan(spec: &Spec) -> Result<Plan> {
    let mut plan = Plan { spec: spec.clone(), bytes: 0, download: None, converts: false };
    if spec.endpoint().is_some() || find(spec)?.is_some() {
        return Ok(plan);
    }
    plan.converts = true;
    if let (Source::Hub { repository, quantisation }, None) = (&spec.source, find_base(spec)?) {
        let (download, converts) = plan_download(repository, quantisation.as_deref()).await?;
        plan = Plan { bytes: download.bytes_left(), download: Some(download), converts, ..plan };
    }
    Ok(plan)
}

async fn plan_download(
    repository: &Repository,
    quantisation: Option<&str>,
) -> Result<(Download, bool)> {
    let hub = Hub::new()?;
    let all = hub.list(repository).await?;
    let names = all.names();
    if let Some(parts) = choose::gguf(&names, quantisation) {
        return Ok((all.only(&parts), false));
    }
    let offered = choose::quantisations(&names);
    if !offered.is_empty() {
        let wanted = quantisation.unwrap_or("whole model");
        bail!("{repository} has no {wanted}; it has {}", offered.join(", "));
    }
    let files = choose::checkpoint(repository, &names)?;
    let config = hub.text(&all, "config.json").await?;
    Config::parse(&config, repository.as_str())?;
    ensure!(
        choose::converts_to(quantisation),
        "{repository} holds safetensors, which are converted to Q8_0 only; name it as hf:{repository}"
    );
    Ok((all.only(&files), true))
}

/// Dropping the future stops a download, and the next pull resumes it.
pub async fn pull(plan: Plan, report: Report<'_>) -> Result<LocalModel> {
    let spec = &plan.spec;
    let folder = match (&plan.download, &spec.source) {
        (Some(download), _) => Some(fetch(download, report).await?),
        (None, Source::Checkpoint(folder)) => Some(PathBuf::from(folder)),
        _ => None,
    };
    block_in_place(|| convert(spec, folder.as_deref(), report))?;
    require(spec)
}

async fn fetch(download: &Download, report: Report<'_>) -> Result<PathBuf> {
    let hub = Hub::new()?;
    let mut small = download.names();
    small.retain(|name| name.ends_with(".json"));
    if !small.is_empty() {
        // A tokenizer that cannot be converted is refused before gigabytes of weights arrive.
        let folder = hub.fetch(&download.clone().only(&small), &|_| ()).await?;
        block_in_place(|| Checkpoint::check(&folder, download.repository.as_str()))?;
    }
    hub.fetch(download, report).await
}

fn convert(spec: &Spec, folder: Option<&Path>, report: Report) -> Result<()> {
    if let (Some(folder), None) = (folder, find_base(spec)?) {
        let checkpoint = Checkpoint::open(folder)?;
        checkpoint.convert(&checkpoint.converted()?, report)?;
    }
    if let Some(lora) = spec.lora.as_ref().filter(|lora| lora.is_dir()) {
        let base = find_base(spec)?.context("the base model is missing")?;
        let adapter = Adapter::open(lora)?;
        adapter.convert(&base.header, &adapter.converted(&base.header)?)?;
    }
    Ok(())
}
