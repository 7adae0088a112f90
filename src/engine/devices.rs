//! The GPUs that this build can use.

use anyhow::Result;
use llama_cpp_2::{LlamaBackendDeviceType as Device, LogOptions};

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
    super::check_processor()?;
    llama_cpp_2::send_logs_to_tracing(LogOptions::default());
    let devices = llama_cpp_2::list_llama_ggml_backend_devices().into_iter();
    Ok(devices
        .filter(|device| matches!(device.device_type, Device::Gpu | Device::IntegratedGpu))
        .map(|device| Gpu { name: device.description, free_bytes: device.memory_free as u64 })
        .collect())
}
