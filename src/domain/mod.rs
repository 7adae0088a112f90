//! The product's words as types. Nothing here does I/O.

mod attempt;
mod contract;
mod entry;
mod error;
mod evidence;
mod finding;
mod ids;
mod judgement;
mod label;
pub mod lexer;
mod step;
mod system;
mod taxonomy;
pub mod text;
mod validation;

pub use attempt::*;
pub use contract::*;
pub use entry::*;
pub use error::*;
pub use evidence::*;
pub use finding::*;
pub use ids::*;
pub use judgement::*;
pub use label::*;
pub use step::*;
pub use system::*;
pub use taxonomy::*;
pub use validation::*;
