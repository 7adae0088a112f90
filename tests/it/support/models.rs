//! Real GGUF files to run.

use std::{path::PathBuf, process::Command, sync::OnceLock};

use solscope::engine::OpenOptions;

use super::{BINARY, Home, Ran, repository};

/// The families that the replication tested.
pub const ARCHITECTURES: [&str; 6] =
    ["gemma3", "qwen35moe", "deepseek2", "rwkv7", "jamba", "granitehybrid"];

/// A random-weight model with a token for each byte: one of [`ARCHITECTURES`], or `mamba2`.
/// `scripts/make_tiny_models.py` writes them.
pub fn tiny(architecture: &str) -> PathBuf {
    repository(&format!("tests/fixtures/models/tiny-{architecture}.gguf"))
}

/// SmolLM2-135M, which is downloaded into the standard cache the first time.
pub fn smollm2() -> PathBuf {
    static FILE: OnceLock<PathBuf> = OnceLock::new();
    let pull = || {
        let home = Home::new();
        let mut command = Command::new(BINARY);
        command.args(["models", "pull", "smollm2-135m"]).env("SOLSCOPE_HOME", home.path(".home"));
        let ran = Ran::of(&mut command);
        assert_eq!(ran.code, Some(0), "cannot get SmolLM2: {}", ran.err);
        ran.out.trim().into()
    };
    FILE.get_or_init(pull).clone()
}

/// For `engine::open` in a test, whose own executable cannot be a worker.
pub fn options() -> OpenOptions {
    OpenOptions { program: Some(BINARY.into()), ..OpenOptions::default() }
}
