//! From a model's bytes to events: whole characters, stop texts, thinking and loops.

use encoding_rs::{Decoder, UTF_8};

use super::template::Rendered;
use crate::{
    domain::Ending,
    engine::{Event, LoopGuard, Thinking, thinking::begun},
};

pub struct Answer {
    decoder: Decoder,
    /// The model is about to close the tag with which the prompt ends.
    open_tag: bool,
    thinking: Thinking,
    guard: LoopGuard,
    stops: Vec<String>,
    /// What may yet turn out to be a stop text.
    held: String,
}

impl Answer {
    pub fn new(rendered: &Rendered, stops: &[String]) -> Self {
        let stops = stops.iter().map(String::as_str).chain(rendered.stop);
        Self {
            decoder: UTF_8.new_decoder_without_bom_handling(),
            open_tag: rendered.open_tag,
            thinking: if rendered.thinking { Thinking::opened() } else { Thinking::new() },
            guard: LoopGuard::new(),
            stops: stops.filter(|stop| !stop.is_empty()).map(String::from).collect(),
            held: String::new(),
        }
    }

    pub fn is_thinking(&self) -> bool {
        self.thinking.is_inside()
    }

    /// Takes a token's bytes, and says whether the text has ended the answer.
    pub fn push(&mut self, bytes: &[u8], events: &mut Vec<Event>) -> Option<Ending> {
        let mut text = String::with_capacity(3 * bytes.len() + 8);
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        let text = match text.strip_prefix('>') {
            Some(rest) if self.open_tag => rest.trim_start(),
            _ => &text,
        };
        self.open_tag = false;
        for event in self.thinking.push(text) {
            match event {
                Event::Text(text) => self.held += &text,
                thought => events.push(thought),
            }
        }
        let stop = self.stops.iter().filter_map(|stop| self.held.find(stop)).min();
        let unsure = self.stops.iter().map(|stop| begun(&self.held, stop)).max().unwrap_or(0);
        let certain: String = self.held.drain(..stop.unwrap_or(self.held.len() - unsure)).collect();
        events.extend((!certain.is_empty()).then_some(Event::Text(certain)));
        if stop.is_some() {
            self.held.clear();
            return Some(Ending::Answered);
        }
        self.guard.push(text).then_some(Ending::Looped)
    }

    /// Gives what was held back. Half a character is dropped.
    pub fn finish(&mut self, events: &mut Vec<Event>) {
        events.extend(self.thinking.finish());
        events.extend((!self.held.is_empty()).then(|| Event::Text(std::mem::take(&mut self.held))));
    }
}
