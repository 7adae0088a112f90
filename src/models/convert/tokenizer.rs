//! A byte-level BPE `tokenizer.json`, as GGUF metadata.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Config, cannot_convert, read_json};
use crate::{
    host::files,
    models::gguf::{Metadata, Value},
};

const LLAMA_3_SPLIT: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";

/// `llama_token_type`
#[derive(Clone, Copy)]
enum TokenType {
    Normal = 1,
    Control = 3,
    UserDefined = 4,
    Unused = 5,
}

#[derive(Deserialize)]
struct Tokenizer {
    #[serde(default)]
    added_tokens: Vec<Added>,
    #[serde(default)]
    normalizer: Json,
    #[serde(default)]
    pre_tokenizer: Json,
    #[serde(default)]
    post_processor: Json,
    model: Json,
}

#[derive(Deserialize)]
struct Added {
    id: u64,
    content: String,
    special: bool,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, u64>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair(String, String),
}

pub fn metadata(folder: &Path, config: &Config, what: &str) -> Result<Metadata> {
    let refuse = |why| cannot_convert(what, why);
    ensure!(folder.join("tokenizer.json").is_file(), refuse("it has no tokenizer.json"));
    let mut tokenizer: Tokenizer = read_json(&folder.join("tokenizer.json"))?;
    let splitter = tokenizer
        .splitter()
        .with_context(|| refuse("its tokenizer is not a byte-level BPE of a known kind"))?;
    let bpe: Bpe = serde_json::from_value(tokenizer.model.take())
        .with_context(|| refuse("its tokenizer has no merges"))?;
    let tokens = tokens(bpe.vocab, &tokenizer.added_tokens, config.vocab_size)
        .with_context(|| refuse("its tokenizer has more tokens than the model"))?;

    let settings = folder.join("tokenizer_config.json");
    let settings: Json = if settings.is_file() { read_json(&settings)? } else { Json::Null };
    let id = |key: &str| {
        let text = settings[key].as_str().or(settings[key]["content"].as_str())?;
        tokens.iter().position(|(token, _)| token == text).map(|id| id as u64)
    };
    let stated_end = config.eos_token_id.as_u64().or(config.eos_token_id[0].as_u64());
    let ids = [
        ("ggml.bos_token_id", id("bos_token").or(config.bos_token_id)),
        ("ggml.eos_token_id", id("eos_token").or(stated_end)),
        ("ggml.unknown_token_id", id("unk_token")),
        ("ggml.padding_token_id", id("pad_token")),
    ];
    let merges = bpe.merges.into_iter().map(|merge| match merge {
        Merge::Joined(text) => Value::Text(text),
        Merge::Pair(left, right) => Value::Text(format!("{left} {right}")),
    });
    let (texts, types) = tokens
        .into_iter()
        .map(|(text, kind)| (Value::Text(text), Value::Signed(kind as i64)))
        .unzip();
    let mut keys = vec![
        ("ggml.model", "gpt2".into()),
        ("ggml.pre", splitter.into()),
        ("ggml.tokens", Value::List(texts)),
        ("ggml.token_type", Value::List(types)),
        ("ggml.merges", Value::List(merges.collect())),
        ("ggml.add_bos_token", Value::Flag(tokenizer.starts_with_a_token())),
    ];
    keys.extend(ids.into_iter().filter_map(|(key, id)| Some((key, Value::Unsigned(id?)))));
    keys.extend(chat_template(folder, &settings)?.map(|text| ("chat_template", Value::Text(text))));
    Ok(keys.into_iter().map(|(key, value)| (format!("tokenizer.{key}"), value)).collect())
}

impl Tokenizer {
    /// llama.cpp's name for the way that text is cut into words. A wrong one gives no error,
    /// only worse answers, so anything but an exact match is refused.
    fn splitter(&self) -> Option<&'static str> {
        let (last, before) = steps(&self.pre_tokenizer, "pretokenizers").split_last()?;
        let is_byte_level = self.model["type"] == "BPE"
            && self.normalizer.is_null()
            && last["type"] == "ByteLevel"
            && last["add_prefix_space"] != true;
        match (before, last["use_regex"] != false) {
            _ if !is_byte_level => None,
            ([], true) => Some("gpt-2"),
            ([digits], true) if digits["individual_digits"] == true => Some("smollm"),
            ([split], false) if split["pattern"]["Regex"] == LLAMA_3_SPLIT => Some("llama-bpe"),
            _ => None,
        }
    }

    fn starts_with_a_token(&self) -> bool {
        let steps = steps(&self.post_processor, "processors");
        steps.iter().any(|step| step["single"][0].get("SpecialToken").is_some())
    }
}

/// A stage is one step, or a sequence of them under `key`.
fn steps<'a>(stage: &'a Json, key: &str) -> &'a [Json] {
    stage[key].as_array().map_or(std::slice::from_ref(stage), Vec::as_slice)
}

/// In order of id, padded to the rows of the embedding.
fn tokens(
    vocab: HashMap<String, u64>,
    added: &[Added],
    rows: u64,
) -> Option<Vec<(String, TokenType)>> {
    let mut tokens: Vec<_> =
        (0..rows).map(|id| (format!("[PAD{id}]"), TokenType::Unused)).collect();
    for (text, id) in vocab {
        *tokens.get_mut(id as usize)? = (text, TokenType::Normal);
    }
    for Added { id, content, special } in added {
        let kind = if *special { TokenType::Control } else { TokenType::UserDefined };
        *tokens.get_mut(*id as usize)? = (content.clone(), kind);
    }
    Some(tokens)
}

fn chat_template(folder: &Path, settings: &Json) -> Result<Option<String>> {
    let file = folder.join("chat_template.jinja");
    if file.is_file() {
        return files::read_text(&file, files::MIB).map(Some);
    }
    let stated = &settings["chat_template"];
    let named = stated.as_array().and_then(|all| all.iter().find(|it| it["name"] == "default"));
    Ok(named.map_or(stated, |named| &named["template"]).as_str().map(String::from))
}
