//! What the hub says a repository holds.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::{Client, RequestBuilder, Response, StatusCode, header};
use serde::Deserialize;
use url::Url;

use super::{Cache, Download, RemoteFile, Repository, cache, variable};
use crate::{host::http, models::hashes::is_hex};

pub struct Hub {
    client: Client,
    endpoint: Url,
    token: Option<String>,
}

#[derive(Deserialize)]
struct Revision {
    sha: String,
}

#[derive(Deserialize)]
struct TreeEntry {
    #[serde(rename = "type")]
    kind: String,
    path: String,
    #[serde(default)]
    size: u64,
    oid: String,
    lfs: Option<Lfs>,
}

#[derive(Deserialize)]
struct Lfs {
    oid: String,
}

impl Hub {
    pub fn new() -> Result<Self> {
        let offline = variable("HF_HUB_OFFLINE").map(|value| value.to_uppercase());
        ensure!(
            !matches!(offline.as_deref(), Some("1" | "ON" | "YES" | "TRUE")),
            "the model is not on this machine, and HF_HUB_OFFLINE forbids a download"
        );
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let endpoint = Url::parse(&endpoint).context("HF_ENDPOINT is not a URL")?;
        let patience = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse().ok());
        let client = http::client().read_timeout(Duration::from_secs(patience.unwrap_or(30)));
        Ok(Self { client: client.build()?, endpoint, token: cache::token() })
    }

    /// Every file of `main`.
    pub async fn list(&self, repository: &Repository) -> Result<Download> {
        let unreadable = || format!("the hub's answer about {repository} cannot be read");
        let url = self.url(&format!("api/models/{repository}/revision/main"));
        let Revision { sha } =
            self.ask(url, repository).await?.json().await.with_context(unreadable)?;
        ensure!(is_hex(&sha, 40), unreadable());

        let mut first = self.url(&format!("api/models/{repository}/tree/{sha}"));
        first.set_query(Some("recursive=true"));
        let (mut page, mut files) = (Some(first), Vec::new());
        while let Some(url) = page {
            let reply = self.ask(url, repository).await?;
            page = next_page(&reply);
            let entries: Vec<TreeEntry> = reply.json().await.with_context(unreadable)?;
            files.extend(entries.into_iter().filter_map(TreeEntry::into_file));
        }
        let cache = Cache::of(repository)?;
        Ok(Download { repository: repository.clone(), cache, commit: sha, files })
    }

    /// A small file, without keeping it.
    pub async fn text(&self, from: &Download, path: &str) -> Result<String> {
        let reply = self.ask(self.file_url(from, path), &from.repository).await?;
        Ok(reply.text().await.map_err(reqwest::Error::without_url)?)
    }

    pub(super) fn file_url(&self, from: &Download, path: &str) -> Url {
        self.url(&format!("{}/resolve/{}/{path}", from.repository, from.commit))
    }

    /// The token goes to the hub alone. reqwest drops it on a redirect to another host.
    pub(super) fn get(&self, url: Url) -> RequestBuilder {
        let token = self.token.as_ref().filter(|_| url.origin() == self.endpoint.origin());
        let request = self.client.get(url);
        match token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        url
    }

    async fn ask(&self, url: Url, repository: &Repository) -> Result<Response> {
        let host = self.endpoint.host_str().unwrap_or_default();
        let reply = self.get(url).send().await.map_err(|error| {
            anyhow!(error.without_url()).context(format!("cannot reach {host} for {repository}"))
        })?;
        check(reply.status(), repository)?;
        Ok(reply)
    }
}

pub(super) fn check(status: StatusCode, repository: &Repository) -> Result<()> {
    match status.as_u16() {
        200..300 => Ok(()),
        // The hub answers 401 for a repository that does not exist, so as to hide private ones.
        401 | 403 | 404 => bail!(
            "the hub does not give out {repository} ({status}); check the name, \
             and set HF_TOKEN if it is private or gated"
        ),
        _ => bail!("the hub answered {status} for {repository}; try again later"),
    }
}

/// `Link: <URL>; rel="next"`
fn next_page(reply: &Response) -> Option<Url> {
    let links = reply.headers().get(header::LINK)?.to_str().ok()?;
    let link = links.split('<').find(|link| link.contains("rel=\"next\""))?;
    reply.url().join(link.split_once('>')?.0).ok()
}

impl TreeEntry {
    /// The path and the hash become paths in the cache, so an odd one is left out.
    fn into_file(self) -> Option<RemoteFile> {
        let hash = self.lfs.map_or(self.oid, |lfs| lfs.oid);
        let plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
        // A gated repository shows asterisks for its hashes until the token may read it.
        let hashed = is_hex(&hash, 40) || is_hex(&hash, 64) || hash.bytes().all(|b| b == b'*');
        (self.kind == "file" && self.path.split('/').all(plain) && hashed).then_some(RemoteFile {
            path: self.path,
            bytes: self.size,
            hash,
        })
    }
}
