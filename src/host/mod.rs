//! The machine that solscope runs on: its folders, files, network, and the user's settings.

pub mod files;
pub mod folders;
pub mod http;
pub mod log;
pub mod presets;
pub mod settings;
