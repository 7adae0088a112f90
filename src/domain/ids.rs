//! Names that must not be mixed up. All are cheap to clone.

use std::{borrow::Borrow, cell::RefCell, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, de};
use sha2::{Digest, Sha256};

macro_rules! name {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(#[serde(deserialize_with = "shared")] Arc<str>);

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

/// Reads a text, and shares it with an equal one that this thread has lately read. A large session
/// names the same few classes, systems and contracts a million times.
pub(super) fn shared<'de, D: Deserializer<'de>>(reader: D) -> Result<Arc<str>, D::Error> {
    const SLOTS: usize = 1024;
    thread_local!(static RECENT: RefCell<Vec<Arc<str>>> = RefCell::new(vec![Arc::default(); SLOTS]));
    struct Text;
    impl de::Visitor<'_> for Text {
        type Value = Arc<str>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a string")
        }

        fn visit_str<E>(self, text: &str) -> Result<Arc<str>, E> {
            // Names differ most at their ends.
            let end = text.bytes().rev().take(8);
            let slot = end.fold(text.len(), |slot, byte| (slot * 31 + usize::from(byte)) % SLOTS);
            RECENT.with_borrow_mut(|recent| {
                if *recent[slot] != *text {
                    recent[slot] = text.into();
                }
                Ok(recent[slot].clone())
            })
        }
    }
    reader.deserialize_str(Text)
}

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
