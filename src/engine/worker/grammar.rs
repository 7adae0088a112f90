//! Holds an answer to a JSON schema.

use anyhow::{Context, Result};
use llama_cpp_2::{
    sampling::LlamaSampler,
    token::{data::LlamaTokenData, data_array::LlamaTokenDataArray},
};

use super::{Model, Token};

/// llama.cpp's rule allows half a surrogate pair, which no JSON parser accepts.
const ANY_ESCAPE: &str = r#""u" [0-9a-fA-F]{4}"#;
const WHOLE_ESCAPE: &str = r#""u" ([0-9a-cA-Ce-fE-F] [0-9a-fA-F] | [dD] [0-7]) [0-9a-fA-F]{2}"#;
const LONGEST_FORCED: usize = 48;

#[derive(Clone)]
pub struct Grammar(LlamaSampler);

impl Grammar {
    pub fn of(model: &Model, schema: &serde_json::Value) -> Result<Self> {
        let refusal = "llama.cpp cannot make a grammar of the step's JSON schema";
        let rules =
            llama_cpp_2::json_schema_to_grammar(&schema.to_string()).ok().context(refusal)?;
        let rules = rules.replace(ANY_ESCAPE, WHOLE_ESCAPE);
        LlamaSampler::grammar(&model.llama, &rules, "root").map(Self).context(refusal)
    }

    pub fn allows(&mut self, token: Token) -> bool {
        self.check([token]).all(|allowed| allowed)
    }

    /// Rules out every token that cannot come next. Slow: it tries the whole vocabulary.
    pub fn mask(&mut self, logits: &mut [f32]) {
        let allowed = self.check((0..logits.len() as i32).map(Token::new));
        for (logit, _) in logits.iter_mut().zip(allowed).filter(|(_, allowed)| !allowed) {
            *logit = f32::NEG_INFINITY;
        }
    }

    pub fn accept(&mut self, token: Token) -> Result<()> {
        self.0.try_accept(token).context("the grammar refuses a token that it had allowed")
    }

    /// Whether nothing but space could follow.
    pub fn is_complete(&mut self, model: &Model) -> bool {
        model.tokenizer.ends.iter().take(1).any(|&end| self.allows(end))
            && self.next_characters(model).iter().all(|&(_, character)| character == b' ')
    }

    /// The text that must come next, such as the rest of a key.
    pub fn forced(&mut self, model: &Model) -> String {
        let mut text = String::new();
        let mut ahead: Option<Self> = None;
        while text.len() < LONGEST_FORCED {
            let mut next = ahead.as_mut().unwrap_or(self).next_characters(model);
            next.dedup_by_key(|&mut (_, character)| character);
            let [(token, character)] = next[..] else { break };
            if ahead.get_or_insert_with(|| self.clone()).accept(token).is_err() {
                break;
            }
            text.push(character.into());
        }
        text
    }

    fn next_characters(&mut self, model: &Model) -> Vec<(Token, u8)> {
        let characters = &model.tokenizer.characters;
        let allowed = self.check(characters.iter().map(|&(token, _)| token));
        characters.iter().zip(allowed).filter_map(|(&next, ok)| ok.then_some(next)).collect()
    }

    fn check<T: IntoIterator<Item = Token>>(
        &mut self,
        tokens: T,
    ) -> impl Iterator<Item = bool> + use<T> {
        let candidates = tokens.into_iter().map(|token| LlamaTokenData::new(token, 0.0, 0.0));
        let mut candidates = LlamaTokenDataArray::from_iter(candidates, false);
        self.0.apply(&mut candidates);
        candidates.data.into_iter().map(|candidate| candidate.logit().is_finite())
    }
}
