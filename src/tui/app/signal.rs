//! All that other threads tell the drawing thread.

use std::sync::mpsc::Sender;

use anyhow::Result;
use crossterm::event::Event as TerminalEvent;

use crate::{
    domain::Act,
    models::Listing,
    tui::{
        effects::{Notice, Parcel},
        orders::Planned,
    },
    workbench::{Change, jobs::JobEvent},
};

pub(in crate::tui) enum Signal {
    /// With the receipt for which the reader waits.
    Terminal(Vec<TerminalEvent>, Sender<()>),
    /// With the session's name.
    Opened(Result<String>),
    Answer(&'static str, Result<Parcel>),
    /// From work that reports as it goes.
    Posted(&'static str, Parcel),
    Models(Result<Vec<Listing>>),
    /// A change has ended, saved or not.
    Written(bool),
    Reverted(Vec<Act>),
    Noticed(Change),
    Changed,
    Notice(Notice),
    Job(JobEvent),
    /// Jobs that need a download, to which the user must agree.
    Offer(Planned),
    Submit(Planned),
    /// The hosts that the chosen model sends code to.
    Located(Vec<String>),
    Suspend,
    End,
}
