//! The use cases that both front doors share.

pub mod compare;
pub mod demo;
pub mod export;
pub mod import;
pub mod jobs;
pub mod scoring;
pub mod tune;
pub mod validation;
