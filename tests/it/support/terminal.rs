//! The real binary in an emulated terminal.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    sync::{Arc, Condvar, Mutex},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use super::{BINARY, Home};

/// Long, for a loaded machine. Only a test that fails waits it out.
const PATIENCE: Duration = Duration::from_secs(120);

pub const ENTER: &str = "\r";
pub const TAB: &str = "\t";
/// In the form that cannot be taken for Alt with the next key.
pub const ESC: &str = "\x1b[27u";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";

struct Display {
    parser: vt100::Parser,
    /// Every byte that the program wrote.
    raw: Vec<u8>,
    closed: bool,
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    display: Arc<(Mutex<Display>, Condvar)>,
}

impl Terminal {
    /// `solscope LINE`, at 80x24.
    pub fn open(home: &Home, line: &str) -> Self {
        Self::sized(home, line, 80, 24)
    }

    pub fn sized(home: &Home, line: &str, columns: u16, rows: u16) -> Self {
        Self::spawn(Self::command(home, line), columns, rows)
    }

    /// For [`Self::spawn`], after changes to its environment.
    pub fn command(home: &Home, line: &str) -> CommandBuilder {
        let mut command = CommandBuilder::new(BINARY);
        command.args(shell_words::split(line).unwrap());
        command.cwd(home.path(""));
        home.env().into_iter().for_each(|(name, value)| command.env(name, value));
        for (name, value) in
            [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("USER", "me")]
        {
            command.env(name, value);
        }
        ["NO_COLOR", "COLORFGBG", "VISUAL"].into_iter().for_each(|name| command.env_remove(name));
        command
    }

    pub fn spawn(command: CommandBuilder, columns: u16, rows: u16) -> Self {
        let pty = native_pty_system().openpty(size(columns, rows)).unwrap();
        let child = pty.slave.spawn_command(command).unwrap();
        let parser = emulator(columns, rows);
        let display = Display { parser, raw: Vec::new(), closed: false };
        let display = Arc::new((Mutex::new(display), Condvar::new()));
        let (mut output, shown) = (pty.master.try_clone_reader().unwrap(), display.clone());
        thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            loop {
                let count = output.read(&mut bytes).unwrap_or(0);
                let mut display = shown.0.lock().unwrap();
                display.parser.process(&bytes[..count]);
                display.raw.extend(&bytes[..count]);
                display.closed = count == 0;
                shown.1.notify_all();
                if display.closed {
                    return;
                }
            }
        });
        Self { child, keyboard: pty.master.take_writer().unwrap(), master: pty.master, display }
    }

    /// Types text, in which the constants above stand for their keys.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Clicks where `text` first stands.
    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.wait_for(text).text();
        let found = |(row, line): (usize, &str)| {
            Some((line[..line.find(text)?].chars().count() + 1, row + 1))
        };
        let (x, y) = screen.lines().enumerate().find_map(found).unwrap();
        self.press(&format!("\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m"))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.display.0.lock().unwrap().parser.set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("`{text}`"), |screen| screen.contains(text))
    }

    #[track_caller]
    pub fn wait_gone(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("`{text}` to go"), |screen| !screen.contains(text))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&str) -> bool) -> &mut Self {
        self.wait_screen(what, |screen| holds(&text_of(screen)))
    }

    /// Looks only at whole frames.
    #[track_caller]
    pub fn wait_screen(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        let mut display = self.display.0.lock().unwrap();
        while !(display.is_whole() && holds(display.parser.screen())) {
            let left = deadline.saturating_duration_since(Instant::now());
            if display.closed || left.is_zero() {
                let screen = text_of(display.parser.screen());
                drop(display);
                panic!("waited in vain for {what} on:\n{screen}");
            }
            display = self.display.1.wait_timeout(display, left).unwrap().0;
        }
        drop(display);
        self
    }

    /// What is on the screen, a line for each row.
    pub fn text(&self) -> String {
        text_of(&self.screen())
    }

    pub fn screen(&self) -> vt100::Screen {
        let display = self.display.0.lock().unwrap();
        let torn = |display: &mut Display| !display.is_whole();
        self.display
            .1
            .wait_timeout_while(display, PATIENCE, torn)
            .unwrap()
            .0
            .parser
            .screen()
            .clone()
    }

    /// Every byte that the program has written.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.display.0.lock().unwrap().raw).into()
    }

    /// Does something, and waits for a frame that was begun after it.
    #[track_caller]
    pub fn and_frame(&mut self, act: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let before = self.display.0.lock().unwrap().raw.len();
        act(self);
        let display = self.display.0.lock().unwrap();
        let waiting = |display: &mut Display| {
            let begun = display.raw[before..].windows(8).any(|bytes| bytes == b"\x1b[?2026h");
            !(display.closed || begun && display.is_whole())
        };
        let (display, waited) =
            self.display.1.wait_timeout_while(display, PATIENCE, waiting).unwrap();
        let failed = display.closed || waited.timed_out();
        drop(display);
        assert!(!failed, "no frame came after:\n{}", self.text());
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: i32) -> &mut Self {
        // SAFETY: it takes no pointer, and the child has not been reaped.
        assert_eq!(unsafe { libc::kill(self.pid() as i32, signal) }, 0);
        self
    }

    /// Waits for the program to end, and for all that it wrote.
    #[track_caller]
    pub fn ended(&mut self) -> ExitStatus {
        let display = self.display.0.lock().unwrap();
        let open = |display: &mut Display| !display.closed;
        let timed_out =
            self.display.1.wait_timeout_while(display, PATIENCE, open).unwrap().1.timed_out();
        assert!(!timed_out, "it did not end:\n{}", self.text());
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn quit(&mut self) {
        assert!(self.press("\x03").ended().success(), "{}", self.text());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(libc::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

impl Display {
    /// The workbench brackets each frame as a synchronized update.
    fn is_whole(&self) -> bool {
        let mark = self.raw.windows(8).rev().find(|bytes| bytes.starts_with(b"\x1b[?2026"));
        self.closed || mark.is_none_or(|mark| mark[7] == b'l')
    }
}

pub fn emulator(columns: u16, rows: u16) -> vt100::Parser {
    vt100::Parser::new(cells(rows), cells(columns), 0)
}

pub fn text_of(screen: &vt100::Screen) -> String {
    let rows = screen.rows(0, screen.size().1.get());
    rows.map(|row| row.trim_end().to_owned() + "\n").collect()
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).unwrap()
}
