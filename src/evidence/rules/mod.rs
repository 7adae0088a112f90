//! A rule for each class. Each is written from its class's definition, which its file states.
//!
//! A rule sees no identifier, except those that the language or a standard interface defines.

mod access_control;
mod arithmetic;
mod bad_randomness;
mod denial_of_service;
mod front_running;
mod locked_ether;
mod reentrancy;
mod short_addresses;
mod time_manipulation;
mod tx_origin;
mod unchecked_low_level_calls;

use super::facts::{Event, Model};
use crate::domain::{Grade, Severity};

pub const RULES: [Rule; 11] = [
    access_control::RULE,
    arithmetic::RULE,
    bad_randomness::RULE,
    denial_of_service::RULE,
    front_running::RULE,
    locked_ether::RULE,
    reentrancy::RULE,
    short_addresses::RULE,
    time_manipulation::RULE,
    tx_origin::RULE,
    unchecked_low_level_calls::RULE,
];

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// As a taxonomy's `rule` names it.
    pub name: &'static str,
    pub find: fn(&Model) -> Vec<Hit>,
    /// The reason for a refusal where `find` has found nothing at all.
    pub absent: &'static str,
}

/// Something that a rule found. A refuted one says why code that looks like the class is not.
#[derive(Clone, Debug)]
pub struct Hit {
    pub grade: Grade,
    pub severity: Severity,
    /// Whether the grounded view leaves a claim of its class standing.
    pub stands: bool,
    pub reason: &'static str,
    /// The main line; `None` in code inherited from another file.
    pub line: Option<u32>,
    pub lines: Vec<u32>,
    /// Lines that are not evidence, but whose functions the hit concerns: those that lead to it.
    pub via: Vec<u32>,
}

impl Hit {
    fn new(grade: Grade, severity: Severity, reason: &'static str) -> Self {
        let stands = grade == Grade::Supported;
        Self { grade, severity, stands, reason, line: None, lines: Vec::new(), via: Vec::new() }
    }

    fn supported(event: &Event, severity: Severity, reason: &'static str) -> Self {
        if event.is_unlikely {
            return Self::possible(
                event,
                "the pattern is there, on a branch that seems unable to run",
            );
        }
        Self::new(Grade::Supported, severity, reason).with(event)
    }

    fn possible(event: &Event, reason: &'static str) -> Self {
        Self::new(Grade::Possible, Severity::Low, reason).with(event)
    }

    /// Possible, with the whole pattern there: what is open is intent or trust, which a reader of
    /// the code can judge and a rule cannot.
    fn plausible(event: &Event, reason: &'static str) -> Self {
        Self { stands: true, severity: Severity::Medium, ..Self::possible(event, reason) }
    }

    fn refuted(event: &Event, reason: &'static str) -> Self {
        Self::new(Grade::Refuted, Severity::Info, reason).with(event)
    }

    /// Adds an event to the evidence. The first gives the main line.
    fn with(mut self, event: &Event) -> Self {
        self.lines.extend(event.via.last());
        self.via.extend(&event.via);
        self.at(event.line)
    }

    fn with_all<'e>(self, events: impl IntoIterator<Item = &'e Event>) -> Self {
        // More than a person would walk through.
        events.into_iter().take(12).fold(self, Self::with)
    }

    fn at(mut self, line: Option<u32>) -> Self {
        self.line = self.line.or(line);
        self.lines.extend(line);
        self
    }
}
