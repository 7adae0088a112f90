//! Training with OpenAI's fine-tuning API: upload a file, start a job, and follow it.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Method, multipart::Form};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{Curve, News, Point, Tell};
use crate::{
    domain::digest,
    engine::remote::{Fault, Server},
    host::{files, settings::Endpoint},
    models::sha256,
};

/// The API refuses a shorter file.
pub const FEWEST_EXAMPLES: usize = 10;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const RETRIES: u32 = 8;

pub struct Job {
    server: Server,
    data: PathBuf,
    request: Value,
    /// Holds the job's id once it has one, so that a second call follows it and pays for no other.
    receipt: PathBuf,
}

#[derive(Deserialize)]
struct Created {
    id: String,
}

#[derive(Deserialize)]
struct State {
    status: String,
    fine_tuned_model: Option<String>,
    #[serde(default)]
    error: Value,
}

#[derive(Deserialize)]
struct Page {
    data: Vec<Event>,
    #[serde(default)]
    has_more: bool,
}

#[derive(Deserialize)]
struct Event {
    id: String,
    message: String,
    #[serde(default)]
    data: Value,
}

impl Job {
    /// Sends nothing. `name` becomes part of the tuned model's own.
    pub fn new(
        endpoint: &Endpoint,
        name: &str,
        epochs: u32,
        seed: u64,
        data: &Path,
        within: &Path,
    ) -> Result<Self> {
        let url = endpoint.urls.first().context("the endpoint has no URL")?;
        let server = Server::new(url, endpoint.key_env.as_deref())?;
        let request = json!({
            "model": endpoint.model,
            "suffix": &name[..name.floor_char_boundary(64)],
            "seed": seed,
            "method": {"type": "supervised", "supervised": {"hyperparameters": {"n_epochs": epochs}}},
        });
        let identity = digest([server.to_string(), request.to_string(), sha256(data)?]);
        let receipt = within.join(format!("job-{}.txt", &identity[..8]));
        Ok(Self { server, data: data.into(), request, receipt })
    }

    pub fn host(&self) -> String {
        self.server.to_string()
    }

    pub fn is_started(&self) -> bool {
        self.receipt.is_file()
    }

    /// Starts the job unless that is done, and follows it. Returns the tuned model's name.
    pub async fn train(&self, tell: Tell<'_>) -> Result<(String, Curve)> {
        if !self.is_started() {
            self.start().await?;
        }
        let id = files::read_text(&self.receipt, files::MIB)?;
        tell(News::Notice(&format!("Following the job {id}; it goes on if you stop this command")));
        let (mut curve, mut seen, mut pause) = (Curve::default(), HashSet::new(), FIRST_PAUSE);
        loop {
            // The state first, so that the events of a finished job are all there.
            let state: State = self.get(&format!("fine_tuning/jobs/{id}"), &[]).await?;
            for event in self.new_events(&id, &mut seen).await? {
                event.tell(&mut curve, tell);
            }
            match (state.status.as_str(), state.fine_tuned_model) {
                ("succeeded", Some(model)) => return Ok((model, curve)),
                (ended @ ("succeeded" | "failed" | "cancelled"), _) => {
                    fs::remove_file(&self.receipt)?;
                    let why = state.error["message"].as_str().unwrap_or("it gave no model");
                    bail!("the job {id} ended as {ended}: {why}");
                }
                _ => sleep(pause).await,
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Neither request is sent twice: a second job would be paid for too.
    async fn start(&self) -> Result<()> {
        let form = Form::new().text("purpose", "fine-tune").file("file", &self.data).await?;
        let file = self.server.call(Method::POST, "files", |it| it.multipart(form)).await;
        let file: Created = self.read(file).context("cannot upload the training file")?;
        let mut request = self.request.clone();
        request["training_file"] = file.id.into();
        let job = self.server.call(Method::POST, "fine_tuning/jobs", |it| it.json(&request)).await;
        let job: Created = self.read(job).context("cannot start the fine-tuning job")?;
        files::write_text(&self.receipt, &job.id)
    }

    /// Oldest first. The API lists the newest first, a page at a time.
    async fn new_events(&self, id: &str, seen: &mut HashSet<String>) -> Result<Vec<Event>> {
        let (route, mut events) = (format!("fine_tuning/jobs/{id}/events"), Vec::<Event>::new());
        loop {
            let mut query = vec![("limit", "100")];
            query.extend(events.last().map(|event| ("after", event.id.as_str())));
            let Page { data, has_more } = self.get(&route, &query).await?;
            let all_new = !data.is_empty() && data.iter().all(|event| !seen.contains(&event.id));
            events.extend(data.into_iter().filter(|event| seen.insert(event.id.clone())));
            if !(has_more && all_new) {
                return Ok(events.into_iter().rev().collect());
            }
        }
    }

    async fn get<T: DeserializeOwned>(&self, route: &str, query: &[(&str, &str)]) -> Result<T> {
        let mut tries = 0;
        loop {
            let reply = self.server.call(Method::GET, route, |it| it.query(query)).await;
            let backoff = FIRST_PAUSE * 2u32.pow(tries);
            match &reply {
                Err(Fault::Busy { wait, .. }) if tries < RETRIES => {
                    sleep(wait.unwrap_or(backoff)).await
                }
                Err(Fault::Down(_) | Fault::Broke(_)) if tries < RETRIES => sleep(backoff).await,
                _ => {
                    return self
                        .read(reply)
                        .context("lost sight of the job; the same command finds it again");
                }
            }
            tries += 1;
        }
    }

    fn read<T: DeserializeOwned>(&self, reply: Result<Value, Fault>) -> Result<T> {
        let reply = reply.map_err(|fault| anyhow!(self.server.describe(&fault)))?;
        serde_json::from_value(reply)
            .with_context(|| format!("{} answered in another form", self.server))
    }
}

impl Event {
    fn tell(&self, curve: &mut Curve, tell: Tell) {
        match (self.data["step"].as_u64(), self.data["train_loss"].as_f64()) {
            (Some(step), Some(loss)) => {
                curve.points.push(Point { step, loss });
                curve.done = self.data["total_steps"].as_f64().map_or(0.0, |all| step as f64 / all);
                tell(News::Loss(curve));
            }
            _ => tell(News::Notice(&self.message)),
        }
    }
}
