//! One URL of an endpoint, with the key that is meant for it.

use std::{env, fmt, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::{Client, Method, RequestBuilder, Response, header::CONTENT_TYPE, redirect::Policy};
use serde_json::Value;
use url::{Host, Url};

use super::{answer::Answer, fault::Fault, sse};
use crate::{domain::Prompt, host::http};

/// A server without a GPU can be silent for minutes while it reads a prompt.
const SILENCE: Duration = Duration::from_secs(15 * 60);
const CHECK_WITHIN: Duration = Duration::from_secs(10);
const OPENAI_KEY: &str = "OPENAI_API_KEY";

pub struct Server {
    /// What `/chat/completions` is added to.
    base: Url,
    key: Option<String>,
    client: Client,
}

impl Server {
    pub fn new(url: &str, key_env: Option<&str>) -> Result<Self> {
        // The URL stays out of these messages, since it may hold a password.
        let mut base = Url::parse(url).context("one of its URLs is malformed")?;
        ensure!(matches!(base.scheme(), "http" | "https"), "a URL must start with http or https");
        let path = base.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let path = if path.is_empty() { "/v1" } else { path }.to_owned();
        base.set_path(&path);
        // A redirect, or a proxy for a local server, would send code to a host that nobody named.
        let client = http::client().redirect(Policy::none()).read_timeout(SILENCE);
        let client = if is_local(&base) { client.no_proxy() } else { client }.build()?;
        let mut server = Self { base, key: None, client };
        if let Some(variable) = key_env.or(server.is_openai().then_some(OPENAI_KEY)) {
            let key = env::var(variable).unwrap_or_default().trim().to_owned();
            ensure!(!key.is_empty(), "{variable} is not set; put the key for {server} in it");
            server.key = Some(key);
        }
        Ok(server)
    }

    pub fn is_openai(&self) -> bool {
        self.base.scheme() == "https" && self.base.host_str() == Some("api.openai.com")
    }

    pub async fn ask(
        &self,
        prompt: &Prompt,
        body: &Value,
        answer: &mut Answer<'_>,
    ) -> Result<(), Fault> {
        let route = match prompt {
            Prompt::Chat(_) => "chat/completions",
            Prompt::Raw(_) => "completions",
        };
        let mut reply = send(self.request(Method::POST, route).json(body)).await?;
        let kind = reply.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if kind.is_some_and(|kind| kind.starts_with("application/json")) {
            // Some servers do not stream.
            answer.take(sse::Frame::Data(sse::whole(reply).await?))?;
            return answer.end();
        }
        let mut frames = sse::Frames::default();
        while answer.wants_more() {
            match frames.next(&mut reply).await? {
                Some(frame) => answer.take(frame)?,
                None => break,
            }
        }
        answer.end()
    }

    pub async fn check(&self) -> Result<()> {
        let reply = send(self.request(Method::GET, "models").timeout(CHECK_WITHIN)).await;
        reply.map(drop).map_err(|fault| anyhow!(self.describe(&fault)))
    }

    /// Any other route of the API, whose reply is one JSON value.
    pub async fn call(
        &self,
        method: Method,
        route: &str,
        with: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Value, Fault> {
        let reply = sse::whole(send(with(self.request(method, route))).await?).await?;
        serde_json::from_str(&reply).map_err(|error| Fault::Broke(error.to_string()))
    }

    /// One sentence. Servers quote a wrong key back, so secrets are struck out.
    pub fn describe(&self, fault: &Fault) -> String {
        let query = self.base.query_pairs().map(|(_, value)| value.into_owned());
        let secrets = self.key.iter().cloned().chain(self.base.password().map(str::to_owned));
        let secrets = secrets.chain(query.filter(|value| value.len() > 15));
        let said = secrets.fold(fault.to_string(), |said, secret| said.replace(&secret, "…"));
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{self} {}", &said[..said.floor_char_boundary(400)])
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{route}", self.base.path()));
        let request = self.client.request(method, url);
        match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }
}

/// Host and port alone: the rest of a URL may hold a secret.
impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.base.host_str().unwrap_or_default())?;
        self.base.port().map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    let reply = request.send().await.map_err(|error| Fault::Down(super::fault::cause(error)))?;
    if reply.status().is_success() { Ok(reply) } else { Err(Fault::of(reply).await) }
}

/// The URL's host, unless that is this machine.
pub fn other_host(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| !is_local(url))?;
    url.host_str().map(str::to_owned)
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
