//! Parts that screens share. Each remembers where it was last drawn, for paging and the mouse.

pub mod claim;
mod code;
mod field;
mod list;
mod listing;
mod live;
mod pace;
pub mod progress;
mod replay;
mod scroll;
mod stream;
pub mod text;

pub use code::{Code, Decor};
pub use field::Field;
pub use list::List;
pub use listing::Listing;
pub use live::Live;
pub use pace::Pace;
pub use replay::{Replay, Replayed};
pub use scroll::Scroll;
pub use stream::Stream;
