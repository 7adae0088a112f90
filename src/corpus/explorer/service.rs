//! Asking a public service: no faster than it allows, and again when it is busy.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use humansize::{BINARY, format_size};
use reqwest::{Client, StatusCode, header::RETRY_AFTER};
use serde_json::Value;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, sleep_until},
};
use url::Url;

use crate::host::{files::MIB, http};

/// Etherscan's free plan allows three calls a second.
const PACE: Duration = Duration::from_millis(350);
const TRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LARGEST_REPLY: u64 = 64 * MIB;

pub struct Service {
    pub name: &'static str,
    url: String,
    client: Client,
    next_turn: Mutex<Instant>,
}

pub struct Reply {
    pub status: StatusCode,
    pub body: Vec<u8>,
    retry_after: Option<Duration>,
}

impl Reply {
    /// Null if it is not JSON, as a gateway's error page is not.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

impl Service {
    pub fn new(name: &'static str, url: &str) -> Result<Self> {
        // A Referer header would carry a key in the query on to wherever a redirect leads.
        let client = http::client().referer(false).read_timeout(Duration::from_secs(60)).build()?;
        let url = url.trim_end_matches('/').into();
        Ok(Self { name, url, client, next_turn: Mutex::new(Instant::now()) })
    }

    /// The last reply, whatever its status. `is_busy` knows a refusal that comes as a success.
    pub async fn get(
        &self,
        path: &str,
        query: &[(&str, &str)],
        is_busy: fn(&Reply) -> bool,
    ) -> Result<Reply> {
        let url = Url::parse(&format!("{}{path}", self.url));
        let mut url = url.with_context(|| format!("the URL for {} is not valid", self.name))?;
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let mut tries = 1;
        loop {
            let reply = self.once(url.clone()).await;
            let reply =
                reply.with_context(|| format!("cannot get an answer from {}", self.name))?;
            let wait = reply.retry_after.unwrap_or(Duration::from_secs(1 << (tries - 1)));
            let passing = reply.status == StatusCode::TOO_MANY_REQUESTS
                || reply.status.is_server_error()
                || is_busy(&reply);
            if !passing || tries == TRIES || wait > LONGEST_WAIT {
                return Ok(reply);
            }
            sleep(wait).await;
            tries += 1;
        }
    }

    async fn once(&self, url: Url) -> Result<Reply> {
        let mut turn = self.next_turn.lock().await;
        sleep_until(*turn).await;
        *turn = Instant::now() + PACE;
        // Errors name their URL, and that may hold a key.
        let mut response = self.client.get(url).send().await.map_err(|e| e.without_url())?;
        let seconds = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok());
        let retry_after = seconds.and_then(|it| it.parse().ok()).map(Duration::from_secs);
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|e| e.without_url())? {
            body.extend_from_slice(&chunk);
            let limit = format_size(LARGEST_REPLY, BINARY);
            ensure!(body.len() as u64 <= LARGEST_REPLY, "it is larger than the limit of {limit}");
        }
        Ok(Reply { status: response.status(), body, retry_after })
    }
}
