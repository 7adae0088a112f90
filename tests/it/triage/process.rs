use std::io::{Read, Write};

use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use solscope::domain::Ruling::Confirmed;

use super::*;
use crate::support::{
    server::{Gate, Reply, Server},
    terminal::emulator,
};

fn is_restored(screen: &vt100::Screen) -> bool {
    let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
    !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || mouse)
}

#[test]
fn a_signal_saves_the_work_and_restores_the_terminal() {
    for signal in [libc::SIGTERM, libc::SIGHUP, libc::SIGINT] {
        let home = dataset();
        let mut terminal = open(&home, "");
        assert!(!is_restored(&terminal.screen()));
        terminal.press("yy").wait_for("Notes.sol").signal(signal).ended();
        assert!(is_restored(&terminal.screen()));
        assert_eq!(saved_rulings(&home), [Some(Confirmed), Some(Confirmed), None]);
    }
}

/// The test runs itself again in a terminal, and that copy panics.
#[test]
fn a_panic_restores_the_terminal_before_it_prints() {
    const IS_COPY: &str = "SOLSCOPE_TEST_PANICS";
    if std::env::var_os(IS_COPY).is_some() {
        let mut terminal = solscope::tui::terminal::Terminal::take().unwrap();
        assert!(std::thread::spawn(|| panic!("behind the screen")).join().is_err());
        terminal.draw(|_| panic!("amid a frame")).unwrap();
    }
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "a_panic_restores_the_terminal"]);
    command.env(IS_COPY, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut terminal = Terminal::spawn(command, 200, 50);
    assert!(!terminal.ended().success());
    assert!(is_restored(&terminal.screen()) && !terminal.raw().contains("behind the screen"));
    // At the start of a line only once raw mode is off.
    assert!(terminal.text().contains("\namid a frame\n"), "{}", terminal.text());
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_it_is_continued() {
    let home = project();
    let mut terminal = open(&home, "");
    let before = terminal.text();
    terminal.press("\x1a").wait_screen("the shell's screen", is_restored);
    let (pid, mut status) = (terminal.pid() as i32, 0);
    // SAFETY: `status` outlives the call.
    assert_eq!(unsafe { libc::waitpid(pid, &mut status, libc::WUNTRACED) }, pid);
    assert!(libc::WIFSTOPPED(status));
    terminal.signal(libc::SIGCONT).wait_until("the same screen", |screen| screen == before);
    terminal.press("y").wait_for("1/1 judged").quit();
}

/// Only a process whose own terminal it is gets SIGHUP; any other has to notice.
#[test]
fn a_terminal_that_closes_mid_stream_ends_the_process() {
    for is_its_own in [true, false] {
        let (home, gate) = (dataset(), Gate::default());
        let reply = Reply::text("streaming on and on").held(&gate);
        let server = Server::start(move |_| reply.clone());
        let mut command =
            Terminal::command(&home, &format!("{OPEN} --model {}", server.model("m")));
        command.set_controlling_tty(is_its_own);
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut child = pty.slave.spawn_command(command).unwrap();
        let (mut output, mut keys) =
            (pty.master.try_clone_reader().unwrap(), pty.master.take_writer().unwrap());
        drop(pty);
        let mut parser = emulator(80, 24);
        let mut wait_for = |text: &str| {
            while !parser.screen().contents().contains(text) {
                let mut bytes = [0; 4096];
                let count = output.read(&mut bytes).unwrap();
                assert!(count > 0, "it ended early:\n{}", parser.screen().contents());
                parser.process(&bytes[..count]);
            }
        };
        wait_for("supported");
        keys.write_all(b"yr").unwrap();
        wait_for("streaming");
        drop((output, keys));
        child.wait().unwrap();
        gate.open();
        assert_eq!(saved_rulings(&home)[0], Some(Confirmed));
    }
}

#[test]
fn no_key_waits_behind_a_resize_or_a_long_burst() {
    let home = dataset();
    let mut terminal = open(&home, "");
    terminal.signal(libc::SIGSTOP).resize(100, 30).press("y").signal(libc::SIGCONT);
    terminal.wait_for("1/3 judged").wait_until("the new size", |screen| {
        screen.lines().any(|line| line.ends_with('╯') && line.chars().count() == 100)
    });
    terminal.press(&format!("{}y", "w".repeat(3000))).wait_for("2/3 judged");
}
