//! Ways to ask a model, and to read its answer.
//!
//! A [`Protocol`] is a list of steps from a file. It knows no session and no queue: it is given
//! engines and what they may see, and returns an attempt.

mod asides;
mod ask;
mod detect_llama;
mod file;
mod load;
mod material;
mod placing;
mod preview;
pub mod read;
mod steps;
mod templates;
mod variables;

pub use asides::{Aside, Asides};
pub use ask::{Heard, Listener};
pub use detect_llama::{DetectLlama, Example, Lesson};
pub use file::Part;
pub use load::{Choices, Protocol};
pub use material::Material;
pub use steps::{Cast, Task};
