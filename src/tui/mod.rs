//! The workbench on a terminal.
//!
//! A key becomes an action through the key table, a [`Screen`] updates its state and asks for
//! [`Effects`], and drawing only reads. The `Workbench` lives on a thread of its own.

mod app;
pub mod canvas;
mod chrome;
mod desk;
mod effects;
mod input;
pub mod keys;
mod lane;
mod listen;
mod orders;
pub mod popups;
mod screen;
mod screens;
mod tab;
pub mod terminal;
mod theme;
pub mod widgets;

use std::{
    io::{self, IsTerminal},
    sync::mpsc,
};

use anyhow::{Context, Result, ensure};

pub use canvas::Canvas;
pub use effects::{Effects, Poster};
pub use input::Input;
pub use keys::Keys;
pub use screen::{Event, Gesture, Link, Motion, Mouse, Screen, Shared};
pub use theme::Theme;

use crate::{host::settings::Settings, workbench::Options};

/// What the workbench opens on. Whatever is `None` comes from the settings.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub options: Options,
    pub model: Option<String>,
    pub protocol: Option<String>,
    pub theme: Option<String>,
    /// Each stored answer replays when its contract comes into view.
    pub demo: bool,
}

/// Refuses where there is no terminal to draw on. For callers that have slow work to do first.
pub fn require_terminal() -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "the workbench needs a terminal; in a script, use `solscope scan`, `run`, `score` or `export`"
    );
    Ok(())
}

/// Runs until the user quits. When it returns, all work is saved and the terminal is restored.
pub fn run(launch: Launch) -> Result<()> {
    require_terminal()?;
    let settings = Settings::load()?;
    let theme = Theme::load(launch.theme.or(settings.theme.clone()).as_deref())?;
    let keys = shipped_keys()?.with_users()?;
    let model = launch.model.or(settings.model.clone());
    let shared =
        Shared { settings: settings.into(), model, protocol: launch.protocol, ..Shared::default() };
    let mut next = Some((launch.options, launch.demo));

    let (signals, inbox) = mpsc::channel();
    listen::watch_signals(signals.clone()).context("cannot watch for signals")?;
    let mut terminal = terminal::Terminal::take()?;
    listen::read_terminal(signals.clone());
    while let Some((options, demo)) = next {
        let shared = Shared { demo, ..shared.clone() };
        // Dropped before the terminal, so that writes are saved before the prompt is back.
        let mut app = app::App::new(options, shared, &theme, &keys, signals.clone())?;
        next = app.run(&mut terminal, &inbox)?.map(|launch| (launch.options, launch.demo));
    }
    Ok(())
}

/// Fails where the user's theme or keys would keep the workbench from starting.
pub fn check_look(settings: &Settings) -> Result<()> {
    Theme::load(settings.theme.as_deref())?;
    shipped_keys()?.with_users().map(drop)
}

/// The key table as it is built in.
pub fn shipped_keys() -> Result<Keys> {
    let tabs = screens::all();
    let keys = Keys::shipped(tabs.iter().map(|tab| (tab.title(), tab.keys())))?;
    for tab in &tabs {
        for action in keys.section(tab.title()).into_iter().flat_map(|section| section.keys()) {
            ensure!(
                tab.knows(action),
                "{} has a key for `{action}`, and no such action",
                tab.title()
            );
        }
    }
    Ok(keys)
}
