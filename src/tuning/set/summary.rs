//! What went into a set, and what did not.

use std::{collections::BTreeMap, fmt};

use super::Item;
use crate::domain::{ClassId, ContentHash, text::count};

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub train: Side,
    pub test: Side,
    /// Contracts that have a near-duplicate.
    pub twins: usize,
    pub left_out: BTreeMap<LeftOut, usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Side {
    pub contracts: Vec<ContentHash>,
    pub lines: usize,
    pub clean: usize,
    /// How many contracts have each class.
    pub classes: BTreeMap<ClassId, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    TooLong {
        limit: usize,
    },
    /// Nothing was found in it, but not every class was looked for.
    PartlyAssessed,
    Unlabelled,
    Empty,
    Unreadable(String),
}

impl From<anyhow::Error> for LeftOut {
    fn from(error: anyhow::Error) -> Self {
        Self::Unreadable(format!("{error:#}"))
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong { limit } => write!(f, "over {limit} tokens"),
            Self::PartlyAssessed => {
                f.write_str("with no finding, but not assessed for every class")
            }
            Self::Unlabelled => f.write_str("with no label"),
            Self::Empty => f.write_str("with no code"),
            Self::Unreadable(why) => write!(f, "unread ({why})"),
        }
    }
}

impl Side {
    pub(super) fn of(items: &[&Item], lines_each: usize) -> Self {
        let mut classes = BTreeMap::new();
        for class in items.iter().flat_map(|item| &item.present) {
            *classes.entry(class.clone()).or_default() += 1;
        }
        Self {
            contracts: items.iter().map(|item| item.content.clone()).collect(),
            lines: items.len() * lines_each,
            clean: items.iter().filter(|item| item.present.is_empty()).count(),
            classes,
        }
    }

    pub fn most_common_class(&self) -> Option<&ClassId> {
        self.classes.iter().rev().max_by_key(|(_, count)| **count).map(|(class, _)| class)
    }
}

impl Summary {
    pub(super) fn sift<T>(&mut self, outcomes: Vec<Result<T, LeftOut>>) -> Vec<T> {
        let keep =
            |it: Result<T, _>| it.map_err(|why| *self.left_out.entry(why).or_default() += 1).ok();
        outcomes.into_iter().filter_map(keep).collect()
    }

    /// Whether some contract could not be read.
    pub fn is_partial(&self) -> bool {
        self.left_out.keys().any(|why| matches!(why, LeftOut::Unreadable(_)))
    }

    /// One for each reason, such as `3 contracts over 7340 tokens`.
    pub fn omissions(&self) -> Vec<String> {
        self.left_out.iter().map(|(why, n)| format!("{} {why}", count(*n, "contract"))).collect()
    }

    pub(super) fn why_empty(&self) -> String {
        let unlabelled = self.left_out.keys().all(|why| *why == LeftOut::Unlabelled);
        match unlabelled {
            true => "no contract has a label; judge some in the workbench, give --labels, \
                     or import tools' reports and give --vote"
                .into(),
            false => format!("nothing is left to train on: {}", self.omissions().join("; ")),
        }
    }
}
