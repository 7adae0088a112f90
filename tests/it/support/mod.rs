//! What the tests share.
#![allow(dead_code)]

mod home;
pub mod models;
pub mod predictions;
pub mod server;
pub mod terminal;

#[allow(unused_imports)]
pub use home::*;
