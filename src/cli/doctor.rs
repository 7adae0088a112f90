//! `solscope doctor`

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Exit, Global, print};
use crate::{
    domain::text::count,
    engine::{self, remote::Remote},
    exchange::table::{Format, Table},
    host::{folders, http, log, presets::Presets, settings::Settings},
    models::{self, Memory, Origin, Spec, size_text},
    protocol::{Asides, Choices, Protocol},
    tui,
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What was checked, and what was found or is wrong.
type Check = (String, Result<String>);

pub fn run(args: Args, _: &Global) -> Result<Exit> {
    let loaded = Settings::load();
    let settings = loaded.as_ref().cloned().unwrap_or_default();
    let mut checks: Vec<Check> = [
        ("processor", processor(&settings)),
        ("GPU", gpu()),
        ("memory", Ok(memory())),
        ("settings", loaded.and_then(|_| settings_file())),
        ("keys and theme", tui::check_look(&settings).map(|()| "they load".into())),
        ("prompts", prompts()),
        ("data folder", data_folder()),
        ("log", log::path().map(|path| path.display().to_string())),
    ]
    .map(|(name, found)| (name.to_owned(), found))
    .into();
    checks.extend(local_models(&settings));
    checks.extend(endpoints(&settings));

    let mut table = Table::new("checks", ["Check", "State", "Found"]);
    for (name, found) in &checks {
        let (state, text) = match found {
            Ok(text) => ("ok", text.clone()),
            Err(error) => ("failed", format!("{error:#}")),
        };
        table.row([name.as_str().into(), state.into(), text.into()]);
    }
    print(&table.render(args.format))?;
    Ok(if checks.iter().all(|(_, found)| found.is_ok()) { Exit::Done } else { Exit::PartlyFailed })
}

fn processor(settings: &Settings) -> Result<String> {
    engine::check_processor()?;
    let threads = count(engine::threads(settings), "thread");
    Ok(format!("{}; local models use {threads}", std::env::consts::ARCH))
}

fn gpu() -> Result<String> {
    let Some(backend) = engine::GPU_BACKEND else {
        return Ok("none in this build; for one, build with --features cuda or vulkan".into());
    };
    let described = |gpu: engine::Gpu| format!("{}, {} free", gpu.name, size_text(gpu.free_bytes));
    let gpus: Vec<_> = engine::gpus()?.into_iter().map(described).collect();
    Ok(match gpus.is_empty() {
        true => format!("{backend} finds none, so models run on the processor"),
        false => format!("{backend}: {}", gpus.join("; ")),
    })
}

fn memory() -> String {
    let Memory { total, free } = Memory::now();
    format!("{} free of {}", size_text(free), size_text(total))
}

fn settings_file() -> Result<String> {
    let path = Settings::path()?;
    Ok(format!("{}{}", path.display(), if path.exists() { "" } else { " (none yet)" }))
}

fn prompts() -> Result<String> {
    let presets = Presets::prompts();
    Asides::load(&presets)?;
    let (taxonomies, protocols) = (presets.list("taxonomies"), Protocol::names(&presets));
    for id in &taxonomies {
        let taxonomy = Arc::new(presets.taxonomy(id)?);
        for name in &protocols {
            Protocol::load(&presets, name, taxonomy.clone(), &Choices::default())?;
        }
    }
    let taxonomies = Vec::from_iter(taxonomies).join(", ");
    Ok(format!("{} under {taxonomies}", count(protocols.len(), "protocol")))
}

fn data_folder() -> Result<String> {
    let folder = folders::data()?;
    std::fs::create_dir_all(&folder)
        .and_then(|()| tempfile::tempfile_in(&folder))
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(folder.display().to_string())
}

/// Each model that is here or is damaged, and the one that the settings name.
fn local_models(settings: &Settings) -> Vec<Check> {
    let listed =
        models::list(settings).into_iter().filter(|model| model.origin != Origin::Endpoint);
    let mut names: Vec<_> = listed.map(|model| model.name).collect();
    names.extend(settings.model.clone().filter(|name| !names.contains(name)));
    let check =
        |name: String| Some((format!("model {name}"), local_model(&name, settings).transpose()?));
    let checks: Vec<_> = names.into_iter().filter_map(check).collect();
    if checks.is_empty() {
        return vec![("models".into(), Ok("none yet; see `solscope models list`".into()))];
    }
    checks
}

fn local_model(name: &str, settings: &Settings) -> Result<Option<String>> {
    let spec = Spec::parse(name, settings)?;
    let Some(model) = models::find(&spec)? else { return Ok(None) };
    let (card, needed) = (model.card(), engine::estimate(name, settings)?);
    let found =
        format!("{} {}, takes about {}", card.architecture, card.quantisation, size_text(needed));
    let on_gpus: u64 = engine::gpus().into_iter().flatten().map(|gpu| gpu.free_bytes).sum();
    ensure!(needed <= Memory::now().total + on_gpus, "{found}, which this machine does not have");
    Ok(Some(found))
}

/// Each server is asked for its list of models. No code is sent.
fn endpoints(settings: &Settings) -> Vec<Check> {
    let mut checks = Vec::new();
    for (name, endpoint) in &settings.endpoints {
        let title = format!("endpoint {name}");
        match Remote::new(name, endpoint) {
            Err(error) => checks.push((title, Err(error))),
            Ok(remote) => {
                for (server, state) in http::runtime().block_on(remote.check()) {
                    checks.push((title.clone(), state.map(|()| format!("{server} answers"))));
                }
            }
        }
    }
    checks
}
