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
