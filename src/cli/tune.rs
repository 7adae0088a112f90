//! `solscope tune`

use std::{
    cell::OnceCell,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use indicatif::HumanDuration;

use super::{
    Exit, Global, WrongCall,
    data::{self, SetArgs},
    models::{bar, obtain, with_bar},
    notice, print,
};
use crate::{
    domain::text::count,
    exchange::table::Format,
    host::{
        http::runtime,
        settings::{Endpoint, Settings},
    },
    models::{self, Spec, Trainable, catalogue, convert::Adapter, size_text},
    tuning::{
        Curve, News, Point, Tell, openai,
        set::{self, Style, Summary},
        trl::{Config, Device, Launch, Run},
    },
    workbench::{
        jobs::Status,
        tune::{Gathered, Trained, Trial, Tuning},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The model to tune: a local one with TRL, a served one with OpenAI's API [default: your usual one]
    #[arg(long)]
    model: Option<String>,
    /// What to call the result [default: MODEL-tuned]
    #[arg(long)]
    name: Option<String>,
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=50))]
    epochs: u32,
    /// The most tokens in an answer, when the test split is scored
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// Write the set and the config, and neither train nor send anything
    #[arg(long)]
    prepare: bool,
    /// Send the set to a served model's endpoint without asking
    #[arg(long, short)]
    yes: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    set: SetArgs,
    #[command(flatten)]
    trl: TrlArgs,
}

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "TRL")]
struct TrlArgs {
    /// [default: gpu if there is an NVIDIA one]
    #[arg(long, value_enum)]
    device: Option<Device>,
    /// The safetensors of a model that is named as a GGUF: a folder, or hf:OWNER/REPO
    #[arg(long, value_name = "MODEL")]
    checkpoint: Option<String>,
    /// A key of TRL's config; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = Config::setting)]
    settings: Vec<(String, serde_json::Value)>,
    /// For TRL's launcher, such as `--num_processes 4` or `--accelerate_config FILE`
    #[arg(last = true, value_name = "LAUNCH")]
    launch: Vec<String>,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let settings = Settings::load()?;
    let model =
        args.model.as_ref().or(settings.model.as_ref()).unwrap_or(&catalogue::get().default);
    let gathered = args.set.gather(global)?;
    let tuning = Tuning::begin(model, args.name.as_deref(), &settings)?;
    let trained = match tuning.base.endpoint() {
        Some(endpoint) => with_openai(&args, &tuning, &gathered, endpoint)?,
        None => with_trl(&args, &tuning, &gathered, &settings)?,
    };
    let Some((set, curve)) = trained else { return Ok(Exit::Done) };
    if let Some((first, last)) = curve.ends() {
        notice(format!(
            "\n{}\nMean loss: {first:.3} in the first tenth, {last:.3} in the last",
            curve.plot(64, 8)
        ));
    }
    let chat = if tuning.base.endpoint().is_some() { " --set chat=true" } else { "" };
    notice(format!("Run it with --model {} --protocol detect-llama{chat}\n", tuning.name));
    if set.test.contracts.is_empty() {
        notice("The test split is empty, so there is nothing to score.");
        return Ok(Exit::Done);
    }
    let mut trial = Trial::open(&tuning, &gathered.taxonomy, global.rater.clone())?;
    let ran = super::run::carry_out(trial.plan(&tuning, args.set.seed, args.max_tokens)?)?;
    print(&trial.tables(&ran, &set, args.format)?)?;
    if ran.iter().any(Status::is_incomplete) {
        notice("The model is saved. The same command finishes the scoring.");
        return Ok(Exit::PartlyFailed);
    }
    Ok(Exit::Done)
}

fn build_set(
    args: &Args,
    tuning: &Tuning,
    gathered: &Gathered,
    style: Style,
    window: Option<usize>,
) -> Result<Summary> {
    let set =
        args.set.build(gathered, style, window, Some(&tuning.base_name), &tuning.set_folder())?;
    notice(data::table(gathered, &set).render(Format::Text));
    Ok(set)
}

