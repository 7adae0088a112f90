//! A PEFT LoRA adapter, as a GGUF that llama.cpp lays over its base model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::{converted_path, read_json, weights};
use crate::models::gguf::{self, Header, Kind, Metadata, Tensor, Value};

/// Those whose projections llama.cpp takes as Transformers has them, but for Llama's row order.
const ARCHITECTURES: [&str; 4] = ["llama", "qwen2", "qwen3", "gemma3"];

/// Settings that make an adapter more than `W + scale * B * A`.
const VARIANTS: [&str; 6] = [
    "use_dora",
    "rank_pattern",
    "alpha_pattern",
    "lora_bias",
    "alora_invocation_tokens",
    "layer_replication",
];

pub struct Adapter {
    folder: PathBuf,
    /// llama.cpp scales by `alpha / rank`.
    alpha: f64,
}

impl Adapter {
    pub const CONFIG: &str = "adapter_config.json";
    pub const WEIGHTS: &str = "adapter_model.safetensors";

    pub fn open(folder: &Path) -> Result<Self> {
        let config: Json = read_json(&folder.join(Self::CONFIG))?;
        ensure!(config["peft_type"] == "LORA", refuse(folder, "it is not a LoRA"));
        let is_set = |value: &Json| match value {
            Json::Object(map) => !map.is_empty(),
            other => !other.is_null() && *other != false,
        };
        if let Some(variant) = VARIANTS.iter().find(|key| is_set(&config[**key])) {
            anyhow::bail!(refuse(folder, &format!("it has `{variant}`")));
        }
        let (rank, alpha) = (config["r"].as_f64().zip(config["lora_alpha"].as_f64()))
            .with_context(|| refuse(folder, "it states no `r` or `lora_alpha`"))?;
        // Rank-stabilised LoRA divides by the root of the rank.
        let alpha = if config["use_rslora"] == true { alpha * rank.sqrt() } else { alpha };
        Ok(Self { folder: folder.into(), alpha })
    }

    /// Whether adapters for this model can be converted, which is worth knowing before training.
    pub fn check_base(base: &Header) -> Result<()> {
        let (architecture, known) = (base.architecture(), ARCHITECTURES.join(", "));
        ensure!(
            ARCHITECTURES.contains(&architecture),
            "adapters are converted for {known}, and this model is {architecture}; \
             llama.cpp's convert_lora_to_gguf.py makes a GGUF that --lora takes"
        );
        Ok(())
    }

    /// Where its GGUF for `base` is, or will be.
    pub fn converted(&self, base: &Header) -> Result<PathBuf> {
        Self::check_base(base)?;
        let sources = [Self::CONFIG, Self::WEIGHTS].map(|name| self.folder.join(name));
        converted_path(&sources, &format!("{}-{}-lora", base.architecture(), heads(base).0))
    }

    pub fn convert(&self, base: &Header, to: &Path) -> Result<()> {
        Self::check_base(base)?;
        let path = self.folder.join(Self::WEIGHTS);
        let map = weights::map(&path)?;
        let views = weights::tensors(&map, &path)?;
        let tensors = views.iter().map(|(name, view)| {
            let why =
                || refuse(&self.folder, &format!("`{name}` is no LoRA weight of a projection"));
            Ok(Tensor::new(
                half_name(name).with_context(why)?,
                weights::ggml_shape(view),
                Kind::F32,
            ))
        });
        let metadata = Metadata::from([
            ("general.architecture".into(), base.architecture().into()),
            ("general.type".into(), "adapter".into()),
            ("adapter.type".into(), "lora".into()),
            ("adapter.lora.alpha".into(), Value::Float(self.alpha)),
        ]);
        let adapter = Header { metadata, tensors: tensors.collect::<Result<_>>()?, bytes: 0 };
        (base.check_adapter(&adapter))
            .with_context(|| format!("{} is no adapter for this model", self.folder.display()))?;

        let (query, key) = heads(base);
        gguf::write(to, &adapter.metadata, &adapter.tensors, |index| {
            let name = &adapter.tensors[index].name;
            // B's rows are the projection's rows, so they follow the base model's order.
            let reordered = base.architecture() == "llama" && name.ends_with("_b");
            let heads = weights::rotary_heads(name, query, key).filter(|_| reordered);
            weights::encode(&views[index].1, heads, Kind::F32)
        })
    }
}

/// Of queries, and of keys.
fn heads(base: &Header) -> (u64, u64) {
    let count = |key| base.own(key).and_then(Value::as_u64);
    let query = count("attention.head_count").unwrap_or(1);
    (query, count("attention.head_count_kv").unwrap_or(query))
}

/// `base_model.model.model.layers.0.mlp.up_proj.lora_A.weight` is `blk.0.ffn_up.weight.lora_a`.
fn half_name(name: &str) -> Option<String> {
    let name = name.strip_circumfix("base_model.model.", ".weight")?;
    let (module, half) =
        name.rsplit_once(".lora_").filter(|(_, half)| ["A", "B"].contains(half))?;
    Some(format!("{}.weight.lora_{}", weights::ggml_name(module)?, half.to_lowercase()))
}

fn refuse(folder: &Path, why: &str) -> String {
    format!(
        "the adapter in {} cannot be converted: {why}. Merge it into its base model with PEFT's \
         `merge_and_unload`, and name the result as a model",
        folder.display()
    )
}
