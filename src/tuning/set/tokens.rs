//! Counting tokens as a model would.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use llama_cpp_2::{
    llama_backend::LlamaBackend,
    model::{LlamaModel, params::LlamaModelParams},
};

use crate::models::LocalModel;

/// A model's vocabulary alone: no weights are loaded and nothing is run, so it needs no worker.
pub struct Tokenizer(LlamaModel);

impl Tokenizer {
    pub fn of(model: &LocalModel) -> Result<Self> {
        static BACKEND: LazyLock<Option<LlamaBackend>> = LazyLock::new(|| {
            llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default());
            LlamaBackend::init().ok()
        });
        let backend = BACKEND.as_ref().context("llama.cpp cannot start")?;
        let vocabulary = LlamaModelParams::default().with_vocab_only(true);
        let loaded = LlamaModel::load_from_file(backend, &model.files[0], &vocabulary);
        loaded.map(Self).with_context(|| format!("cannot load the tokenizer of `{}`", model.name))
    }

    pub fn count(&self, text: &str) -> usize {
        self.0.vocab().tokenize(text.as_bytes(), false, false).len()
    }
}
