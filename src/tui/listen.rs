//! The terminal and the process's signals, each read on a thread that sleeps until there is one.

use std::{
    io,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use crossterm::event::{self, Event};

use super::app::Signal;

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
    // With no time at all, crossterm does not look.
    while events.len() < 256 && event::poll(Duration::from_micros(50))? {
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
