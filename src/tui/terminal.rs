//! Takes the terminal, and gives it back however the program ends.

use std::{
    io::{self, BufWriter, Stdout},
    mem::ManuallyDrop,
    panic,
    path::Path,
    process::Command,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use anyhow::{Context, Result, ensure};
use crossterm::{
    clipboard::CopyToClipboard,
    cursor,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture},
    execute, queue,
    terminal::{
        self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate,
        EnterAlternateScreen, LeaveAlternateScreen,
    },
};
use ratatui::{Frame, backend::CrosstermBackend};

type Surface = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

static LENT: AtomicBool = AtomicBool::new(false);

/// Whether another program has the terminal for now.
#[cfg(unix)]
pub fn is_lent() -> bool {
    LENT.load(Ordering::SeqCst)
}

pub struct Terminal {
    /// ratatui's own `Drop` panics on a terminal that has closed.
    surface: ManuallyDrop<Surface>,
}

impl Terminal {
    pub fn take() -> Result<Self> {
        restore_before_a_panic_prints();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let surface = Surface::new(backend).context("cannot use the terminal")?;
        let terminal = Self { surface: ManuallyDrop::new(surface) };
        enter().context("cannot use the terminal")?;
        Ok(terminal)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.surface.backend_mut(), BeginSynchronizedUpdate)?;
        self.surface.draw(draw)?;
        execute!(self.surface.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame a whole one. A terminal that has shrunk and grown again has lost cells.
    pub fn repaint(&mut self) -> io::Result<()> {
        // The next frame is then compared with a blank one.
        self.surface.swap_buffers();
        queue!(self.surface.backend_mut(), BeginSynchronizedUpdate, Clear(ClearType::All))
    }

    pub fn copy(&mut self, text: &str) -> Result<()> {
        Ok(execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?)
    }

    /// Stops the process, as Ctrl-Z does in a shell, until it is continued.
    pub fn suspend(&mut self) -> Result<()> {
        self.lend(|| {
            #[cfg(unix)]
            signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)?;
            Ok(())
        })
    }

    pub fn edit(&mut self, file: &Path, line: u32) -> Result<()> {
        ensure!(file.exists(), "{} is not on this machine", file.display());
        let mut editor = editor(file, line)?;
        let name = editor.get_program().display().to_string();
        let status = self
            .lend(|| editor.status().with_context(|| format!("cannot start {name}; set EDITOR")))?;
        ensure!(status.success(), "{name} ended with {status}");
        Ok(())
    }

    fn lend<T>(&mut self, borrower: impl FnOnce() -> Result<T>) -> Result<T> {
        leave();
        LENT.store(true, Ordering::SeqCst);
        let result = borrower();
        LENT.store(false, Ordering::SeqCst);
        enter()?;
        self.repaint()?;
        result
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // The panic hook has done it, and leaving twice would move the cursor over the message.
        if !thread::panicking() {
            leave();
        }
    }
}

fn enter() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableMouseCapture,
        EnableBracketedPaste
    )
}

/// Errors are dropped: the terminal may be gone.
fn leave() {
    let _ = execute!(
        io::stdout(),
        DisableBracketedPaste,
        DisableMouseCapture,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

/// A panic on another thread is logged, and costs only the work that it was doing.
fn restore_before_a_panic_prints() {
    let print = panic::take_hook();
    let drawing = thread::current().id();
    panic::set_hook(Box::new(move |info| {
        tracing::error!("{info}");
        if thread::current().id() == drawing {
            leave();
            print(info);
        }
    }));
}

fn editor(file: &Path, line: u32) -> Result<Command> {
    let named = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = named("VISUAL").or_else(|| named("EDITOR")).unwrap_or(fallback.into());
    let words = shell_words::split(&editor).context("cannot read EDITOR")?;
    let (program, arguments) = words.split_first().context("EDITOR is empty")?;
    // Absolute, so that no file's name reads as an option.
    let file = std::path::absolute(file)?;
    let at_line = format!("{}:{line}", file.display());
    let mut command = Command::new(program);
    command.args(arguments);
    match Path::new(program).file_stem().and_then(|stem| stem.to_str()) {
        Some("code" | "codium" | "cursor") => command.arg("--goto").arg(at_line),
        Some("subl" | "zed") => command.arg(at_line),
        Some("notepad") => command.arg(file),
        _ => command.arg(format!("+{line}")).arg(file),
    };
    Ok(command)
}
