//! Gathers one reply's chunks into events and an outcome.

use std::{sync::LazyLock, time::Instant};

use regex::Regex;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::{fault::Fault, sse::Frame};
use crate::{
    domain::{Ending, Prompt, Timings},
    engine::{Event, LoopGuard, Outcome, Request, Shape, Thinking},
};

pub struct Answer<'a> {
    request: &'a Request,
    events: &'a UnboundedSender<Event>,
    started: Instant,
    timings: Timings,
    /// Chunks with text, which stand in for tokens where a server counts none.
    pieces: u32,
    thinking: Thinking,
    guard: LoopGuard,
    finish: Option<String>,
    probabilities: Option<Vec<f64>>,
    has_text: bool,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Open,
    Done,
    Looped,
}

impl<'a> Answer<'a> {
    pub fn new(request: &'a Request, events: &'a UnboundedSender<Event>) -> Self {
        Self {
            request,
            events,
            started: Instant::now(),
            timings: Timings::default(),
            pieces: 0,
            thinking: Thinking::new(),
            guard: LoopGuard::new(),
            finish: None,
            probabilities: None,
            has_text: false,
            state: State::Open,
        }
    }

    pub fn wants_more(&self) -> bool {
        self.state == State::Open
    }

    pub fn take(&mut self, frame: Frame) -> Result<(), Fault> {
        let data = match frame {
            Frame::Error(error) => return Err(Fault::within(&error)),
            Frame::Data(data) if data == "[DONE]" => {
                self.state = State::Done;
                return Ok(());
            }
            Frame::Data(data) => data,
        };
        let chunk: Value = serde_json::from_str(&data)
            .map_err(|_| Fault::Broke(format!("it sent what is not JSON: {data}")))?;
        if !chunk["error"].is_null() || chunk["object"] == "error" {
            return Err(Fault::within(&data));
        }
        let count = |key| chunk["usage"][key].as_u64().and_then(|n| u32::try_from(n).ok());
        self.timings.prompt_tokens = count("prompt_tokens").unwrap_or(self.timings.prompt_tokens);
        self.timings.tokens = count("completion_tokens").unwrap_or(self.timings.tokens);
        self.choice(&chunk["choices"][0])
    }

    fn choice(&mut self, choice: &Value) -> Result<(), Fault> {
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        if let Some(refusal) = text(&delta["refusal"]) {
            return Err(Fault::Denied(format!("with a refusal: {refusal}")));
        }
        if let Some(thought) = text(&delta["reasoning_content"]).or(text(&delta["reasoning"])) {
            self.count(thought);
            self.send(Event::Thinking(thought.into()));
        }
        let arguments = &delta["tool_calls"][0]["function"]["arguments"];
        if let Some(piece) =
            [&delta["content"], &choice["text"], arguments].into_iter().find_map(text)
        {
            self.count(piece);
            let had_text = self.has_text;
            self.thinking.push(piece).into_iter().for_each(|event| self.send(event));
            if let (Shape::Choice(words), false, true) =
                (&self.request.shape, had_text, self.has_text)
            {
                self.probabilities = probabilities(words, &choice["logprobs"]["content"][0]);
            }
        }
        self.finish = text(&choice["finish_reason"]).map(str::to_owned).or(self.finish.take());
        Ok(())
    }

    fn count(&mut self, piece: &str) {
        if self.pieces == 0 {
            self.timings.first_token_ms = self.elapsed();
        }
        self.pieces += 1;
        if self.request.shape == Shape::Free && self.guard.push(piece) {
            self.state = State::Looped;
        }
    }

    fn send(&mut self, event: Event) {
        self.has_text |= matches!(&event, Event::Text(text) if !text.trim().is_empty());
        // Nobody listens once the request is cancelled.
        let _ = self.events.send(event);
    }

    fn elapsed(&self) -> u32 {
        self.started.elapsed().as_millis().try_into().unwrap_or(u32::MAX)
    }

    /// Checks, once the reply is over, that it was a whole one.
    pub fn end(&mut self) -> Result<(), Fault> {
        if let Some(rest) = self.thinking.finish() {
            self.send(rest);
        }
        match self.finish.as_deref() {
            _ if self.state == State::Looped => Ok(()),
            None => Err(Fault::Broke("the reply ended with no finish reason".into())),
            Some(why @ ("error" | "abort")) => {
                Err(Fault::Broke(format!("its finish reason is {why}")))
            }
            Some("content_filter") => {
                Err(Fault::Denied("that its content filter stopped the model".into()))
            }
            Some(_) => Ok(()),
        }
    }

    /// Before another try.
    pub fn take_back(&mut self) {
        if self.pieces > 0 {
            self.send(Event::Restart);
        }
    }

    pub fn outcome(self) -> Outcome {
        let tokens = if self.timings.tokens > 0 { self.timings.tokens } else { self.pieces };
        let timings = Timings { tokens, total_ms: self.elapsed(), ..self.timings };
        // A choice is made by its first word, whatever follows.
        let chosen = matches!(self.request.shape, Shape::Choice(_)) && self.has_text;
        let outcome = if let Some(least) = shortened(&self.request.prompt, timings.prompt_tokens) {
            let read = timings.prompt_tokens;
            let problem = format!(
                "the server read {read} tokens of a prompt that has about {least} or more; give it a larger context"
            );
            Outcome::unanswered(Ending::TooLong, problem)
        } else if self.state == State::Looped {
            Outcome::unanswered(Ending::Looped, LoopGuard::PROBLEM)
        } else if self.finish.as_deref() == Some("length") && !chosen {
            Outcome::unanswered(
                Ending::Truncated,
                format!("the answer was cut off after {tokens} tokens"),
            )
        } else {
            Outcome { probabilities: self.probabilities, ..Outcome::default() }
        };
        Outcome { timings, ..outcome }
    }
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Each word's share of the first token's alternatives, in any case or spacing.
fn probabilities(words: &[String], token: &Value) -> Option<Vec<f64>> {
    let alternatives = token["top_logprobs"].as_array()?;
    let mass = |word: &String| -> f64 {
        let spells = |token: &&Value| {
            token["token"].as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
        };
        let logs = alternatives.iter().filter(spells).filter_map(|token| token["logprob"].as_f64());
        logs.map(f64::exp).sum()
    };
    let masses: Vec<_> = words.iter().map(mass).collect();
    let total: f64 = masses.iter().sum();
    (total > 0.0).then(|| masses.iter().map(|mass| mass / total).collect())
}

/// The fewest tokens that the prompt can have, if the server says that it read implausibly fewer.
fn shortened(prompt: &Prompt, read: u32) -> Option<usize> {
    // Tokenisers first split text into such pieces, and merge nothing across them.
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[^\n\w]?\w+|[^\s\w]+").expect("the pattern is valid"));
    let pieces = |text: &str| PIECE.find_iter(text).count();
    let least = match prompt {
        Prompt::Raw(text) => pieces(text),
        Prompt::Chat(messages) => messages.iter().map(|message| pieces(&message.content)).sum(),
    };
    // A count that is exactly a usual context size needs less of a gap to be believed a cut.
    let at_limit = read >= 2048 && read.is_power_of_two();
    let plausible = least as f64 * if at_limit { 1.3 } else { 0.7 };
    (read > 0 && f64::from(read) < plausible).then_some(least.max(read as usize + 1))
}
