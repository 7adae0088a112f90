//! Verified source by address: from Sourcify, or from Etherscan where the user has a key.

mod etherscan;
mod service;
mod sourcify;

use std::{
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

pub(super) use self::service::{Reply, Service};
use super::unpack::Draft;
use crate::{domain::text::count, host::folders};

const KEY_VARIABLE: &str = "ETHERSCAN_API_KEY";
const MOST_SOURCES: usize = 2_000;

/// `0x` and 40 hex digits, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address(String);

impl FromStr for Address {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let address = text.to_ascii_lowercase();
        let digits = address.strip_prefix("0x").unwrap_or_default();
        let is_address = digits.len() == 40 && digits.bytes().all(|b| b.is_ascii_hexdigit());
        ensure!(is_address, "`{text}` is not an address, which is 0x and 40 hex digits");
        Ok(Self(address))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// What an explorer has for an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verified {
    pub service: &'static str,
    /// The deployed contract's name.
    pub name: String,
    /// By their paths, as whoever verified them wrote those.
    pub sources: IndexMap<String, String>,
    pub remappings: Vec<String>,
    /// The code that a proxy runs. A diamond has several.
    pub implementations: Vec<Address>,
    /// Why it is not known whether this is a proxy.
    pub doubt: Option<String>,
}

/// The compiler's own map of sources, which both services use.
#[derive(Deserialize)]
struct Source {
    content: Option<String>,
}

fn sources(map: &Value) -> Result<IndexMap<String, String>> {
    let map: Option<IndexMap<String, Source>> = Deserialize::deserialize(map)?;
    let sources = map.into_iter().flatten();
    Ok(sources.filter_map(|(path, source)| Some((path, source.content?))).collect())
}

fn remappings(settings: &Value) -> Vec<String> {
    Deserialize::deserialize(&settings["remappings"]).unwrap_or_default()
}

/// A project that was made from an address.
#[derive(Clone, Debug)]
pub struct Fetched {
    pub folder: PathBuf,
    /// To offer, if it is a proxy.
    pub implementations: Vec<Address>,
    /// For the user to read.
    pub notices: Vec<String>,
}

/// Puts an address's source in the user's data folder.
pub async fn fetch(address: &Address, chain: u64) -> Result<Fetched> {
    let folder = folders::data()?.join("contracts").join(format!("{chain}/{address}"));
    Explorer::from_env()?.fetch(address, chain, &folder).await
}

pub struct Explorer {
    sourcify: Service,
    /// With its key.
    etherscan: Option<(Service, String)>,
}

impl Explorer {
    pub fn from_env() -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let sourcify = variable("SOLSCOPE_SOURCIFY_URL").unwrap_or_else(|| sourcify::URL.into());
        let etherscan = variable("SOLSCOPE_ETHERSCAN_URL").unwrap_or_else(|| etherscan::URL.into());
        Self::new(&sourcify, variable(KEY_VARIABLE).as_ref().map(|key| (&*etherscan, key.trim())))
    }

    /// Etherscan's URL comes with the key.
    pub fn new(sourcify: &str, etherscan: Option<(&str, &str)>) -> Result<Self> {
        let keyed =
            |(url, key): (&str, &str)| anyhow::Ok((Service::new("Etherscan", url)?, key.into()));
        let etherscan = etherscan.map(keyed).transpose()?;
        Ok(Self { sourcify: Service::new("Sourcify", sourcify)?, etherscan })
    }

    pub fn has_key(&self) -> bool {
        self.etherscan.is_some()
    }

    /// `None` only where every service answered that the address is not verified.
    pub async fn source(&self, address: &Address, chain: u64) -> Result<Option<Verified>> {
        let first = sourcify::ask(&self.sourcify, address, chain).await;
        let Some((service, key)) =
            self.etherscan.as_ref().filter(|_| !matches!(first, Ok(Some(_))))
        else {
            return first;
        };
        let second = etherscan::ask(service, key, address, chain).await;
        // A server may quote the request that it refuses.
        match (first, second.map_err(|error| format!("{error:#}").replace(key, "KEY"))) {
            (_, Ok(Some(verified))) => Ok(Some(verified)),
            (first, Ok(None)) => first,
            (Err(first), Err(second)) => Err(anyhow!("{first:#}; {second}")),
            (Ok(_), Err(second)) => Err(anyhow!("Sourcify has no source, and {second}")),
        }
    }

    /// Files that are in `folder` already stay as they are. The explorer is still asked, since a
    /// proxy's implementation changes.
    pub async fn fetch(&self, address: &Address, chain: u64, folder: &Path) -> Result<Fetched> {
        let found = self.source(address, chain).await.and_then(|found| {
            let missing = format!("{address} on chain {chain} is not verified on Sourcify");
            found.ok_or_else(|| match self.has_key() {
                true => anyhow!("{missing} or Etherscan; check --chain"),
                false => anyhow!("{missing}; check --chain, or set {KEY_VARIABLE} for Etherscan"),
            })
        });
        let (implementations, notices) = match found {
            Ok(verified) => {
                if !folder.is_dir() {
                    save(&verified, folder)?;
                }
                let files = count(verified.sources.len(), "file");
                let said = format!("{}: {files} from {}", verified.name, verified.service);
                (verified.implementations, [said].into_iter().chain(verified.doubt).collect())
            }
            Err(error) if folder.is_dir() => {
                (Vec::new(), vec![format!("{error:#}; opening the copy that was fetched before")])
            }
            Err(error) => return Err(error),
        };
        Ok(Fetched { folder: folder.into(), implementations, notices })
    }
}

/// As a Foundry project, with all of it in scope: whatever a folder is called, its code is
/// deployed, and a library may have been altered.
fn save(verified: &Verified, folder: &Path) -> Result<()> {
    let files = verified.sources.len();
    ensure!(files <= MOST_SOURCES, "it has {files} files, more than the limit of {MOST_SOURCES}");
    let mut draft = Draft::of(folder)?;
    let mut remappings = verified.remappings.clone();
    for (name, content) in &verified.sources {
        let path = draft.add_source(name, content.as_bytes())?;
        // The empty context lets a name hold a colon, as a URL does.
        remappings.extend((path != *name).then(|| format!(":{name}={path}")));
    }
    draft.add("remappings.txt", (remappings.join("\n") + "\n").as_bytes())?;
    draft.add("foundry.toml", b"[profile.default]\nsrc = \".\"\n")?;
    draft.add("scope.txt", b"**\n")?;
    draft.finish().map(drop)
}
