//! Writes one answer, token by token.

use anyhow::{Context, Result};

use super::{Model, Sampler, Token, answer::Answer, draft, grammar::Grammar};
use crate::{domain::Ending, engine::Event};

/// Tokens that are tried against a grammar one by one, before the whole vocabulary is.
const SINGLE_TRIES: usize = 12;

pub struct Writer {
    pub sampler: Sampler,
    pub grammar: Option<Grammar>,
    pub answer: Answer,
}

impl Writer {
    /// Draws the token at a position of the answer, and says whether that ends it.
    pub fn write(
        &mut self,
        model: &Model,
        logits: &[f32],
        position: usize,
        events: &mut Vec<Event>,
    ) -> Result<(Token, Option<Ending>)> {
        let token = self.draw(model, logits, position).context(NO_NUMBERS)?;
        let vocab = model.llama.vocab();
        let endless = self.is_endless(model);
        let mut grammar = self.grammar.as_mut().filter(|_| !self.answer.is_thinking());
        if model.tokenizer.ends.contains(&token) || (grammar.is_some() && vocab.is_eog(token)) {
            return Ok((token, Some(Ending::Answered)));
        }
        if let Some(grammar) = &mut grammar {
            grammar.accept(token)?;
        }
        let ending = self.answer.push(&model.piece(token), events).filter(|_| !endless);
        let complete = grammar.is_some_and(|grammar| grammar.is_complete(model));
        Ok((token, if complete { Some(Ending::Answered) } else { ending }))
    }

    /// A guess at the tokens after these: what the grammar forces, or else a quotation's rest.
    pub fn guess(&mut self, model: &Model, tokens: &[Token]) -> Vec<Token> {
        let grammar = self.grammar.as_mut().filter(|_| !self.answer.is_thinking());
        let forced = grammar.map(|grammar| grammar.forced(model)).unwrap_or_default();
        let mut forced = model.continuation(&forced, false);
        // The last one tends to merge with what follows.
        forced.pop();
        let quoted = draft::look_up(tokens);
        if quoted.starts_with(&forced) { quoted.to_vec() } else { forced }
    }

    fn is_endless(&self, model: &Model) -> bool {
        model.load.trial.full_length && self.grammar.is_none()
    }

    /// Drawing again without a refused token is the same as drawing from the masked distribution.
    fn draw(&mut self, model: &Model, logits: &[f32], position: usize) -> Option<Token> {
        let vocab = model.llama.vocab();
        let ends = if self.is_endless(model) { &model.tokenizer.ends[..] } else { &[] };
        let mut logits = std::borrow::Cow::from(logits);
        for token in vocab.suppress_tokens().iter().chain(ends) {
            *logits.to_mut().get_mut(token.0 as usize)? = f32::NEG_INFINITY;
        }
        if let Some(grammar) = self.grammar.as_mut().filter(|_| !self.answer.is_thinking()) {
            for _ in 0..if self.sampler.has_nucleus() { 0 } else { SINGLE_TRIES } {
                let token = self.sampler.pick(&logits, position)?;
                if grammar.allows(token) {
                    return Some(token);
                }
                logits.to_mut()[token.0 as usize] = f32::NEG_INFINITY;
            }
            grammar.mask(logits.to_mut());
        }
        self.sampler.pick(&logits, position)
    }
}

pub const NO_NUMBERS: &str = "the model computes no numbers; its file may be damaged";
