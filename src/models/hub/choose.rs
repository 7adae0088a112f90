//! Which of a repository's files make the model. The hub's listing and the cache's go through
//! the same choice.

use anyhow::{Result, ensure};

use super::Repository;
use crate::models::{convert::cannot_convert, gguf};

/// Where none is named, in order.
const PREFERRED: [&str; 5] = ["Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q8_0"];

const BESIDE_WEIGHTS: [&str; 7] = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    "model.safetensors.index.json",
];

/// Every part of the GGUF with this quantisation. A model that lacks a part is passed over.
pub fn gguf(names: &[String], quantisation: Option<&str>) -> Option<Vec<String>> {
    let whole = |name: &&String| gguf::part_names(name).iter().all(|part| names.contains(part));
    let models: Vec<&String> =
        names.iter().filter(|name| gguf::is_model_file(name)).filter(whole).collect();
    // The shortest name is the plain one: no `UD-` variant, and unsplit where both exist.
    let with = |quantisation: &str| {
        models.iter().filter(|name| is_named(name, quantisation)).min_by_key(|name| name.len())
    };
    let chosen = match quantisation {
        Some(quantisation) => with(quantisation),
        None => PREFERRED.into_iter().find_map(with).or(models.first()),
    };
    chosen.map(|name| gguf::part_names(name))
}

/// `Q4_K` does not name `Q4_K_M`, nor `F16` `BF16`. A whole file name does too.
fn is_named(file: &str, quantisation: &str) -> bool {
    let (file, wanted) = (gguf::stem(file).to_lowercase(), gguf::stem(quantisation).to_lowercase());
    file.match_indices(&wanted).any(|(at, _)| {
        !file[..at].ends_with(char::is_alphanumeric)
            && !file[at + wanted.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
    })
}

/// What can stand after the colon.
pub fn quantisations(names: &[String]) -> Vec<&str> {
    let models = names.iter().filter(|name| gguf::is_model_file(name));
    let mut ends: Vec<&str> =
        models.filter_map(|name| gguf::stem(name).rsplit(['-', '.', '/']).next()).collect();
    ends.sort_unstable();
    ends.dedup();
    ends
}

pub fn converts_to(quantisation: Option<&str>) -> bool {
    quantisation.is_none_or(|wanted| wanted.eq_ignore_ascii_case("Q8_0"))
}

/// A checkpoint's weights, and what Transformers needs beside them.
pub fn checkpoint(repository: &Repository, names: &[String]) -> Result<Vec<String>> {
    let is_weights = |name: &str| {
        name.starts_with("model") && name.ends_with(".safetensors") && !name.contains('/')
    };
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    ensure!(
        names.iter().any(|name| is_weights(name)) && has("config.json") && has("tokenizer.json"),
        cannot_convert(
            repository.as_str(),
            "it has no GGUF, nor safetensors with a tokenizer.json"
        )
    );
    let wanted = |name: &&String| is_weights(name) || BESIDE_WEIGHTS.contains(&name.as_str());
    Ok(names.iter().filter(wanted).cloned().collect())
}
