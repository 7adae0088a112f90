use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    Amendment, AttemptSummary, ClassId, ContentHash, ContractPath, Critique, EntryId, Finding,
    FollowUp, Judgement, Labels, Rater, Sample, Subject, System, Validation,
};

/// Who made an entry, and when. Stamps order alike in every session that holds them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    /// A logical clock: above that of every entry that the rater's session held.
    /// What was done with one key shares a tick, and is undone together.
    pub clock: u64,
    pub id: EntryId,
    pub rater: Rater,
}

/// What one entry of a session says. Its JSON is part of the session format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Source(Source),
    System(System),
    Attempt(AttemptSummary),
    Critique(Subject, Critique),
    FollowUp(FollowUp),
    Sample(Sample),
    Training(Training),
    Judgement(Subject, Judgement),
    Amendment(Subject, Amendment),
    /// A finding that a person added by hand.
    Addition(Subject, Finding),
    /// A finding as a person saw it when they first worked on it, and who had raised it.
    /// Their work then outlives a fix, after which no rule or model raises it again.
    Sighting(Subject, Vec<String>, Finding),
    /// A label set directly; `None` clears it.
    Label {
        contract: ContractPath,
        class: ClassId,
        present: Option<bool>,
    },
    Review {
        contract: ContractPath,
        content: ContentHash,
        reviewed: bool,
    },
    Validation(Validation),
    /// Takes an entry back. To redo is to take an undo back.
    Undo(EntryId),
}

impl Act {
    /// Whether a person did it, as opposed to a model or an import having recorded it.
    pub fn is_personal(&self) -> bool {
        matches!(
            self,
            Self::Judgement(..)
                | Self::Amendment(..)
                | Self::Addition(..)
                | Self::Label { .. }
                | Self::Review { .. }
                | Self::Validation(_)
        )
    }

    /// The bug that it is about.
    pub fn subject(&self) -> Option<&Subject> {
        match self {
            Self::Critique(subject, _)
            | Self::Judgement(subject, _)
            | Self::Amendment(subject, _)
            | Self::Addition(subject, _)
            | Self::Sighting(subject, ..) => Some(subject),
            _ => None,
        }
    }

    /// The contract whose findings or labels it bears on, and the code that it saw.
    pub fn contract(&self) -> Option<(&ContractPath, Option<&ContentHash>)> {
        match self {
            Self::Attempt(attempt) => Some((&attempt.key.contract, Some(&attempt.content))),
            Self::FollowUp(FollowUp { contract, content, .. })
            | Self::Review { contract, content, .. } => Some((contract, Some(content))),
            Self::Label { contract, .. } => Some((contract, None)),
            _ => self.subject().map(|subject| (&subject.contract, Some(&subject.content))),
        }
    }
}

/// What a session is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The file or folder that was opened.
    pub root: PathBuf,
    pub taxonomy: String,
    /// `None` for a project.
    pub labels: Option<Labels>,
    /// Whether the labels came from `--labels`, and so outrank the dataset's own.
    pub labels_given: bool,
}

/// The contracts that a tuned model was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Training {
    pub model: String,
    pub contracts: Vec<ContentHash>,
}
