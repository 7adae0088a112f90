//! From a prompt to tokens, such that only the template can write a control token.

use aho_corasick::AhoCorasick;
use anyhow::Result;
use llama_cpp_2::{model::LlamaModel, token_type::LlamaTokenAttr as Attr};

use super::{
    Model, Token,
    template::{Rendered, Start},
};
use crate::domain::{Message, Prompt};

pub struct Tokenizer {
    /// The texts of control tokens, and of tags such as `<think>`.
    specials: AhoCorasick,
    /// Marks where a special text is cut in two, so that it is tokenised as plain text.
    cut: String,
    /// Tokens that end an answer.
    pub ends: Vec<Token>,
    /// The token of each printable ASCII character that has one.
    pub characters: Vec<(Token, u8)>,
}

impl Tokenizer {
    pub fn of(llama: &LlamaModel) -> Result<Self> {
        let vocab = llama.vocab();
        let (mut specials, mut ends, mut characters) = (Vec::new(), Vec::new(), Vec::new());
        for token in vocab.tokens() {
            let (attr, piece) = (vocab.attr(token), vocab.token_to_piece(token, true, None));
            let tag = attr.contains(Attr::UserDefined) && matches!(piece[..], [b'<' | b'[', ..]);
            // RWKV's files call a blank line the end of a turn, but its answers have paragraphs.
            let blank = piece == b"\n\n";
            if vocab.is_eog(token) && !blank {
                ends.push(token);
            }
            if let [character @ b' '..=b'~'] = piece[..] {
                characters.push((token, character));
            } else if (tag || attr.intersects(Attr::Control | Attr::Unknown)) && !blank {
                specials.extend(vocab.text(token).and_then(|text| text.to_str().ok()));
            }
        }
        if llama.meta_val_str("tokenizer.ggml.model").is_ok_and(|kind| kind == "rwkv") {
            ends.push(Token::new(0));
        }
        specials.retain(|text| text.chars().count() > 1);
        let cut = uuid::Uuid::new_v4().simple().to_string();
        Ok(Self { specials: AhoCorasick::new(specials)?, cut, ends, characters })
    }

    fn defuse(&self, text: &str) -> String {
        let starts = self.specials.find_overlapping_iter(text).map(|found| found.start());
        let mut cuts: Vec<usize> = starts.map(|start| text.ceil_char_boundary(start + 1)).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let (mut defused, mut from) = (String::new(), 0);
        for cut in cuts {
            defused.extend([&text[from..cut], &self.cut]);
            from = cut;
        }
        defused + &text[from..]
    }
}

impl Model {
    /// The tokens that the model reads for a prompt.
    pub fn tokens(&self, prompt: &Prompt, thinking: bool) -> Result<Vec<Token>> {
        Ok(self.prepare(prompt, if thinking { Start::Thinking } else { Start::Prose })?.0)
    }

    /// A token's bytes, which need not be whole characters.
    pub fn piece(&self, token: Token) -> Vec<u8> {
        self.llama.vocab().token_to_piece(token, true, None)
    }

    pub(super) fn prepare(&self, prompt: &Prompt, start: Start) -> Result<(Vec<Token>, Rendered)> {
        let defuse = |message: &Message| Message {
            role: message.role,
            content: self.tokenizer.defuse(&message.content),
        };
        let rendered = match prompt {
            Prompt::Chat(messages) => {
                self.template.render(&messages.iter().map(defuse).collect::<Vec<_>>(), start)?
            }
            Prompt::Raw(text) => {
                Rendered { text: self.tokenizer.defuse(text), ..Rendered::default() }
            }
        };
        let vocab = self.llama.vocab();
        let mut parts = rendered.text.split(&self.tokenizer.cut);
        let mut tokens = vocab.tokenize(parts.next().unwrap_or_default().as_bytes(), false, true);
        tokens.extend(parts.flat_map(|part| self.continuation(part, true)));
        let written = tokens.iter().take_while(|&&token| token == vocab.bos()).count();
        let wanted = written > 0 || vocab.should_add_bos();
        tokens.splice(..written, wanted.then(|| vocab.bos()));
        Ok((tokens, rendered))
    }

    /// Tokenises text that follows other text: without the space that SentencePiece puts first.
    pub(super) fn continuation(&self, text: &str, specials: bool) -> Vec<Token> {
        let tokenize = |text: &str| self.llama.vocab().tokenize(text.as_bytes(), false, specials);
        match tokenize(&format!("\n{text}")).strip_prefix(&tokenize("\n")[..]) {
            Some(tokens) => tokens.to_vec(),
            None => tokenize(text),
        }
    }
}
