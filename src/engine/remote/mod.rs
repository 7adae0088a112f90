//! Models behind an OpenAI-compatible API: OpenAI, llama-server, Ollama, vLLM.

mod answer;
mod body;
mod fault;
mod fleet;
mod server;
mod sse;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result, ensure};
use tokio::sync::mpsc::{self, UnboundedSender};

use self::{answer::Answer, body::Dialect, fleet::Fleet};
pub use self::{fault::Fault, server::Server};
use super::{Engine, EngineInfo, Event, Outcome, Request, Stream};
use crate::{
    domain::Ending,
    host::{http, settings::Endpoint},
};

/// Requests in flight at each URL, unless the endpoint says otherwise.
const CONCURRENCY: usize = 4;
/// How often one request is sent again after "try later".
const RETRIES: u32 = 5;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// A server that asks for a longer wait has in effect refused.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub struct Remote(Arc<Shared>);

struct Shared {
    info: EngineInfo,
    /// What the servers call the model.
    model: String,
    fleet: Fleet,
    dialect: Dialect,
}

impl Remote {
    /// Checks the endpoint, and sends nothing.
    pub fn new(name: &str, endpoint: &Endpoint) -> Result<Self> {
        let servers = servers(endpoint).with_context(|| format!("cannot use endpoint `{name}`"))?;
        let concurrency = endpoint.concurrency.unwrap_or(CONCURRENCY).max(1);
        let info = EngineInfo {
            name: name.into(),
            leaves_for: leaves_for(name, endpoint),
            width: concurrency * servers.len(),
            ..EngineInfo::default()
        };
        Ok(Self(Arc::new(Shared {
            info,
            model: endpoint.model.as_deref().unwrap_or(name).into(),
            dialect: Dialect::new(servers.iter().any(Server::is_openai)),
            fleet: Fleet::new(servers, concurrency),
        })))
    }

    /// Asks each server for its models, which sends no code: its address, and what is wrong with it.
    pub async fn check(&self) -> Vec<(String, Result<()>)> {
        let checks = self.0.fleet.servers().iter();
        let checks = checks.map(async |server| (server.to_string(), server.check().await));
        futures_util::future::join_all(checks).await
    }
}

/// The hosts that code is sent to, where it leaves this machine.
pub fn leaves_for(name: &str, endpoint: &Endpoint) -> Vec<String> {
    let mut hosts: Vec<_> =
        endpoint.urls.iter().filter_map(|url| server::other_host(url)).collect();
    // A local Ollama passes the prompts for these models on to its own service.
    let model = endpoint.model.as_deref().unwrap_or(name);
    if model.split_once(':').is_some_and(|(_, tag)| tag == "cloud" || tag.ends_with("-cloud")) {
        hosts.push("ollama.com".into());
    }
    hosts.sort();
    hosts.dedup();
    hosts
}

fn servers(endpoint: &Endpoint) -> Result<Vec<Server>> {
    ensure!(!endpoint.urls.is_empty(), "it has no URL");
    endpoint.urls.iter().map(|url| Server::new(url, endpoint.key_env.as_deref())).collect()
}

impl Engine for Remote {
    fn info(&self) -> &EngineInfo {
        &self.0.info
    }

    fn generate(&self, request: Request) -> Stream {
        let (events, stream) = mpsc::unbounded_channel();
        let shared = self.0.clone();
        http::runtime().spawn(async move {
            tokio::select! {
                outcome = shared.persist(&request, &events) => drop(events.send(Event::Done(outcome))),
                () = events.closed() => {}
            }
        });
        stream
    }
}

impl Shared {
    /// Sends the request until it is answered, or no server is left to try.
    async fn persist(&self, request: &Request, events: &UnboundedSender<Event>) -> Outcome {
        let mut broke = Vec::new();
        let (mut retries, mut moves) = (0, 0);
        let mut limit = Some(request.sampling.max_tokens);
        loop {
            let slot = self.fleet.slot(&broke).await;
            let body = self.dialect.body(&self.model, request, limit);
            let mut answer = Answer::new(request, events);
            let fault = match slot.server().ask(&request.prompt, &body, &mut answer).await {
                Ok(()) => return answer.outcome(),
                Err(fault) => fault,
            };
            let problem = slot.server().describe(&fault);
            tracing::warn!("{}: {problem}", self.info.name);
            let backoff = FIRST_BACKOFF * 2u32.pow(retries);
            let wait = match fault {
                // The prompt may fit with a shorter answer, and the server knows how much shorter.
                Fault::TooLong(why) if limit.is_some() && body::blames_limit(&why) => {
                    limit = None;
                    Some(Duration::ZERO)
                }
                Fault::TooLong(_) => return Outcome::unanswered(Ending::TooLong, problem),
                Fault::Refused(why) => self.dialect.learn(&body, &why).then_some(Duration::ZERO),
                Fault::Denied(_) => None,
                Fault::Busy { wait, .. } => {
                    retries += 1;
                    let wait = wait.unwrap_or(backoff);
                    (retries <= RETRIES && wait <= LONGEST_WAIT).then(|| {
                        slot.rest(wait);
                        Duration::ZERO
                    })
                }
                Fault::Down(_) => {
                    slot.avoid();
                    if self.fleet.has_healthy(&broke) && moves < self.fleet.servers().len() {
                        moves += 1;
                        Some(Duration::ZERO)
                    } else {
                        retries += 1;
                        (retries < RETRIES).then_some(backoff)
                    }
                }
                // The same server would most likely break in the same way.
                Fault::Broke(_) => {
                    slot.avoid();
                    broke.push(slot.index());
                    (broke.len() < self.fleet.servers().len()).then_some(Duration::ZERO)
                }
            };
            let Some(wait) = wait else { return Outcome::unanswered(Ending::Failed, problem) };
            answer.take_back();
            drop(slot);
            tokio::time::sleep(wait).await;
        }
    }
}
