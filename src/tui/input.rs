//! Keys, the mouse and signals, each read on a thread that sleeps until there is one.

use std::{
    io,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use crossterm::event::{
    self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind,
};
use ratatui::layout::Position;

use super::{Gesture, Keys, Motion, Mouse, app::Signal};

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

/// Reads the terminal in batches. It reads no more until a batch's receipt is dropped,
/// which leaves the terminal to an editor that a key has started.
pub(super) fn read_terminal(signals: Sender<Signal>) {
    thread::spawn(move || {
        while let Ok(events) = batch() {
            let (receipt, handled) = mpsc::channel();
            if signals.send(Signal::Terminal(events, receipt)).is_err() {
                return;
            }
            let _ = handled.recv();
        }
        let _ = signals.send(Signal::End);
    });
}

fn batch() -> io::Result<Vec<Event>> {
    let mut events = vec![event::read()?];
    while events.len() < 256 && event::poll(Duration::ZERO)? {
        events.push(event::read()?);
    }
    Ok(events)
}

#[cfg(unix)]
pub(super) fn watch_signals(signals: Sender<Signal>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    let mut caught =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    let on_hangup = signals.clone();
    thread::spawn(move || {
        for number in caught.forever() {
            match (number, super::terminal::is_lent()) {
                // Keys that were meant for the editor reach the whole process group.
                (SIGINT | SIGQUIT, true) => {}
                (SIGTSTP, true) => drop(signal_hook::low_level::emulate_default_handler(SIGTSTP)),
                (SIGTSTP, false) => drop(signals.send(Signal::Suspend)),
                _ => drop(signals.send(Signal::End)),
            }
        }
    });
    // crossterm reads a closed terminal forever, and SIGHUP comes only to its session.
    thread::spawn(move || {
        let mut terminal = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
        // SAFETY: the pointer is to one `pollfd`, which outlives the call.
        while unsafe { libc::poll(&mut terminal, 1, -1) } < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        if terminal.revents & libc::POLLHUP != 0 {
            let _ = on_hangup.send(Signal::End);
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn watch_signals(_: Sender<Signal>) -> io::Result<()> {
    Ok(())
}
