//! The session: one SQLite file of entries that is only ever added to.
//!
//! [`Store`] is the file, and [`Ledger`] is what its entries add up to. The sum depends on the set
//! of entries and never on the order in which they arrived, so merging is a plain union.

mod file;
mod ledger;
mod names;
mod store;
mod undo;

pub use file::{FORMAT_VERSION, is_session};
pub use ledger::{Changes, Ledger, Stored};
pub use store::{Batch, Store};
