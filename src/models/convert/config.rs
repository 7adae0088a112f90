//! A Llama checkpoint's `config.json`.

use std::f64::consts::TAU;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::cannot_convert;
use crate::models::gguf::{Metadata, Value};

#[derive(Debug, Deserialize)]
pub struct Config {
    hidden_size: u64,
    intermediate_size: u64,
    pub(super) num_hidden_layers: u64,
    pub(super) num_attention_heads: u64,
    num_key_value_heads: Option<u64>,
    head_dim: Option<u64>,
    max_position_embeddings: u64,
    rms_norm_eps: f64,
    pub(super) vocab_size: u64,
    pub(super) bos_token_id: Option<u64>,
    /// One id, or a list.
    #[serde(default)]
    pub(super) eos_token_id: serde_json::Value,
    rope_theta: Option<f64>,
    /// Transformers 5 renamed it, and moved `rope_theta` into it.
    rope_scaling: Option<Rope>,
    rope_parameters: Option<Rope>,
}

#[derive(Debug, Deserialize)]
struct Rope {
    rope_type: Option<String>,
    #[serde(rename = "type")]
    older_type: Option<String>,
    rope_theta: Option<f64>,
    factor: Option<f64>,
    low_freq_factor: Option<f64>,
    high_freq_factor: Option<f64>,
    original_max_position_embeddings: Option<f64>,
}

impl Rope {
    fn kind(&self) -> &str {
        self.rope_type.as_deref().or(self.older_type.as_deref()).unwrap_or("default")
    }
}

impl Config {
    /// Refuses whatever the converter would get wrong. `what` names the checkpoint.
    pub fn parse(json: &str, what: &str) -> Result<Self> {
        let unreadable = || format!("cannot read the config.json of {what}");
        let json: serde_json::Value = serde_json::from_str(json).with_context(unreadable)?;
        let refuse = |why: String| cannot_convert(what, &why);
        let kind = json["model_type"].as_str().unwrap_or("not stated");
        ensure!(kind == "llama", refuse(format!("its architecture is {kind}, not llama")));
        ensure!(json["quantization_config"].is_null(), refuse("it is quantised already".into()));
        let activation = json["hidden_act"].as_str().unwrap_or("silu");
        ensure!(activation == "silu", refuse(format!("its activation is {activation}")));

        let config: Self = serde_json::from_value(json).with_context(unreadable)?;
        ensure!(config.num_attention_heads > 0 && config.key_value_heads() > 0, unreadable());
        // Memory is set aside by these numbers, before any tensor has vouched for them.
        for (key, size, limit) in [
            ("vocab_size", config.vocab_size, 1 << 21),
            ("head_dim", config.head_size(), 1 << 14),
            ("num_hidden_layers", config.num_hidden_layers, 1 << 10),
        ] {
            ensure!(size <= limit, "{}: {key} is {size}, and the limit is {limit}", unreadable());
        }
        let rope = config.rope().map_or("default", Rope::kind);
        let known = ["default", "linear", "llama3"].contains(&rope);
        ensure!(known, refuse(format!("its rotary scaling is {rope}")));
        Ok(config)
    }

    pub(super) fn key_value_heads(&self) -> u64 {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    fn head_size(&self) -> u64 {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    fn rope(&self) -> Option<&Rope> {
        self.rope_parameters.as_ref().or(self.rope_scaling.as_ref())
    }

    fn rope_base(&self) -> f64 {
        self.rope().and_then(|rope| rope.rope_theta).or(self.rope_theta).unwrap_or(10_000.0)
    }

    pub(super) fn metadata(&self) -> Metadata {
        let counts = [
            ("block_count", self.num_hidden_layers),
            ("context_length", self.max_position_embeddings),
            ("embedding_length", self.hidden_size),
            ("feed_forward_length", self.intermediate_size),
            ("attention.head_count", self.num_attention_heads),
            ("attention.head_count_kv", self.key_value_heads()),
            ("attention.key_length", self.head_size()),
            ("attention.value_length", self.head_size()),
            ("rope.dimension_count", self.head_size()),
            ("vocab_size", self.vocab_size),
        ];
        let mut keys = counts.map(|(key, count)| (key, Value::Unsigned(count))).to_vec();
        keys.push(("attention.layer_norm_rms_epsilon", Value::Float(self.rms_norm_eps)));
        keys.push(("rope.freq_base", Value::Float(self.rope_base())));
        if let Some(rope) = self.rope().filter(|rope| rope.kind() == "linear") {
            keys.push(("rope.scaling.type", "linear".into()));
            keys.push(("rope.scaling.factor", Value::Float(rope.factor.unwrap_or(1.0))));
        }
        keys.into_iter().map(|(key, value)| (format!("llama.{key}"), value)).collect()
    }

    /// Llama 3 slows its long wavelengths down. llama.cpp takes that as a divisor per frequency.
    pub(super) fn rope_divisors(&self) -> Option<Vec<f32>> {
        let rope = self.rope().filter(|rope| rope.kind() == "llama3")?;
        let factor = rope.factor.unwrap_or(8.0);
        let (low, high) =
            (rope.low_freq_factor.unwrap_or(1.0), rope.high_freq_factor.unwrap_or(4.0));
        let trained = rope.original_max_position_embeddings.unwrap_or(8192.0);
        let divisor = |pair: u64| {
            let wavelength =
                TAU * self.rope_base().powf(2.0 * pair as f64 / self.head_size() as f64);
            let kept = ((trained / wavelength - low) / (high - low)).clamp(0.0, 1.0);
            (1.0 / ((1.0 - kept) / factor + kept)) as f32
        };
        Some((0..self.head_size() / 2).map(divisor).collect())
    }
}
