//! What can go wrong with one request, sorted by what is to be done about it.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use regex::Regex;
use reqwest::{Response, header::HeaderMap};
use serde_json::Value;

use super::sse;

/// Each reads as the rest of a sentence that starts with the server's address.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot be reached ({0}); check that the server is running")]
    Down(String),
    #[error("could not answer: {why}")]
    Busy { why: String, wait: Option<Duration> },
    /// It objects to the request's content, and may take it without some field.
    #[error("refused the request: {0}")]
    Refused(String),
    /// Asking again would change nothing.
    #[error("answered {0}")]
    Denied(String),
    #[error("broke off: {0}")]
    Broke(String),
    #[error("has no room for the prompt: {0}")]
    TooLong(String),
}

/// As OpenAI, vLLM, llama-server and Ollama put it.
static TOO_LONG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)maximum (context|model) length|context_length_exceeded|exceeds? the (available )?context|exceed_context_size|prompt (is )?too long")
        .expect("the pattern is valid")
});

impl Fault {
    /// For a reply whose status is no success.
    pub async fn of(reply: Response) -> Self {
        let (status, wait) = (reply.status(), retry_after(reply.headers()));
        let body = sse::whole(reply).await.unwrap_or_default();
        let said = message(&body);
        let why = format!("{status}: {said}");
        match status.as_u16() {
            code if code == 413 || TOO_LONG.is_match(&body) => Self::TooLong(said),
            300..400 => Self::Denied(format!("{status}; name the URL that it redirects to")),
            400 | 422 => Self::Refused(said),
            401 => Self::Denied(format!("{why}; check the key, which `key_env` names in settings")),
            // OpenAI answers so when asked for probabilities that a model does not give.
            403 if body.contains("logprobs") => Self::Refused(said),
            404 => Self::Denied(format!("{why}; check the model's name and the URL's path")),
            429 if body.contains("insufficient_quota") => Self::Denied(why),
            408 | 409 | 429 | 500..600 => Self::Busy { why, wait },
            _ => Self::Denied(why),
        }
    }

    /// For an error that arrives inside a successful reply.
    pub fn within(error: &str) -> Self {
        let fault = if TOO_LONG.is_match(error) { Self::TooLong } else { Self::Broke };
        fault(message(error))
    }
}

/// The innermost cause, which names no URL.
pub fn cause(error: reqwest::Error) -> String {
    anyhow::Error::from(error.without_url()).root_cause().to_string()
}

fn message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body).to_owned()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str, unit: f64| {
        Duration::try_from_secs_f64(text.trim().parse::<f64>().ok()? * unit).ok()
    };
    header("retry-after-ms").and_then(|ms| seconds(ms, 0.001)).or_else(|| {
        let after = header("retry-after")?;
        seconds(after, 1.0).or_else(|| {
            let date = httpdate::parse_http_date(after).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        })
    })
}
