//! Models that can be asked, behind one trait.

pub mod remote;
mod request;

pub use request::*;
