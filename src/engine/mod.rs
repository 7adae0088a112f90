//! Models that can be asked, behind one trait.

mod guard;
pub mod remote;
mod replay;
mod request;
mod thinking;

pub use guard::LoopGuard;
pub use replay::replay;
pub use request::*;
pub use thinking::Thinking;
