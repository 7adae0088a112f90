//! The processor and the GPUs, as this build of llama.cpp can use them.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use llama_cpp_2::{LlamaBackendDeviceType as Device, LogOptions, llama_backend::LlamaBackend};

use crate::host::settings::Settings;

/// The backend that was compiled in. llama.cpp builds Metal on every Mac.
pub const GPU_BACKEND: Option<&str> = if cfg!(feature = "cuda") {
    Some("CUDA")
} else if cfg!(feature = "vulkan") {
    Some("Vulkan")
} else if cfg!(target_os = "macos") {
    Some("Metal")
} else {
    None
};

#[derive(Clone, Debug)]
pub struct Gpu {
    pub name: String,
    pub free_bytes: u64,
}

/// Starts llama.cpp's drivers in this process, so the workbench never calls it.
pub fn gpus() -> Result<Vec<Gpu>> {
    check_processor()?;
    llama_cpp_2::send_logs_to_tracing(LogOptions::default());
    let devices = llama_cpp_2::list_llama_ggml_backend_devices().into_iter();
    Ok(devices
        .filter(|device| matches!(device.device_type, Device::Gpu | Device::IntegratedGpu))
        .map(|device| Gpu { name: device.description, free_bytes: device.memory_free as u64 })
        .collect())
}

/// Fails where llama.cpp, as it is built, would meet an instruction that the processor lacks.
pub fn check_processor() -> Result<()> {
    let able = cfg_select! {
        target_arch = "x86_64" => {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("fma")
                && is_x86_feature_detected!("f16c")
                && is_x86_feature_detected!("bmi2")
        }
        _ => true,
    };
    ensure!(
        able,
        "this processor lacks AVX2, which local models need; use a served model (NAME@URL) instead"
    );
    Ok(())
}

/// The threads that a local model uses.
pub fn threads(settings: &Settings) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let cores = || sysinfo::System::physical_core_count().unwrap_or(allowed).min(allowed);
    settings.threads.map_or_else(cores, usize::from).max(1)
}

/// llama.cpp, started once in a process. Nothing else of it may be called before this succeeds.
pub fn backend() -> Result<&'static LlamaBackend> {
    static BACKEND: LazyLock<Option<LlamaBackend>> = LazyLock::new(|| LlamaBackend::init().ok());
    check_processor()?;
    BACKEND.as_ref().context("llama.cpp does not start")
}
