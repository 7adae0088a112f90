//! The settings that TRL is given.

use std::{path::Path, process::Command};

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use strum::Display;

/// Past this many tokens, activations are recomputed rather than kept, on a CPU too.
const LONG: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, clap::ValueEnum)]
pub enum Device {
    /// QLoRA, as in the paper
    #[strum(to_string = "QLoRA on a GPU")]
    Gpu,
    /// Plain LoRA
    #[strum(to_string = "LoRA on the CPU")]
    Cpu,
}

impl Device {
    pub fn detect() -> Self {
        let listed = Command::new("nvidia-smi").arg("-L").output();
        let hidden =
            std::env::var("CUDA_VISIBLE_DEVICES").is_ok_and(|it| it.is_empty() || it == "-1");
        match listed {
            Ok(listed) if listed.stdout.starts_with(b"GPU") && !hidden => Self::Gpu,
            _ => Self::Cpu,
        }
    }
}

/// Keys of TRL's `SFTConfig` and `ModelConfig`.
#[derive(Clone, Debug, PartialEq)]
pub struct Config(Map<String, Value>);

impl Config {
    /// The paper states the epochs, window, warm-up and QLoRA; the rest are QLoRA's usual values.
    pub fn new(device: Device, epochs: f64, window: usize, seed: u64) -> Self {
        let gpu = device == Device::Gpu;
        let keys = json!({
            "num_train_epochs": epochs,
            "max_length": window,
            "warmup_steps": 10,
            "load_in_4bit": gpu,
            "use_bnb_nested_quant": gpu,
            "use_cpu": !gpu,
            "dtype": if gpu { "bfloat16" } else { "float32" },
            "bf16": gpu,
            "gradient_checkpointing": gpu || window > LONG,
            "use_peft": true,
            "lora_r": 16,
            "lora_alpha": 32,
            "lora_dropout": 0.05,
            "lora_target_modules":
                ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"],
            "learning_rate": 0.0002,
            "per_device_train_batch_size": 1,
            "gradient_accumulation_steps": if gpu { 8 } else { 1 },
            "completion_only_loss": true,
            "ddp_find_unused_parameters": false,
            "seed": seed,
            "save_steps": if gpu { 50 } else { 10 },
            "save_total_limit": 2,
            "report_to": "none",
        });
        Self(serde_json::from_value(keys).unwrap_or_default())
    }

    /// `KEY=VALUE`, where a value that is not JSON is a text.
    pub fn setting(text: &str) -> Result<(String, Value)> {
        let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (key, value) = (text.split_once('=').filter(|(key, _)| is_key(key) && !key.is_empty()))
            .context("write it as KEY=VALUE, such as learning_rate=0.0001")?;
        Ok((key.into(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
    }

    pub fn with(mut self, settings: impl IntoIterator<Item = (String, Value)>) -> Self {
        self.0.extend(settings);
        self
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.0.get(key)?.as_f64()
    }

    /// With what solscope relies on to find the result and follow the loss, which no setting moves.
    pub(super) fn placed(&self, weights: &Path, data: &Path, output: &Path) -> Self {
        let fixed = [
            ("model_name_or_path", json!(weights.to_string_lossy())),
            ("datasets", json!([{"path": "json", "data_files": data.to_string_lossy()}])),
            ("output_dir", json!(output.to_string_lossy())),
            ("save_strategy", json!("steps")),
            ("logging_steps", json!(1)),
            ("disable_tqdm", json!(true)),
        ];
        self.clone().with(fixed.map(|(key, value)| (key.into(), value)))
    }

    /// A JSON value is a YAML value.
    pub(super) fn yaml(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{key}: {value}\n")).collect()
    }
}
