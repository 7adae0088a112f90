//! One key with its modifiers, as files spell it and as the screen shows it.

use std::{fmt, str::FromStr};

use anyhow::anyhow;
use crokey::{KeyCombination, KeyCombinationFormat};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Key(KeyCode, KeyModifiers);

impl From<KeyEvent> for Key {
    /// Terminals disagree on whether `?` or `G` comes with shift, so the character alone counts.
    fn from(KeyEvent { code, mut modifiers, .. }: KeyEvent) -> Self {
        if matches!(code, KeyCode::Char(_) | KeyCode::BackTab) {
            modifiers.remove(KeyModifiers::SHIFT);
        }
        Self(code, modifiers)
    }
}

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        // crokey would read `G` as `g`.
        if let Ok(character) = text.parse() {
            return Ok(Self(KeyCode::Char(character), KeyModifiers::NONE));
        }
        if text.eq_ignore_ascii_case("shift-tab") {
            return Ok(Self(KeyCode::BackTab, KeyModifiers::NONE));
        }
        let keys = crokey::parse(text).ok().filter(|keys| keys.is_ansi_compatible());
        let keys = keys.ok_or_else(|| {
            anyhow!("`{text}` is not a key; write y, Y, ctrl-y, alt-y, enter, space or f5")
        })?;
        Ok(KeyEvent::new(*keys.codes.first(), keys.modifiers).into())
    }
}

impl TryFrom<String> for Key {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

impl Key {
    /// As hints show it.
    pub fn symbol(&self) -> String {
        match *self {
            Self(KeyCode::Left, KeyModifiers::NONE) => "←".into(),
            Self(KeyCode::Right, KeyModifiers::NONE) => "→".into(),
            Self(KeyCode::Up, KeyModifiers::NONE) => "↑".into(),
            Self(KeyCode::Down, KeyModifiers::NONE) => "↓".into(),
            key => key.to_string(),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(KeyCode::Char(c), KeyModifiers::NONE) if c != ' ' => write!(f, "{c}"),
            Self(KeyCode::BackTab, _) => f.write_str("shift-tab"),
            Self(code, modifiers) => {
                let name =
                    KeyCombinationFormat::default().to_string(KeyCombination::new(code, modifiers));
                f.write_str(&name.to_lowercase())
            }
        }
    }
}
