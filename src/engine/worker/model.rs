//! A loaded model, and the contexts made from it.

use std::{cell::RefCell, ffi::CString, num::NonZeroU32, pin::Pin};

use anyhow::{Result, anyhow, ensure};
use llama_cpp_2::{
    LlamaBackendDeviceType as Device,
    context::{LlamaContext, params::LlamaContextParams},
    model::{LlamaLoraAdapter, LlamaModel, params::LlamaModelParams},
};

use super::{Load, template::Template, tokenizer::Tokenizer};
use crate::{
    engine::{
        backend,
        footprint::{CPU_BATCH, USUAL_CELLS},
        free_memory,
    },
    models::size_text,
};

/// With less, hardly a contract fits.
const FEWEST_CELLS: usize = 2048;
/// A model without attention has no length of its own, whatever its header says.
const RECURRENT_CONTEXT: usize = 32_768;
const GPU_CELLS: usize = 16_384;
const GPU_BATCH: usize = 512;
const GPU_MARGIN: usize = 1 << 30;

// Values of llama.cpp's enums that the bindings do not name.
const FLASH_ATTENTION_AUTO: i32 = -1;
const FLASH_ATTENTION_OFF: i32 = 0;

pub struct Model {
    lora: Option<RefCell<LlamaLoraAdapter>>,
    pub(super) llama: LlamaModel,
    pub(super) load: Load,
    pub(super) template: Template,
    pub(super) tokenizer: Tokenizer,
    pub(super) on_gpu: bool,
    /// The most tokens that a prompt and its answer may have.
    pub(super) context: usize,
    /// Whether it is the memory, not the model, that sets `context`.
    pub(super) short_of_memory: bool,
    /// The largest cache that the memory had room for at the start.
    pub(super) most_cells: usize,
}

impl Model {
    pub fn load(load: Load) -> Result<Self> {
        let backend = backend()?;
        let gpu_memory = gpu_memory().filter(|_| load.gpu_layers != Some(0));
        let free = free_memory() + gpu_memory.unwrap_or(0);
        let most_cells = load.footprint.cells_within(free) / 256 * 256;
        ensure!(
            most_cells >= FEWEST_CELLS,
            "it needs {} of memory and {} is free; close other programs or take a smaller model",
            size_text(load.footprint.bytes(FEWEST_CELLS)),
            size_text(free),
        );
        let on_gpu = gpu_memory.is_some();
        let params = model_params(&load, on_gpu)?;
        let mut llama = LlamaModel::load_from_file(backend, &load.file, &params)
            .map_err(|_| anyhow!("llama.cpp cannot read {}", load.file.display()))?;
        let lora = load.lora.as_ref().map(|file| {
            let lora = llama.lora_adapter_init(file).map(RefCell::new);
            lora.map_err(|_| anyhow!("the adapter {} does not fit this model", file.display()))
        });
        let own = match load.context {
            Some(context) => context as usize,
            None if load.footprint.attends() => llama.n_ctx_train() as usize,
            None => RECURRENT_CONTEXT.min(llama.n_ctx_train() as usize),
        };
        let template = Template::of(&llama, load.template.as_deref())?;
        Ok(Self {
            lora: lora.transpose()?,
            tokenizer: Tokenizer::of(&llama)?,
            template,
            llama,
            load,
            on_gpu,
            context: own.min(most_cells),
            short_of_memory: most_cells < own,
            most_cells,
        })
    }

    /// The most requests in one batch.
    pub fn width(&self) -> usize {
        if self.load.trial.one_at_a_time { 1 } else { self.load.footprint.width() }
    }

    /// The most tokens in one batch.
    pub fn batch(&self) -> usize {
        if self.on_gpu { GPU_BATCH } else { CPU_BATCH }
    }

    /// On a CPU, fetching the weights for a step takes as long as computing this many tokens.
    /// More cores compute faster, and share the same memory.
    pub(super) fn step_cost(&self) -> usize {
        self.load.threads.div_ceil(2)
    }

    pub(super) fn first_cells(&self) -> usize {
        self.most_cells.min(match self.load.footprint.attends() {
            false => usize::MAX,
            true if self.on_gpu => GPU_CELLS,
            true => USUAL_CELLS,
        })
    }

    pub(super) fn new_context(&self, cells: usize) -> Result<LlamaContext<'_>> {
        let cells = if self.load.footprint.attends() { cells } else { self.context };
        let params = context_params(&self.load, self.on_gpu, cells);
        let mut context = (self.llama.new_context(backend()?, params))
            .map_err(|_| anyhow!("llama.cpp cannot set up a cache of {cells} tokens"))?;
        if let Some(lora) = &self.lora {
            context.lora_adapter_set(&mut lora.borrow_mut(), 1.0)?;
        }
        Ok(context)
    }
}

/// The free memory that GPUs add to the machine's own, where this build can use one.
fn gpu_memory() -> Option<u64> {
    let devices = llama_cpp_2::list_llama_ggml_backend_devices();
    let added = devices.iter().filter_map(|device| match device.device_type {
        Device::Gpu if !cfg!(target_os = "macos") => Some(device.memory_free as u64),
        Device::Gpu | Device::IntegratedGpu => Some(0),
        _ => None,
    });
    added.reduce(|a, b| a + b)
}

fn model_params(load: &Load, on_gpu: bool) -> Result<Pin<Box<LlamaModelParams>>> {
    let params = LlamaModelParams::default();
    if !on_gpu {
        // Repacked weights are a copy, so a mapped file would be in memory twice.
        return Ok(Box::pin(params.with_devices(&[])?.with_n_gpu_layers(0).with_use_mmap(false)));
    }
    if let Some(layers) = load.gpu_layers {
        return Ok(Box::pin(params.with_n_gpu_layers(layers)));
    }
    let mut params = Box::pin(params);
    let file = CString::new(load.file.as_os_str().as_encoded_bytes())?;
    let mut context = context_params(load, true, GPU_CELLS);
    let mut margins = vec![GPU_MARGIN; llama_cpp_2::max_devices()];
    // Level 3 is llama.cpp's "warn".
    match params.as_mut().fit_params(&file, &mut context, &mut margins, GPU_CELLS as u32, 3) {
        Ok(_) => Ok(params),
        Err(_) => Ok(Box::pin(LlamaModelParams::default().with_n_gpu_layers(0))),
    }
}

/// One cache for all sequences, in which a shared prefix is stored once. On a CPU, plain
/// attention multiplies a whole batch with that prefix at once, and flash attention does not.
fn context_params(load: &Load, on_gpu: bool, cells: usize) -> LlamaContextParams {
    let (batch, flash) = match on_gpu {
        true => (GPU_BATCH, FLASH_ATTENTION_AUTO),
        false => (CPU_BATCH, FLASH_ATTENTION_OFF),
    };
    LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(cells.max(batch) as u32))
        .with_n_batch(batch as u32)
        .with_n_ubatch(batch as u32)
        .with_n_seq_max(load.footprint.width() as u32 + 1)
        .with_kv_unified(true)
        .with_swa_full(true)
        .with_flash_attention_policy(flash)
        .with_n_threads(load.threads as i32)
        .with_n_threads_batch(load.threads as i32)
        .with_no_perf(true)
}
