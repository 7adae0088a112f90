//! What the tests share.

mod home;
pub mod models;
pub mod predictions;
pub mod server;
pub mod terminal;

pub use home::*;
