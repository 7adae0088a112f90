//! A Llama checkpoint, converted to Q8_0.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use safetensors::tensor::TensorView;
use serde::Deserialize;

use super::{Config, cannot_convert, converted_path, read_json, tokenizer, weights};
use crate::{
    host::files,
    models::{
        Progress, Report, Stage,
        gguf::{self, Kind, Metadata, Tensor, Value},
    },
};

/// `LLAMA_FTYPE_MOSTLY_Q8_0`
const FILE_TYPE: u64 = 7;

pub struct Checkpoint {
    folder: PathBuf,
    config: Config,
    weights: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self> {
        let shown = folder.display().to_string();
        let config = read_config(folder, &shown)?;
        let weights = Self::weights_in(folder)?;
        ensure!(weights[0].is_file(), cannot_convert(&shown, "it has no model.safetensors"));
        Ok(Self { folder: folder.into(), config, weights })
    }

    /// Whether all but the weights can be converted. `what` names the checkpoint.
    pub fn check(folder: &Path, what: &str) -> Result<()> {
        tokenizer::metadata(folder, &read_config(folder, what)?, what).map(drop)
    }

    /// The files that a checkpoint of any architecture keeps its weights in; at least one.
    pub fn weights_in(folder: &Path) -> Result<Vec<PathBuf>> {
        let index = folder.join("model.safetensors.index.json");
        let mut names = BTreeSet::new();
        if index.is_file() {
            names.extend(read_json::<Index>(&index)?.weight_map.into_values());
        }
        if names.is_empty() {
            names.insert("model.safetensors".into());
        }
        Ok(names.iter().map(|name| folder.join(name)).collect())
    }

    /// Where its GGUF is, or will be.
    pub fn converted(&self) -> Result<PathBuf> {
        let beside =
            ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];
        let beside = beside.iter().map(|name| self.folder.join(name)).filter(|it| it.is_file());
        converted_path(&Vec::from_iter(self.weights.iter().cloned().chain(beside)), "Q8_0")
    }

    pub fn convert(&self, to: &Path, report: Report) -> Result<()> {
        let metadata = self.metadata()?;
        let maps =
            self.weights.iter().map(|path| weights::map(path)).collect::<Result<Vec<_>>>()?;
        let mut views = Vec::new();
        for (map, path) in maps.iter().zip(&self.weights) {
            views.extend(weights::tensors(map, path)?);
        }
        views.retain(|(name, _)| !name.ends_with("rotary_emb.inv_freq"));
        let mut tensors: Vec<Tensor> =
            views.iter().map(|(name, view)| self.tensor(name, view)).collect::<Result<_>>()?;
        let divisors = self.config.rope_divisors().unwrap_or_default();
        if !divisors.is_empty() {
            tensors.push(Tensor::new("rope_freqs.weight", vec![divisors.len() as u64], Kind::F32));
        }

        let (mut done, total) = (0, tensors.iter().map(|tensor| tensor.bytes).sum());
        let (query, key) = (self.config.num_attention_heads, self.config.key_value_heads());
        gguf::write(to, &metadata, &tensors, |index| {
            report(Progress { stage: Stage::Converting, done, total });
            let Tensor { name, kind, bytes, .. } = &tensors[index];
            done += bytes;
            match views.get(index) {
                Some((_, view)) => {
                    weights::encode(view, weights::rotary_heads(name, query, key), *kind)
                }
                None => Ok(weights::encode_row(&divisors, Kind::F32)),
            }
        })
    }

    fn metadata(&self) -> Result<Metadata> {
        let mut metadata = Metadata::from([
            ("general.architecture".into(), "llama".into()),
            ("general.type".into(), "model".into()),
            ("general.file_type".into(), Value::Unsigned(FILE_TYPE)),
            ("general.quantization_version".into(), Value::Unsigned(2)),
        ]);
        metadata.extend(self.config.metadata());
        metadata.extend(tokenizer::metadata(
            &self.folder,
            &self.config,
            &self.folder.to_string_lossy(),
        )?);
        Ok(metadata)
    }

    fn tensor(&self, name: &str, view: &TensorView) -> Result<Tensor> {
        let renamed = (name.rsplit_once('.'))
            .and_then(|(module, end)| Some(format!("{}.{end}", weights::ggml_name(module)?)))
            .with_context(|| {
                let why = format!("no Llama has a tensor `{name}`");
                cannot_convert(&self.folder.display().to_string(), &why)
            })?;
        let kind = match view.shape() {
            [_, row] if row % weights::Q8_BLOCK == 0 => Kind::Q8_0,
            [_, _] => Kind::F16,
            _ => Kind::F32,
        };
        Ok(Tensor::new(renamed, weights::ggml_shape(view), kind))
    }
}

fn read_config(folder: &Path, what: &str) -> Result<Config> {
    let path = folder.join("config.json");
    ensure!(path.is_file(), "{what} is no model: it has neither a GGUF nor a config.json");
    Config::parse(&files::read_text(&path, files::MIB)?, what)
}
