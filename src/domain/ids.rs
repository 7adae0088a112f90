//! Names that must not be mixed up. All are cheap to clone.

use std::{borrow::Borrow, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(Arc<str>);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.into())
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text.into())
            }
        }

        impl Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

name!(
    /// A class within its taxonomy, such as `reentrancy`.
    ClassId
);
name!(
    /// A contract's path within its project or dataset, with forward slashes.
    ContractPath
);
name!(
    /// Names a text by its content.
    ContentHash
);
name!(
    /// Names a system by everything that decides its answers.
    SystemId
);
name!(
    /// Names an entry in every session that it is ever merged into.
    EntryId
);
name!(
    /// The person who made an entry.
    Rater
);

/// 128 bits of SHA-256 as hex. Parts are length-prefixed, so `["ab", "c"]` and `["a", "bc"]` differ.
///
/// Sessions store these digests: the function can never change.
pub fn digest<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(&hasher.finalize()[..16])
}

impl ContentHash {
    pub fn of(text: &str) -> Self {
        digest([text]).into()
    }
}

impl ContractPath {
    pub fn file_name(&self) -> &str {
        self.rsplit('/').next().unwrap_or(self)
    }
}
