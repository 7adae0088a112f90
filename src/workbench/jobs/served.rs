//! Tells apart served models of one name.
//!
//! A name alone says little: most servers answer to any. A URL says little too, since a fleet grows
//! and each shard may have a server of its own. So a run continues the system that it shares a
//! server with, and is a new one only where the session has answers from other servers alone.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use super::player::Player;
use crate::{
    domain::{System, digest},
    protocol::Part,
};

/// For each part that is played by `NAME@URL`, under its key in a system's settings.
pub struct Servers(BTreeMap<String, BTreeSet<String>>);

impl Servers {
    /// An endpoint of the settings has none: its user vouches for its name, wherever it moves.
    pub fn of(players: &[(Part, Player)]) -> Self {
        let served = |(part, Player { spec, settings, .. }): &(Part, Player)| {
            let urls = &spec.endpoint()?.urls;
            let is_vouched = settings.endpoints.values().any(|endpoint| endpoint.urls == *urls);
            let servers = urls.iter().filter_map(|url| server(url)).collect();
            (!is_vouched).then(|| (format!("{part}_servers"), servers))
        };
        Self(players.iter().filter_map(served).collect())
    }

    /// `system`, or a variant of it for these servers. `known` are the systems that have answers.
    pub fn place(self, mut system: System, known: &[System], is_shard: bool) -> System {
        let hash = system.prompt_hash.clone().unwrap_or_default();
        let is_variant = |other: &&System| {
            other.name == system.name
                && other.prompt_hash.as_ref().is_some_and(|theirs| theirs.starts_with(&hash))
        };
        let mut variants = known.iter().filter(is_variant);
        let first = variants.clone().find(|other| other.prompt_hash == system.prompt_hash);
        let shares = |other: &&System| {
            self.0.iter().all(|(key, ours)| listed(other, key).any(|it| ours.contains(it)))
        };
        let is_open = |first: &&System| {
            is_shard || self.0.keys().all(|key| !first.settings.contains_key(key))
        };
        let continued = first.filter(shares).or(variants.find(shares)).or(first.filter(is_open));
        if let Some(continued) = continued {
            system.prompt_hash.clone_from(&continued.prompt_hash);
            // Its servers so far stay its own.
            let earlier = continued.settings.clone();
            system.settings = earlier.into_iter().chain(system.settings).collect();
        } else if first.is_some() {
            let servers = digest(self.0.values().flatten());
            system.prompt_hash = Some(format!("{hash}-{}", &servers[..8]));
        }
        for (key, mut servers) in self.0 {
            servers.extend(listed(&system, &key).map(String::from));
            system.settings.insert(key, Vec::from_iter(servers).join(" "));
        }
        system
    }
}

fn listed<'a>(system: &'a System, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    system.settings.get(key).into_iter().flat_map(|servers| servers.split(' '))
}

/// `host:port`. A gateway's path may choose the model and may hold a key, so it is only hashed.
fn server(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let host = url.host_str()?;
    let host = if matches!(host, "127.0.0.1" | "[::1]") { "localhost" } else { host };
    let address = format!("{host}:{}", url.port_or_known_default()?);
    let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
    Some(match path {
        "" | "/v1" => address,
        path => format!("{address}/{}", &digest([path])[..6]),
    })
}
