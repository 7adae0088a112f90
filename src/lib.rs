//! solscope checks what language models say about smart contracts.
//!
//! Modules stand in rows, and each imports only from the rows below its own.
//! `docs/architecture.md` draws them.

pub mod cli;
pub mod corpus;
pub mod domain;
pub mod engine;
pub mod evidence;
pub mod exchange;
pub mod host;
pub mod metrics;
pub mod models;
pub mod protocol;
pub mod session;
pub mod tui;
pub mod tuning;
pub mod workbench;
