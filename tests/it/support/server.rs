//! A scripted OpenAI-compatible server on a local port.
//!
//! `let server = Server::start(|asked| Reply::text("…"));`, then `--model {server.model("m")}`.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc, Condvar, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Server {
    port: u16,
    log: Arc<(Mutex<Vec<Asked>>, Condvar)>,
    stopped: Arc<AtomicBool>,
}

/// One request, as it arrived.
#[derive(Clone, Debug)]
pub struct Asked {
    pub path: String,
    pub authorization: Option<String>,
    pub body: Value,
    /// Every line of the head, and then the body, as they came.
    pub head: Vec<String>,
    pub bytes: Vec<u8>,
    /// How many came before it.
    pub index: usize,
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.head, name)
    }

    /// The raw prompt, or all messages joined.
    pub fn prompt(&self) -> String {
        match self.body["messages"].as_array() {
            Some(messages) => messages
                .iter()
                .map(|m| m["content"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join("\n"),
            None => self.body["prompt"].as_str().unwrap_or_default().into(),
        }
    }

    /// Whether it is the second step of `two-step`.
    pub fn is_analysis(&self) -> bool {
        self.prompt().contains("You are a semantic analyzer")
    }

    /// Whether it asks for yes or no.
    pub fn is_choice(&self) -> bool {
        self.body.get("grammar").is_some()
    }

    pub fn schema(&self) -> Option<&Value> {
        self.body.pointer("/response_format/json_schema/schema")
    }
}

/// Holds replies back until a test opens it.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub fn wait(&self) {
        drop(self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), PATIENCE, |open| !*open));
    }
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    pieces: Vec<Vec<u8>>,
    /// Waited for before the last piece.
    gate: Option<Gate>,
    pace: Duration,
}

impl Reply {
    /// Streams `text` word by word, and ends well.
    pub fn text(text: &str) -> Self {
        Self::ending(text, "stop")
    }

    pub fn json(answer: Value) -> Self {
        Self::text(&answer.to_string())
    }

    pub fn ending(text: &str, finish_reason: &str) -> Self {
        let word = |word| json!({"choices": [{"delta": {"content": word}}]});
        let mut pieces: Vec<_> = text.split_inclusive(' ').map(|w| event(&word(w))).collect();
        let finish = json!({"choices": [{"delta": {}, "finish_reason": finish_reason}]});
        pieces.push(event(&finish) + "data: [DONE]\n\n");
        Self::raw(pieces)
    }

    /// Yes or no, with this probability of yes.
    pub fn choice(yes: f64) -> Self {
        let word = if yes >= 0.5 { "Yes" } else { "No" };
        let top = json!([{"token": "Yes", "logprob": yes.ln()}, {"token": "No", "logprob": (1.0 - yes).ln()}]);
        Self::raw([event(
            &json!({"choices": [{"delta": {"content": word}, "finish_reason": "stop",
            "logprobs": {"content": [{"token": word, "top_logprobs": top}]}}]}),
        )])
    }

    /// An event stream of exactly these pieces, each sent by itself.
    pub fn raw<T: Into<Vec<u8>>>(pieces: impl IntoIterator<Item = T>) -> Self {
        Self {
            status: 200,
            headers: vec![("Content-Type".into(), "text/event-stream".into())],
            pieces: pieces.into_iter().map(Into::into).collect(),
            gate: None,
            pace: Duration::ZERO,
        }
    }

    /// A reply that is not streamed.
    pub fn whole(status: u16, body: Value) -> Self {
        let headers = vec![("Content-Type".into(), "application/json".into())];
        Self { status, headers, ..Self::raw([body.to_string()]) }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::whole(status, json!({"error": {"message": message}}))
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sends all but the end, which follows once the gate is open.
    pub fn held(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    /// Waits this long before each piece.
    pub fn paced(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    fn send(self, stream: &mut TcpStream) -> std::io::Result<()> {
        let headers: String = self.headers.iter().map(|(k, v)| format!("{k}: {v}\r\n")).collect();
        let head = format!("HTTP/1.1 {} Mock\r\nConnection: close\r\n{headers}\r\n", self.status);
        stream.write_all(head.as_bytes())?;
        for (sent, piece) in self.pieces.iter().enumerate() {
            if let Some(gate) = self.gate.as_ref().filter(|_| sent + 1 == self.pieces.len()) {
                gate.wait();
            }
            thread::sleep(self.pace);
            stream.write_all(piece)?;
        }
        Ok(())
    }
}

pub fn event(data: &Value) -> String {
    format!("data: {data}\n\n")
}

impl Server {
    pub fn start(script: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Self { port, log: Arc::default(), stopped: Arc::default() };
        let (log, stopped, script) = (server.log.clone(), server.stopped.clone(), Arc::new(script));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                if stopped.load(Ordering::SeqCst) {
                    break;
                }
                let (log, script) = (log.clone(), script.clone());
                thread::spawn(move || {
                    let mut asked = read(&stream)?;
                    let mut all = log.0.lock().unwrap();
                    asked.index = all.len();
                    all.push(asked.clone());
                    drop(all);
                    log.1.notify_all();
                    stream.set_nodelay(true).ok()?;
                    script(&asked).send(&mut stream).ok()
                });
            }
        });
        server
    }

    /// Answers `two-step` with this prose, and then with 1 for these DASP classes, by id.
    pub fn two_step(prose: &str, present: &[&str]) -> Self {
        let (prose, verdicts) = (prose.to_owned(), analysis(present));
        Self::start(move |asked| Reply::text(if asked.is_analysis() { &verdicts } else { &prose }))
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// What `--model` takes.
    pub fn model(&self, name: &str) -> String {
        format!("{name}@{}", self.url())
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.log.0.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_for(&self, requests: usize) {
        let all = self.log.0.lock().unwrap();
        let (all, _) =
            self.log.1.wait_timeout_while(all, PATIENCE, |all| all.len() < requests).unwrap();
        assert!(all.len() >= requests, "only {} of {requests} requests came", all.len());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, which then closes its port.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// An analyzer's answer with 1 for these DASP classes, by id.
pub fn analysis(present: &[&str]) -> String {
    let dasp = solscope::host::presets::Presets::prompts().under(None).taxonomy("dasp").unwrap();
    let bit = |id: &str| u8::from(present.contains(&id));
    dasp.classes.iter().map(|class| format!("{}: {}\n", class.name, bit(&class.id))).collect()
}

fn read(stream: &TcpStream) -> Option<Asked> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; header(&head, "content-length").map_or(0, |n| n.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    Some(Asked {
        path: head.first()?.split(' ').nth(1)?.into(),
        authorization: header(&head, "authorization").map(String::from),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        head,
        bytes: body,
        index: 0,
    })
}

fn header<'a>(head: &'a [String], name: &str) -> Option<&'a str> {
    let mut fields = head.iter().filter_map(|line| line.split_once(": "));
    fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
