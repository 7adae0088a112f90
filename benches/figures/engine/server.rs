//! llama-server as an engine whose answers run to their limit.

use std::{
    net::TcpListener,
    process::{Child, Command, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use serde_json::{Value, json};
use solscope::{
    domain::Timings,
    engine::{self, Engine, EngineInfo, Event, Outcome, Request, Shape, Stream},
    host::{http, settings::Settings},
};
use tokio::sync::{Semaphore, mpsc};

type Asked = (Request, mpsc::UnboundedSender<Event>);

pub struct Server {
    process: Child,
    url: String,
    client: reqwest::Client,
    slots: Arc<Semaphore>,
    /// The most runs of one prompt that go in one request, which the server then forks.
    forks: usize,
    waiting: Arc<Mutex<Vec<Asked>>>,
    info: EngineInfo,
}

impl Server {
    /// Runs `LLAMA_SERVER`, or the `llama-server` on the path, with the engine's own threads.
    pub fn start(flags: &str, at_once: usize) -> Result<Arc<dyn Engine>> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port().to_string();
        let threads = engine::threads(&Settings::load()?).to_string();
        let process =
            Command::new(std::env::var_os("LLAMA_SERVER").unwrap_or("llama-server".into()))
                .args(["-m", &super::smollm2()?, "--port", &port, "-t", &threads])
                .args(flags.split_whitespace())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .context("it needs llama-server on the path, or in LLAMA_SERVER")?;
        let mut server = Self {
            process,
            url: format!("http://127.0.0.1:{port}"),
            client: http::client().no_proxy().build()?,
            slots: Arc::new(Semaphore::new(at_once)),
            forks: at_once,
            waiting: Arc::default(),
            info: EngineInfo::default(),
        };
        while !server.is_healthy() {
            ensure!(
                server.process.try_wait()?.is_none(),
                "llama-server does not start with {flags}"
            );
            thread::sleep(Duration::from_millis(100));
        }
        Ok(Arc::new(server))
    }

    fn is_healthy(&self) -> bool {
        let health = async { self.client.get(format!("{}/health", self.url)).send().await };
        http::runtime().block_on(health).is_ok_and(|reply| reply.status().is_success())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Engine for Server {
    fn info(&self) -> &EngineInfo {
        &self.info
    }

    fn generate(&self, request: Request) -> Stream {
        let (events, stream) = mpsc::unbounded_channel();
        self.waiting.lock().push((request, events));
        let (waiting, slots, forks) = (self.waiting.clone(), self.slots.clone(), self.forks);
        let post = self.client.post(format!("{}/v1/chat/completions", self.url));
        http::runtime().spawn(async move {
            // Lets the other runs of the contract arrive.
            tokio::time::sleep(Duration::from_millis(5)).await;
            let _slot = slots.acquire().await;
            let Some(first) = waiting.lock().first().map(|(first, _)| first.clone()) else {
                return;
            };
            let alike = |(other, _): &mut Asked| other.prompt == first.prompt;
            let runs: Vec<Asked> = waiting.lock().extract_if(.., alike).take(forks).collect();
            let reply = post.json(&body(&first, runs.len())).send().await.unwrap();
            let reply: Value = reply.json().await.unwrap();
            for ((_, events), choice) in runs.iter().zip(reply["choices"].as_array().unwrap()) {
                let count = |key: &str| reply["usage"][key].as_u64().unwrap() as u32;
                let cut = choice["finish_reason"] == "length";
                let tokens =
                    if cut { first.sampling.max_tokens } else { count("completion_tokens") };
                let timings =
                    Timings { prompt_tokens: count("prompt_tokens"), tokens, ..Timings::default() };
                let _ =
                    events.send(Event::Text(choice["message"]["content"].as_str().unwrap().into()));
                let _ = events.send(Event::Done(Outcome { timings, ..Outcome::default() }));
            }
        });
        stream
    }
}

fn body(Request { prompt, sampling, shape, .. }: &Request, runs: usize) -> Value {
    let mut body = json!({
        "messages": prompt, "n": runs, "max_tokens": sampling.max_tokens, "seed": sampling.seed,
        "temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0, "min_p": 0,
    });
    match shape {
        Shape::Json(schema) => {
            body["response_format"] =
                json!({"type": "json_schema", "json_schema": {"schema": schema}});
        }
        _ => body["ignore_eos"] = true.into(),
    }
    body
}