/// `None` if it was only prepared.
fn with_trl(
    args: &Args,
    tuning: &Tuning,
    gathered: &Gathered,
    settings: &Settings,
) -> Result<Option<(Summary, Curve)>> {
    let checkpoint = args.trl.checkpoint.as_ref().map(|name| Spec::parse(name, settings));
    let checkpoint = checkpoint.transpose()?.unwrap_or_else(|| tuning.base.clone());
    runtime().block_on(Trainable::of(&checkpoint))?;
    obtain(&tuning.base)?;
    Adapter::check_base(&models::require(&tuning.base)?.header)?;

    let device = args.trl.device.unwrap_or_else(Device::detect);
    let window = args.set.token_limit.saturating_add(set::WINDOW - set::TOKEN_LIMIT);
    let config = Config::new(device, args.epochs.into(), window, args.set.seed);
    let config = config.with(args.trl.settings.iter().cloned());
    let window = config.number("max_length").map(|tokens| tokens as usize);
    let set = build_set(args, tuning, gathered, Style::Trl, window)?;
    let data = tuning.set_folder().join(set::TRAIN);
    let run = Run::prepare(&tuning.folder, &config, &weights(&checkpoint)?, &data)?;
    if args.prepare {
        notice(
            "Train with `trl sft --config FILE`, then repeat this command without --prepare. FILE is:",
        );
        return print(&format!("{}\n", run.config().display())).map(|()| None);
    }
    notice(format!("Training {} as {device}, in {}", tuning.name, run.folder.display()));
    let launch = Launch { device, threads: settings.threads, arguments: args.trl.launch.clone() };
    let curve = with_loss(|tell| run.train(&launch, tell))?;
    tuning.finish(Trained::Adapter(&run.folder), &set, &curve)?;
    Ok(Some((set, curve)))
}

fn weights(checkpoint: &Spec) -> Result<PathBuf> {
    let weights = runtime().block_on(Trainable::of(checkpoint))?;
    if let Trainable::OnHub(download) = &weights {
        let (size, from) = (size_text(download.bytes_left()), &download.repository);
        notice(format!("Weights to train on: {size} to download from {from}"));
    }
    with_bar(|report| runtime().block_on(weights.fetch(report)))
}

fn with_openai(
    args: &Args,
    tuning: &Tuning,
    gathered: &Gathered,
    endpoint: &Endpoint,
) -> Result<Option<(Summary, Curve)>> {
    let set = build_set(args, tuning, gathered, Style::Openai, None)?;
    let data = tuning.set_folder().join(set::TRAIN);
    let (lines, fewest) = (set.train.lines, openai::FEWEST_EXAMPLES);
    ensure!(lines >= fewest, "a fine-tuning job needs {fewest} contracts, and the set has {lines}");
    if args.prepare {
        return print(&format!("{}\n", data.display())).map(|()| None);
    }
    let job = openai::Job::new(
        endpoint,
        &tuning.name,
        args.epochs,
        args.set.seed,
        &data,
        &tuning.folder,
    )?;
    if !job.is_started() {
        consent(&set, &data, &job.host(), args.yes)?;
    }
    let (served_as, curve) = with_loss(|tell| runtime().block_on(job.train(tell)))?;
    tuning.finish(Trained::Served(served_as), &set, &curve)?;
    Ok(Some((set, curve)))
}

fn consent(set: &Summary, data: &Path, host: &str, given: bool) -> Result<()> {
    notice(format!(
        "This sends to {host}, which may keep it and charge for it:\n  \
         the code and labels of {}, {} in all: {}\n  then the code of {}, to be scored",
        count(set.train.contracts.len(), "contract"),
        size_text(data.metadata()?.len()),
        data.display(),
        count(set.test.contracts.len(), "test contract"),
    ));
    if given {
        return Ok(());
    }
    if !io::stdin().is_terminal() {
        bail!(WrongCall("nothing was sent; add --yes to send it".into()));
    }
    eprint!("Send it? [y/N] ");
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default().trim().to_lowercase();
    ensure!(answer == "y" || answer == "yes", "nothing was sent");
    Ok(())
}

/// A bar with the curve so far on a terminal; elsewhere, a line at each twentieth.
fn with_loss<T>(train: impl FnOnce(Tell) -> T) -> T {
    const WHOLE: u64 = 10_000;
    let bar = bar("{prefix} {wide_bar} {msg}");
    bar.set_length(WHOLE);
    // Steps are uneven and the first waits for the model, so the pace is taken from that one on.
    let first = OnceCell::new();
    let result = train(&|news| match news {
        News::Notice(text) => bar.suspend(|| notice(text)),
        News::Loading => bar.set_prefix("loading"),
        News::Loss(curve) => {
            let Some(Point { step, loss }) = curve.points.last() else { return };
            let (since, from) = *first.get_or_init(|| (Instant::now(), curve.done));
            let left = since.elapsed().as_secs_f64() * (1.0 - curve.done) / (curve.done - from);
            let left = Duration::try_from_secs_f64(left).ok().filter(|left| !left.is_zero());
            let left = left.map_or_default(|it| format!(" · {} left", HumanDuration(it)));
            let (before, now) = (bar.position(), (curve.done * WHOLE as f64) as u64);
            let (at, share) = (format!("step {step} · loss {loss:.3}"), now * 100 / WHOLE);
            bar.set_position(now);
            bar.set_prefix(format!("{at} {}", curve.sparkline(20)));
            bar.set_message(format!("{share}%{left}"));
            if bar.is_hidden() && (before == 0 || before * 20 / WHOLE != now * 20 / WHOLE) {
                notice(format!("{at} · {share}%{left}"));
            }
        }
    });
    bar.finish_and_clear();
    result
}
