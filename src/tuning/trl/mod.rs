//! Training with Hugging Face TRL, through its command line.

mod config;
mod install;
mod process;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use anyhow::{Result, ensure};
use regex::Regex;
use serde::Deserialize;

pub use config::{Config, Device};

use super::{Curve, News, Point, Tell};
use crate::{
    domain::digest,
    host::files,
    models::{convert::Adapter, sha256},
};

/// What Transformers prints after a step: `{'loss': '1.53', …, 'epoch': '0.25'}`.
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{'loss': '?([^',]+).*'epoch': '?([^',}]+)").expect("the pattern is valid")
});

/// One training, with a folder of its own.
pub struct Run {
    /// Its config, log and checkpoints, and in the end its adapter.
    pub folder: PathBuf,
    epochs: f64,
    most_steps: Option<f64>,
}

/// How it is started, which does not change what it learns.
#[derive(Clone, Debug)]
pub struct Launch {
    pub device: Device,
    pub threads: Option<u16>,
    /// For `accelerate launch` or `torchrun`, which TRL hands them to.
    pub arguments: Vec<String>,
}

/// A checkpoint's `trainer_state.json`.
#[derive(Deserialize)]
struct State {
    global_step: u64,
    max_steps: u64,
    log_history: Vec<Logged>,
}

#[derive(Deserialize)]
struct Logged {
    step: u64,
    loss: Option<f64>,
}

impl Run {
    /// Writes the config. The folder is named by the data and the settings, so a checkpoint is
    /// only ever resumed by the training that wrote it, and other settings overwrite nothing.
    pub fn prepare(within: &Path, config: &Config, weights: &Path, data: &Path) -> Result<Self> {
        let identity = digest([config.yaml(), weights.display().to_string(), sha256(data)?]);
        let run = Self {
            folder: within.join(format!("run-{}", &identity[..8])),
            epochs: config.number("num_train_epochs").unwrap_or(1.0),
            most_steps: config.number("max_steps").filter(|&steps| steps > 0.0),
        };
        files::write_text(&run.config(), &config.placed(weights, data, &run.folder).yaml())?;
        Ok(run)
    }

    pub fn config(&self) -> PathBuf {
        self.folder.join("sft.yaml")
    }

    /// Trains, or goes on from the last checkpoint, until the folder holds an adapter.
    pub fn train(&self, launch: &Launch, tell: Tell) -> Result<Curve> {
        let checkpoint = self.last_checkpoint();
        let mut curve = checkpoint.as_ref().map(|(_, state)| state.curve()).unwrap_or_default();
        if self.is_finished() {
            tell(News::Notice("This training is finished already"));
            return Ok(curve);
        }
        let mut command = self.command(launch, tell)?;
        if let Some((folder, State { global_step, max_steps, .. })) = &checkpoint {
            tell(News::Notice(&format!("Resuming from step {global_step} of {max_steps}")));
            command.arg("--resume_from_checkpoint").arg(folder);
        }
        tell(News::Loading);
        process::run("TRL", &mut command, &self.folder.join("trl.log"), |line| {
            if self.take_step(&mut curve, line).is_some() {
                tell(News::Loss(&curve));
            }
        })?;
        ensure!(self.is_finished(), "TRL left no adapter in {}", self.folder.display());
        Ok(curve)
    }

    fn is_finished(&self) -> bool {
        [Adapter::WEIGHTS, Adapter::CONFIG].iter().all(|file| self.folder.join(file).is_file())
    }

    fn command(&self, launch: &Launch, tell: Tell) -> Result<Command> {
        let mut command = Command::new(install::program(launch.device, tell)?);
        command.arg("sft").arg("--config").arg(self.config()).args(&launch.arguments);
        // The libraries' copy of the contracts stays beside ours, and they report to nobody.
        command.env("HF_DATASETS_CACHE", self.folder.join("datasets"));
        command.env("HF_HUB_DISABLE_TELEMETRY", "1").env("HF_UPDATE_DOWNLOAD_COUNTS", "0");
        command.envs(launch.threads.map(|threads| ("OMP_NUM_THREADS", threads.to_string())));
        Ok(command)
    }

    fn take_step(&self, curve: &mut Curve, line: &str) -> Option<()> {
        let (_, [loss, epoch]) = STEP.captures(line)?.extract();
        let (loss, epoch): (f64, f64) = (loss.parse().ok()?, epoch.parse().ok()?);
        let step = curve.points.last().map_or(1, |point| point.step + 1);
        curve.points.push(Point { step, loss });
        curve.done =
            self.most_steps.map_or(epoch / self.epochs, |most| step as f64 / most).min(1.0);
        Some(())
    }

    /// The state is the last file that a checkpoint gets, so one that has it is whole.
    fn last_checkpoint(&self) -> Option<(PathBuf, State)> {
        let whole = |folder: PathBuf| {
            let state = fs::read_to_string(folder.join("trainer_state.json")).ok()?;
            // Python writes these, and JSON does not have them.
            let state = state
                .replace("NaN", "null")
                .replace("-Infinity", "null")
                .replace("Infinity", "null");
            Some((folder, serde_json::from_str::<State>(&state).ok()?))
        };
        let folders = fs::read_dir(&self.folder).ok()?.flatten().map(|entry| entry.path());
        folders.filter_map(whole).max_by_key(|(_, state)| state.global_step)
    }
}

impl State {
    fn curve(&self) -> Curve {
        let point = |logged: &Logged| Some(Point { step: logged.step, loss: logged.loss? });
        Curve {
            points: self.log_history.iter().filter_map(point).collect(),
            done: self.global_step as f64 / self.max_steps.max(1) as f64,
        }
    }
}
