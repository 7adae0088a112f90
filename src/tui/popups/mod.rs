//! Popups that any screen can open with `Effects::popup`. Each answers with the screen's message.

mod confirm;
mod form;
mod models;
mod page;
mod picker;

pub use confirm::Confirm;
pub use form::Form;
pub(super) use models::models;
pub use page::Page;
pub use picker::{Choice, Picker};
use ratatui::layout::Rect;

use super::{Canvas, Input};

pub trait Popup<M> {
    fn input(&mut self, input: &Input) -> Reply<M>;

    /// Does a slice of work that would not fit in a frame. Whether some is left.
    fn catch_up(&mut self) -> bool {
        false
    }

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

/// Gives input to the open popup, if there is one, and closes it when it says so.
pub(super) fn feed<M>(open: &mut Option<Box<dyn Popup<M>>>, input: &Input) -> Option<M> {
    let reply = open.as_mut()?.input(input);
    if matches!(reply, Reply::Close | Reply::Done(_)) {
        *open = None;
    }
    match reply {
        Reply::Send(message) | Reply::Done(message) => Some(message),
        Reply::Stay | Reply::Close => None,
    }
}
