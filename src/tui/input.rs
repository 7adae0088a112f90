//! A key, a gesture of the mouse or a paste.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::layout::Position;

use super::{Gesture, Keys, Motion, Mouse};

/// What a popup is given.
#[derive(Clone, Debug)]
pub enum Input {
    /// With what the shared keys make of it.
    Key(KeyEvent, Option<Motion>),
    Mouse(Mouse),
    Paste(String),
}

impl Input {
    pub(super) fn of(event: Event, keys: &Keys) -> Option<Self> {
        match event {
            // Windows reports the release as well.
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                Some(Self::Key(key, keys.motion(key)))
            }
            Event::Paste(text) => Some(Self::Paste(text)),
            Event::Mouse(mouse) => {
                let gesture = match mouse.kind {
                    MouseEventKind::Down(MouseButton::Left) => Gesture::Click,
                    MouseEventKind::Drag(MouseButton::Left) => Gesture::Drag,
                    MouseEventKind::ScrollUp => Gesture::Wheel(-3),
                    MouseEventKind::ScrollDown => Gesture::Wheel(3),
                    _ => return None,
                };
                Some(Self::Mouse(Mouse { at: Position::new(mouse.column, mouse.row), gesture }))
            }
            _ => None,
        }
    }

    pub fn motion(&self) -> Option<Motion> {
        match self {
            Self::Key(_, motion) => *motion,
            _ => None,
        }
    }

    /// The character that this key would type.
    pub fn character(&self) -> Option<char> {
        match self {
            Self::Key(KeyEvent { code: KeyCode::Char(c), modifiers, .. }, _)
                if modifiers.difference(KeyModifiers::SHIFT).is_empty() =>
            {
                Some(*c)
            }
            _ => None,
        }
    }

    /// [`Self::motion`], where letters are text.
    pub fn motion_while_typing(&self) -> Option<Motion> {
        self.motion().filter(|_| self.character().is_none())
    }
}
