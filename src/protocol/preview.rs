//! What a model would be sent, found by running the protocol with nobody behind it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{sync::mpsc, task::unconstrained};
use tokio_util::sync::CancellationToken;

use super::{Cast, Heard, Listener, Protocol, Task};
use crate::{
    domain::{Ending, Prompt},
    engine::{Engine, EngineInfo, Event, Outcome, Request, Shape, Stream},
    host::files::MIB,
};

/// Each question repeats the contract, so those on a huge one would fill the memory.
const MOST_BYTES: usize = 64 * MIB as usize;

#[derive(Default)]
struct Nobody {
    info: EngineInfo,
    heard: AtomicUsize,
}

impl Engine for Nobody {
    fn info(&self) -> &EngineInfo {
        &self.info
    }

    fn generate(&self, request: Request) -> Stream {
        let bytes = match &request.prompt {
            Prompt::Chat(messages) => messages.iter().map(|message| message.content.len()).sum(),
            Prompt::Raw(text) => text.len(),
        };
        let heard = self.heard.fetch_add(bytes, Ordering::Relaxed);
        let (text, ending) = match request.shape {
            _ if heard > MOST_BYTES => ("", Ending::Cancelled),
            Shape::Free => ("‹the model's answer›", Ending::Answered),
            Shape::Choice(_) => ("No", Ending::Answered),
            Shape::Json(_) => ("", Ending::Cancelled),
        };
        let (events, stream) = mpsc::unbounded_channel();
        let done = Event::Done(Outcome { ending, ..Outcome::default() });
        let _ = events.send(Event::Text(text.into())).and_then(|()| events.send(done));
        stream
    }
}

impl Protocol {
    /// Each request with its step's name, as far as they can be known without a structured answer.
    pub fn preview(&self, task: &Task) -> Vec<(String, Request)> {
        let nobody: Arc<dyn Engine> = Arc::new(Nobody::default());
        let cast: Cast = self.parts().into_iter().map(|part| (part, nobody.clone())).collect();
        let asked = Mutex::new(Vec::new());
        let hear = |step: &str, heard: Heard| {
            if let Heard::Asked(request) = heard {
                asked.lock().push((step.to_owned(), request.clone()));
            }
        };
        let listener = Listener { hear: &hear, cancel: &CancellationToken::new() };
        let mut attempt = std::pin::pin!(unconstrained(self.attempt(task, &cast, listener)));
        // Every answer is there at once, so a poll that gives way has only been fair to others.
        while attempt.as_mut().now_or_never().is_none() {}
        std::mem::take(&mut asked.lock())
    }
}
