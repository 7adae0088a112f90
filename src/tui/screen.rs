//! What a screen is: state, `update` and `draw`.

use std::{str::FromStr, sync::Arc};

use ratatui::layout::{Position, Rect};
use strum::{EnumString, IntoStaticStr};

use super::{Canvas, Effects};
use crate::{
    domain::{Act, ClassId, ContractPath, SystemId},
    host::settings::Settings,
    models::Listing,
    workbench::{jobs::JobEvent, scoring::Selection},
};

/// One tab of the workbench. Both methods run on the drawing thread, so neither may wait:
/// all other work is asked for through [`Effects`], and comes back as a message.
pub trait Screen: Default + 'static {
    /// Its tab. In lower case, its section of the key table.
    const TITLE: &'static str;
    /// Its section of the key table, a line for each action:
    /// `confirm = { keys = ["y"], hint = "confirm", help = "Confirm the finding" }`.
    const KEYS: &'static str;

    /// Named in snake case as in [`Self::KEYS`].
    type Action: Copy + FromStr;
    /// What its effects and popups answer with.
    type Message: Send + 'static;

    fn update(&mut self, event: Event<'_, Self>, fx: &mut Effects<'_, Self::Message>);

    fn draw(&self, canvas: &mut Canvas, area: Rect);

    /// The actions that the bottom line offers, most useful first. Shared ones may be among them.
    fn hints(&self) -> Vec<&'static str>;
}

pub enum Event<'a, S: Screen> {
    /// What it shows may be out of date: it has come into view, or the session or a file changed.
    /// Only the visible screen gets this, and only once the workbench is open.
    Changed,
    Action(S::Action),
    Motion(Motion),
    Mouse(Mouse),
    Message(S::Message),
    /// An undo took these acts away, or a redo restored them. `Changed` follows.
    Reverted(&'a [Act]),
    /// Every screen hears of every job, whether it is visible or not.
    Job(&'a JobEvent),
    /// Another screen sent the user here.
    Link(&'a Link),
}

/// The keys that mean the same on every screen. A screen's own keys outrank them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Top,
    Bottom,
    NextPane,
    PreviousPane,
    Accept,
    Back,
}

impl Motion {
    /// How many rows it moves, in a view that is `page` rows high.
    pub fn rows(self, page: u16) -> Option<isize> {
        let page = page.saturating_sub(1).max(1) as isize;
        match self {
            Self::Up => Some(-1),
            Self::Down => Some(1),
            Self::PageUp => Some(-page),
            Self::PageDown => Some(page),
            Self::Top => Some(isize::MIN),
            Self::Bottom => Some(isize::MAX),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouse {
    pub at: Position,
    pub gesture: Gesture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click,
    Drag,
    /// Rows; down is positive.
    Wheel(isize),
}

/// A way from one screen to another.
#[derive(Clone, Debug)]
pub enum Link {
    /// Triage, narrowed to these contracts until the user goes back.
    Contracts {
        /// What they have in common, such as `FP · Reentrancy`.
        title: String,
        contracts: Vec<ContractPath>,
        system: Option<SystemId>,
        class: Option<ClassId>,
    },
    /// The screen with this title, as it stands.
    Screen(&'static str),
}

impl Link {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Contracts { .. } => "Triage",
            Self::Screen(title) => title,
        }
    }
}

/// What all screens share.
#[derive(Clone, Debug, Default)]
pub struct Shared {
    pub settings: Arc<Settings>,
    /// What there is to ask; `None` until that has been looked for. It is read ahead, so that a
    /// picker opens before the next key comes.
    pub models: Option<Arc<[Listing]>>,
    /// The model that runs, critiques and questions use.
    pub model: Option<String>,
    /// `None` for the default of a dataset or a project.
    pub protocol: Option<String>,
    /// The contract that the user last looked at.
    pub contract: Option<ContractPath>,
    /// The system, run, view and truth whose scores show.
    pub selection: Selection,
    /// Whether stored answers replay unasked.
    pub demo: bool,
}

impl Shared {
    pub fn models(&self) -> &[Listing] {
        self.models.as_deref().unwrap_or_default()
    }
}
