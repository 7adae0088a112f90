use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{ClassId, ContractPath};

/// The truth per contract and class. A pair that is absent was not assessed, and is no negative.
pub type Labels = BTreeMap<ContractPath, BTreeMap<ClassId, bool>>;

/// Whose labels count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Truth {
    /// The dataset's labels alone.
    Published,
    /// Those, and the user's work.
    Mine,
}
