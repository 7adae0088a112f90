//! What Triage's keys do, and what comes back from the work that they start.

use regex::Regex;
use strum::EnumString;

use super::{
    filter_bar::Filtering,
    hand_over::Export,
    judging::Edit,
    load::{Dossier, Setting, Survey, Sweep},
    welcome::Offer,
};
use crate::{
    domain::{ContractPath, Subject, SystemId},
    tui::{
        Effects, Launch,
        widgets::{Listing, Replayed},
    },
    workbench::{
        Filter,
        jobs::{JobId, Question},
        scoring::Matrix,
    },
};

pub type Fx<'a> = Effects<'a, Message>;

/// `keys.toml` says what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Confirm,
    Reject,
    Unsure,
    Duplicate,
    OutOfScope,
    Unjudge,
    JudgeAll,
    Note,
    Score,
    Amend,
    Select,
    Add,
    Label,
    Review,
    NextOpen,
    NextContract,
    PreviousContract,
    Walk,
    Filter,
    Find,
    FindNext,
    Jump,
    Zoom,
    Run,
    RunAll,
    Critique,
    CritiqueAll,
    Ask,
    Cancel,
    Model,
    Protocol,
    Replay,
    Sent,
    Thinking,
    System,
    NextRun,
    View,
    Truth,
    Edit,
    Copy,
    Export,
    Overview,
}

pub enum Message {
    Setting(Setting),
    Dossier(Box<Dossier>),
    /// With where to go on, unless these were the last.
    Swept(Vec<Survey>, Option<Sweep>),
    Examined,
    Matrix(Matrix),
    Highlighted(Listing),
    Replayed(Replayed),

    Protocols(Vec<(String, String)>),
    Model(String),
    Protocol(String),
    /// The user has agreed to an action on everything that is listed.
    Agreed(Action),
    Question(Question),
    Started(Vec<JobId>),
    /// What a model would be sent.
    Preview(String),

    /// From a popup: a change to save.
    Edit(Edit),
    /// The contract that a change touched, as it is now, and a finding that it added.
    Saved(Option<Survey>, Option<Subject>),

    Filtering(Filtering),
    Find(Regex),
    /// A contract, and a line of it.
    GoTo(ContractPath, Option<u32>),
    /// `None` for the rules alone.
    System(Option<SystemId>),

    /// Which findings to report on.
    Report(Filter),
    Export(Export),
    /// The report's file is there already.
    Exists(Export),
    Elsewhere(Offer),
    Reopen(Box<Launch>),
    Copy(String),
    Say(String),
    Warn(String),
}
