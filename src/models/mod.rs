//! Models by name: where they are, what their files say, and how they get here.
//!
//! Nothing here runs a model, and only [`plan`] and [`pull`] use the network.

pub mod catalogue;
pub mod convert;
pub mod gguf;
mod hashes;
pub mod hub;
mod listing;
mod local;
mod memory;
mod neighbours;
mod pull;
mod spec;
mod trainable;
mod tuned;

pub use gguf::{Header, Tensor, Value};
pub use hashes::sha256;
pub use listing::{Listing, Origin, list};
pub use local::{LocalModel, find, require};
pub use memory::{Fit, Memory};
pub use pull::{Plan, Progress, Report, Stage, plan, pull};
pub use spec::{Source, Spec};
pub use trainable::Trainable;
pub use tuned::Tuned;

/// `2.5 GB`, in the units that hubs use.
pub fn size_text(bytes: u64) -> String {
    let places = usize::from(bytes >= 1_000_000_000);
    humansize::format_size(bytes, humansize::DECIMAL.decimal_places(places))
}

/// `135M`, `4.0B`.
pub fn parameters_text(parameters: u64) -> String {
    match parameters as f64 {
        n if n >= 1e9 => format!("{:.1}B", n / 1e9),
        n if n >= 1e6 => format!("{:.0}M", n / 1e6),
        n => format!("{:.0}K", n / 1e3),
    }
}
