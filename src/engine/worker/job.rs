//! One request inside the worker, from its prompt to its outcome.

use std::{collections::BTreeSet, time::Instant};

use anyhow::{Context, Result, ensure};

use super::{
    Model, RequestId, Sampler, Token,
    answer::Answer,
    choice::Choice,
    grammar::Grammar,
    template::Start,
    writer::{NO_NUMBERS, Writer},
};
use crate::{
    domain::{Ending, Timings},
    engine::{Event, LoopGuard, Outcome, Request, Shape},
};

/// A prompt that leaves less room than this for its answer is too long.
const LEAST_ANSWER: usize = 256;
/// Room is planned for an answer of this length. Longer ones take what is free.
const USUAL_ANSWER: usize = 512;

pub struct Job {
    pub id: RequestId,
    /// The prompt, then the answer so far.
    pub tokens: Vec<Token>,
    pub prompt: usize,
    /// The most tokens that the answer may have.
    pub limit: usize,
    /// Lengths at which other prompts branch off, for a cache that cannot be cut back later.
    pub branches: BTreeSet<usize>,
    pub events: Vec<Event>,
    task: Task,
    cut_by_context: bool,
    started: Option<Instant>,
    first_token_ms: Option<u32>,
    reported: Option<usize>,
}

enum Task {
    Write(Box<Writer>),
    Choose(Choice),
}

/// What a job wants after it has seen logits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// It has added one token.
    GoOn,
    /// Its tokens after the prompt are others now.
    StartOver,
    Done,
}

impl Job {
    pub fn new(model: &Model, id: RequestId, request: &Request) -> Result<Self, Outcome> {
        let job = Self::prepare(model, id, request).map_err(failure)?;
        let least = LEAST_ANSWER.min(request.sampling.max_tokens as usize).min(model.context / 4);
        if job.cut_by_context && job.limit < least.max(1) {
            let holder = if model.short_of_memory { "the free memory" } else { "the context" };
            let problem = format!(
                "the prompt has {} tokens, and {holder} holds {} with the answer",
                job.prompt, model.context
            );
            let timings = Timings { prompt_tokens: job.prompt as u32, ..Timings::default() };
            return Err(Outcome { timings, ..Outcome::unanswered(Ending::TooLong, problem) });
        }
        Ok(job)
    }

    fn prepare(model: &Model, id: RequestId, request: &Request) -> Result<Self> {
        let Request { prompt, sampling, shape, stop } = request;
        let start = match shape {
            Shape::Free | Shape::Json(_) if sampling.thinking => Start::Thinking,
            Shape::Free => Start::Prose,
            _ => Start::Fixed,
        };
        let (tokens, rendered) = model.prepare(prompt, start)?;
        ensure!(!tokens.is_empty(), "the prompt is empty");
        let write = |grammar| {
            let answer = Answer::new(&rendered, stop);
            let writer = Writer { sampler: Sampler(*sampling), grammar, answer };
            (sampling.max_tokens.max(1) as usize, Task::Write(Box::new(writer)))
        };
        let (wanted, task) = match shape {
            Shape::Free => write(None),
            Shape::Json(schema) => write(Some(Grammar::of(model, schema)?)),
            Shape::Choice(words) => {
                Choice::of(model, words).map(|choice| (choice.depth(), Task::Choose(choice)))?
            }
        };
        let room = model.context.saturating_sub(tokens.len());
        Ok(Self {
            id,
            prompt: tokens.len(),
            tokens,
            limit: wanted.min(room),
            branches: BTreeSet::new(),
            events: Vec::new(),
            task,
            cut_by_context: room < wanted,
            started: None,
            first_token_ms: None,
            reported: None,
        })
    }

    /// What a fork can give it. The last token is always computed anew, for its logits.
    pub fn prefix(&self) -> &[Token] {
        &self.tokens[..self.tokens.len() - 1]
    }

    pub fn written(&self) -> usize {
        self.tokens.len() - self.prompt
    }

    /// How many more tokens it is expected to write.
    pub fn growth(&self) -> usize {
        self.limit.saturating_sub(self.written()).min(USUAL_ANSWER)
    }

    /// Notes that this much of the prompt is read. The first call starts its clock.
    pub fn reading(&mut self, done: usize) {
        self.started.get_or_insert_with(Instant::now);
        let done = done.min(self.prompt);
        if self.reported < Some(done) {
            self.reported = Some(done);
            self.events.push(Event::Reading { done: done as u32, total: self.prompt as u32 });
        }
    }

    /// Tokens that probably come next.
    pub fn guess(&mut self, model: &Model) -> Vec<Token> {
        let Task::Write(writer) = &mut self.task else { return Vec::new() };
        let mut guess = writer.guess(model, &self.tokens);
        guess.truncate(self.limit - self.written() - 1);
        guess
    }

    /// Takes the logits that follow its last token.
    pub fn advance(&mut self, model: &Model, logits: &[f32]) -> Next {
        self.first_token_ms = self.first_token_ms.or(Some(self.elapsed_ms()));
        self.try_advance(model, logits).unwrap_or_else(|error| self.finish(failure(error)))
    }

    fn try_advance(&mut self, model: &Model, logits: &[f32]) -> Result<Next> {
        let position = self.written();
        let outcome = match &mut self.task {
            Task::Write(writer) => {
                let (token, ending) = writer.write(model, logits, position, &mut self.events)?;
                self.tokens.push(token);
                match ending {
                    None if position + 1 < self.limit => return Ok(Next::GoOn),
                    None => self.truncated(model),
                    Some(Ending::Looped) => Outcome::unanswered(Ending::Looped, LoopGuard::PROBLEM),
                    Some(ending) => Outcome { ending, ..Outcome::default() },
                }
            }
            Task::Choose(choice) => {
                self.tokens.truncate(self.prompt);
                if let Some(branch) = choice.weigh(logits).filter(|next| next.len() < self.limit) {
                    self.tokens.extend(branch);
                    return Ok(Next::StartOver);
                }
                let (word, probabilities) = choice.result().context(NO_NUMBERS)?;
                self.events.push(Event::Text(word.into()));
                Outcome { probabilities: Some(probabilities), ..Outcome::default() }
            }
        };
        Ok(self.finish(outcome))
    }

    fn truncated(&self, model: &Model) -> Outcome {
        let problem = match self.cut_by_context {
            true => format!("the answer filled the context of {} tokens", model.context),
            false => format!("the answer reached its limit of {} tokens", self.limit),
        };
        Outcome::unanswered(Ending::Truncated, problem)
    }

    pub fn finish(&mut self, outcome: Outcome) -> Next {
        if let Task::Write(writer) = &mut self.task {
            writer.answer.finish(&mut self.events);
        }
        let timings = Timings {
            prompt_tokens: self.prompt as u32,
            tokens: self.written().max(self.first_token_ms.is_some().into()) as u32,
            first_token_ms: self.first_token_ms.unwrap_or(0),
            total_ms: self.elapsed_ms(),
        };
        self.events.push(Event::Done(Outcome { timings, ..outcome }));
        Next::Done
    }

    fn elapsed_ms(&self) -> u32 {
        self.started.map_or(0, |started| started.elapsed().as_millis() as u32)
    }
}

pub fn failure(error: anyhow::Error) -> Outcome {
    Outcome::unanswered(Ending::Failed, format!("{error:#}"))
}
