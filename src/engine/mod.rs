//! Models that can be asked, behind one trait.

mod devices;
mod footprint;
mod guard;
mod local;
mod open;
pub mod remote;
mod replay;
mod request;
mod thinking;
mod wire;
pub mod worker;

pub use devices::{GPU_BACKEND, Gpu, backend, check_processor, gpus, threads};
pub use footprint::Footprint;
pub use guard::LoopGuard;
pub use open::{OpenOptions, Trial, estimate, free_memory, open};
pub use replay::replay;
pub use request::*;
pub use thinking::Thinking;
