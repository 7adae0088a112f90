//! Nothing is lost, and nothing panics, whatever happens to the process, the disk or the input.

mod disks;
mod fuzz;
mod kills;
mod mutate;

/// A number from the environment, for a longer trial than the one that always runs.
fn knob(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}
