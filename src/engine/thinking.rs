//! Keeps a model's reasoning apart from its answer.

use super::Event;

pub(super) const OPEN: &str = "<think>";
pub(super) const CLOSE: &str = "</think>";

/// Splits a leading `<think>…</think>` off a stream, however the stream is cut into pieces.
///
/// A tag later in the answer stays text: the model may be quoting a contract.
#[derive(Clone, Debug, Default)]
pub struct Thinking {
    place: Place,
    /// What may yet turn out to be part of a tag.
    held: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Start,
    Inside,
    JustAfter,
    Answer,
}

impl Thinking {
    pub fn new() -> Self {
        Self::default()
    }

    /// For a prompt whose template has already opened the tag.
    pub fn opened() -> Self {
        Self { place: Place::Inside, held: String::new() }
    }

    /// A whole text's thinking and answer.
    pub fn split(text: &str) -> (String, String) {
        let mut splitter = Self::new();
        let (mut thinking, mut answer) = (String::new(), String::new());
        for event in splitter.push(text).into_iter().chain(splitter.finish()) {
            match event {
                Event::Thinking(text) => thinking += &text,
                Event::Text(text) => answer += &text,
                _ => {}
            }
        }
        (thinking, answer)
    }

    /// Whether the reasoning has begun and not ended.
    pub fn is_inside(&self) -> bool {
        self.place == Place::Inside
    }

    /// Takes the next piece, and gives the [`Event::Thinking`] and [`Event::Text`] now certain.
    pub fn push(&mut self, text: &str) -> Vec<Event> {
        self.held += text;
        let mut events = Vec::new();
        if self.place == Place::Start {
            self.look_for_opening();
        }
        if self.place == Place::Inside {
            events.extend(self.take_thought());
        }
        if self.place == Place::JustAfter {
            self.held = self.held.trim_start().into();
            if !self.held.is_empty() {
                self.place = Place::Answer;
            }
        }
        if self.place == Place::Answer {
            events.extend(self.finish());
        }
        events
    }

    /// What was still held back when the stream ended.
    pub fn finish(&mut self) -> Option<Event> {
        let event = if self.is_inside() { Event::Thinking } else { Event::Text };
        (!self.held.is_empty()).then(|| event(std::mem::take(&mut self.held)))
    }

    fn look_for_opening(&mut self) {
        let start = self.held.trim_start();
        if let Some(thought) = start.strip_prefix(OPEN) {
            (self.held, self.place) = (thought.into(), Place::Inside);
        } else if !OPEN.starts_with(start) {
            self.place = Place::Answer;
        }
    }

    fn take_thought(&mut self) -> Option<Event> {
        let close = self.held.find(CLOSE);
        let end = close.unwrap_or_else(|| self.held.len() - begun(&self.held, CLOSE));
        let thought: String = self.held.drain(..end).collect();
        if close.is_some() {
            self.held.drain(..CLOSE.len());
            self.place = Place::JustAfter;
        }
        (!thought.is_empty()).then_some(Event::Thinking(thought))
    }
}

/// How many bytes at the end of `text` could be the start of `marker`.
pub(super) fn begun(text: &str, marker: &str) -> usize {
    let starts = marker.char_indices().rev().map(|(length, _)| &marker[..length]);
    starts.into_iter().find(|start| text.ends_with(start)).map_or(0, str::len)
}
