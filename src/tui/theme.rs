//! Styles by meaning. A user's theme holds only what differs from the one it is based on.

use std::env;

use anyhow::{Result, anyhow, bail};
use indexmap::IndexMap;
use ratatui::style::{Color, Modifier, Style};
use toml::Spanned;

use crate::{
    domain::{Grade, Ruling, Severity, text::line_at},
    host::presets::{Preset, Presets},
};

macro_rules! theme {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Colour is never the only signal: whatever has a style also has a word or a mark.
        #[derive(Clone, Debug, Default)]
        pub struct Theme {
            $($(#[$doc])* pub $name: Style,)*
        }

        impl Theme {
            const NAMES: &[&str] = &[$(stringify!($name)),*];

            fn style(&mut self, name: &str) -> Option<&mut Style> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

theme! {
    /// Under everything.
    text,
    dim,
    strong,
    /// Keys, and what has the focus.
    accent,
    good,
    bad,
    warning,
    border,
    /// Under the header and the bottom line.
    bar,
    /// The tab in view, and the title of the pane that has the focus.
    active,
    /// The row under the cursor, where the focus is.
    selection,
    /// The same, where it is not.
    resting,
    /// The lines or the passage that a claim is about.
    lit,
    /// What a search found.
    found,
    comment,
    keyword,
    types,
    function,
    string,
    number,
    builtin,
}

impl Theme {
    /// `None` picks by what the terminal says of itself.
    pub fn load(name: Option<&str>) -> Result<Self> {
        let variable = |name| env::var(name).unwrap_or_default();
        let true_colour = matches!(&*variable("COLORTERM"), "truecolor" | "24bit") || cfg!(windows);
        let name = match name {
            Some(name) => name,
            None if !variable("NO_COLOR").is_empty() => "mono",
            None if !true_colour && !variable("TERM").contains("256") => "ansi",
            None if matches!(variable("COLORFGBG").rsplit(';').next(), Some("7" | "15")) => "light",
            None => "dark",
        };
        // A theme that was asked for by name outranks NO_COLOR, as that convention has it.
        crossterm::style::force_color_output(true);
        Self::named(name, true_colour)
    }

    pub fn named(name: &str, true_colour: bool) -> Result<Self> {
        let themes = Presets::themes();
        let known = || Vec::from_iter(themes.list("")).join(", ");
        let file = format!("{name}.toml");
        let own = themes
            .read(&file)?
            .ok_or_else(|| anyhow!("there is no theme `{name}`; choose from {}", known()))?;
        let styles: IndexMap<String, Spanned<String>> = own.parse()?;
        let base = match styles.get("base") {
            Some(base) => themes.built_in(&format!("{base}.toml")).ok_or_else(|| {
                anyhow!("{}: `{base}` is not a built-in theme", place(&own, base))
            })?,
            None => themes
                .built_in(&file)
                .or_else(|| themes.built_in("dark.toml"))
                .unwrap_or(own.clone()),
        };
        let mut theme = Self::default();
        theme.apply(&base, true_colour)?;
        theme.apply(&own, true_colour)?;
        Ok(theme)
    }

    fn apply(&mut self, file: &Preset, true_colour: bool) -> Result<()> {
        for (name, words) in file.parse::<IndexMap<String, Spanned<String>>>()? {
            let place = place(file, &words);
            match self.style(&name) {
                Some(style) => {
                    *style = parse(words.get_ref(), true_colour)
                        .map_err(|error| anyhow!("{place}: {error}"))?
                }
                None if name == "base" => {}
                None => bail!(
                    "{place}: there is no style `{name}`; choose from {}",
                    Self::NAMES.join(", ")
                ),
            }
        }
        Ok(())
    }

    pub fn grade(&self, grade: Grade) -> Style {
        match grade {
            Grade::Supported => self.bad,
            Grade::Possible => self.warning,
            Grade::Refuted => self.dim,
        }
    }

    pub fn ruling(&self, ruling: Ruling) -> Style {
        match ruling {
            Ruling::Confirmed => self.good,
            Ruling::Unsure => self.warning,
            Ruling::Rejected | Ruling::Duplicate | Ruling::OutOfScope => self.dim,
        }
    }

    pub fn severity(&self, severity: Severity) -> Style {
        match severity {
            Severity::Critical | Severity::High => self.bad,
            Severity::Medium => self.warning,
            Severity::Low | Severity::Info => self.dim,
        }
    }
}

fn place(file: &Preset, value: &Spanned<String>) -> String {
    format!("{}:{}", file.origin, line_at(&file.text, value.span().start))
}

/// Words such as `bold #7aa2f7 on black`.
fn parse(words: &str, true_colour: bool) -> Result<Style> {
    let colour = |word: &str| match word.parse() {
        Ok(Color::Rgb(r, g, b)) if !true_colour => Ok(nearest_of_256([r, g, b])),
        Ok(colour) => Ok(colour),
        Err(_) => Err(anyhow!("`{word}` is not a colour; write red, 208 or #ff8700")),
    };
    let mut style = Style::new();
    let mut words = words.split_whitespace();
    while let Some(word) = words.next() {
        style = match Modifier::from_name(&word.to_uppercase()) {
            Some(modifier) => style.add_modifier(modifier),
            None if word == "on" => style.bg(colour(words.next().unwrap_or_default())?),
            None => style.fg(colour(word)?),
        };
    }
    Ok(style)
}

/// xterm's palette after its first sixteen: a cube of six levels, then 24 greys.
fn nearest_of_256(wanted: [u8; 3]) -> Color {
    let level = |n: u8| if n == 0 { 0 } else { 55 + 40 * n };
    let rgb = |index: u8| match index - 16 {
        n @ ..216 => [level(n / 36), level(n / 6 % 6), level(n % 6)],
        n => [8 + 10 * (n - 216); 3],
    };
    let distance = |index: &u8| -> u32 {
        rgb(*index).into_iter().zip(wanted).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    Color::Indexed((16..=255).min_by_key(distance).unwrap_or(16))
}
