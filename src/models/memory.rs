//! What fits this machine.

use serde::Serialize;
use strum::Display;
use sysinfo::System;

/// Main memory in bytes, within a container's limit where there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub total: u64,
    pub free: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    #[strum(to_string = "fits")]
    Fits,
    /// It fits once other programs give memory back.
    #[strum(to_string = "tight")]
    Tight,
    #[strum(to_string = "too large")]
    TooLarge,
}

impl Memory {
    pub fn now() -> Self {
        // A system that does not tell is given the benefit of the doubt.
        let Ok(mut system) = System::new() else { return Self { total: u64::MAX, free: u64::MAX } };
        system.refresh_memory();
        let (total, free) = (system.total_memory(), system.available_memory());
        match system.cgroup_limits().filter(|group| group.total_memory < total) {
            // The group's own "free" counts the page cache as used.
            Some(group) => Self {
                total: group.total_memory,
                free: free.min(group.total_memory.saturating_sub(group.rss)),
            },
            None => Self { total, free },
        }
    }

    /// For a model that may not be here yet, so the context is an allowance: a quarter more.
    pub fn fit(self, file_bytes: u64) -> Fit {
        match file_bytes + file_bytes / 4 {
            needed if needed <= self.free => Fit::Fits,
            needed if needed <= self.total => Fit::Tight,
            _ => Fit::TooLarge,
        }
    }
}
