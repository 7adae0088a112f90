//! Popups that any screen can open with `Effects::popup`. Each answers with the screen's message.

mod confirm;
mod form;
mod page;
mod picker;

pub use confirm::Confirm;
pub use form::Form;
pub use page::Page;
pub use picker::{Choice, Picker};
use ratatui::layout::Rect;

use super::{Canvas, Input};

pub trait Popup<M> {
    fn input(&mut self, input: &Input) -> Reply<M>;

    /// `area` is the whole screen's.
    fn draw(&self, canvas: &mut Canvas, area: Rect);
}

pub enum Reply<M> {
    Stay,
    /// Tells the screen, and stays open.
    Send(M),
    Close,
    /// Tells the screen, and closes.
    Done(M),
}
