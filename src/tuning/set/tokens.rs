//! Counting tokens as a model would.

use anyhow::{Context, Result};
use llama_cpp_2::model::{LlamaModel, params::LlamaModelParams};

use crate::{engine, models::LocalModel};

/// A model's vocabulary alone: no weights are loaded and nothing is run, so it needs no worker.
pub struct Tokenizer(LlamaModel);

impl Tokenizer {
    pub fn of(model: &LocalModel) -> Result<Self> {
        llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default());
        let backend = engine::backend().context("cannot count tokens")?;
        let vocabulary = LlamaModelParams::default().with_vocab_only(true);
        let loaded = LlamaModel::load_from_file(backend, &model.files[0], &vocabulary);
        loaded.map(Self).with_context(|| format!("cannot load the tokenizer of `{}`", model.name))
    }

    pub fn count(&self, text: &str) -> usize {
        self.0.vocab().tokenize(text.as_bytes(), false, false).len()
    }
}
