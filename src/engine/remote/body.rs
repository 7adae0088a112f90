//! A request as JSON, in the form that its servers have turned out to take.

use std::{collections::BTreeSet, sync::LazyLock};

use parking_lot::Mutex;
use regex::Regex;
use serde_json::{Map, Value, json};

use crate::{
    domain::Prompt,
    engine::{Request, Shape},
};

/// Other servers sample with top-k, min-p or a penalty unless these say not to. OpenAI knows none.
const EXTENSIONS: &[&str] =
    &["top_k", "min_p", "repeat_penalty", "repetition_penalty", "chat_template_kwargs", "grammar"];
/// Standard fields that a request can do without, or has another way to say.
const DISPENSABLE: &[&str] = &["reasoning_effort", "stream_options", "seed", "logprobs"];

/// The fields that the servers refuse.
pub struct Dialect(Mutex<BTreeSet<&'static str>>);

impl Dialect {
    pub fn new(openai: bool) -> Self {
        Self(Mutex::new(EXTENSIONS.iter().copied().filter(|_| openai).collect()))
    }

    pub fn body(&self, model: &str, request: &Request, limit: Option<u32>) -> Value {
        let mut body = fields(model, request);
        body.extend(limit.map(|tokens| ("max_tokens".into(), tokens.into())));
        for &field in self.0.lock().iter() {
            match (field, body.shift_remove(field)) {
                ("max_tokens", Some(most)) => body.extend([("max_completion_tokens".into(), most)]),
                ("logprobs", _) => drop(body.shift_remove("top_logprobs")),
                // Function calling, as Detect Llama asked GPT-4.
                ("response_format", Some(format)) => body.extend(object(json!({
                    "tools": [{"type": "function", "function":
                        {"name": "answer", "parameters": format["json_schema"]["schema"]}}],
                    "tool_choice": {"type": "function", "function": {"name": "answer"}},
                }))),
                _ => {}
            }
        }
        body.into()
    }

    /// Takes note of the fields of `sent` that a refusal names. False if there are none.
    pub fn learn(&self, sent: &Value, refusal: &str) -> bool {
        let optional = EXTENSIONS.iter().chain(DISPENSABLE).map(|&field| (field, field));
        let replaceable =
            [("max_tokens", "Use 'max_completion_tokens'"), ("response_format", "response_format")];
        let named: Vec<_> = optional
            .chain(replaceable)
            .filter(|(field, sign)| sent.get(field).is_some() && refusal.contains(sign))
            .collect();
        self.0.lock().extend(named.iter().map(|(field, _)| field));
        !named.is_empty()
    }
}

/// Whether a server that has no room counted the token limit in.
pub fn blames_limit(refusal: &str) -> bool {
    ["in the completion", "max_tokens", "output tokens"].iter().any(|sign| refusal.contains(sign))
}

fn fields(model: &str, Request { prompt, sampling, shape, stop }: &Request) -> Map<String, Value> {
    let mut body = object(json!({
        "model": model,
        "stream": true,
        "stream_options": {"include_usage": true},
        "temperature": decimal(sampling.temperature),
        "top_p": decimal(sampling.top_p),
        "seed": sampling.seed,
        "top_k": 0,
        "min_p": 0,
        "repeat_penalty": 1,
        "repetition_penalty": 1,
    }));
    let mut add = |fields| body.extend(object(fields));
    match prompt {
        Prompt::Raw(text) => add(json!({"prompt": defuse(text)})),
        Prompt::Chat(messages) => {
            let messages =
                messages.iter().map(|m| json!({"role": m.role, "content": defuse(&m.content)}));
            add(json!({
                "messages": Value::from_iter(messages),
                "chat_template_kwargs": {"enable_thinking": sampling.thinking},
            }));
            if !sampling.thinking {
                add(json!({"reasoning_effort": "none"}));
            }
        }
    }
    match shape {
        Shape::Free => {}
        Shape::Json(schema) => add(json!({"response_format": {"type": "json_schema",
            "json_schema": {"name": "answer", "strict": true, "schema": schema}}})),
        Shape::Choice(words) => {
            let words: Vec<_> = words.iter().map(|word| json!(word).to_string()).collect();
            add(json!({"grammar": format!("root ::= {}", words.join(" | "))}));
            if matches!(prompt, Prompt::Chat(_)) {
                add(json!({"logprobs": true, "top_logprobs": 20}));
            }
        }
    }
    if !stop.is_empty() {
        add(json!({"stop": stop}));
    }
    body
}

fn object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

/// 0.7, where widening would give 0.699999988.
fn decimal(number: f32) -> f64 {
    (f64::from(number) * 1e6).round() / 1e6
}

/// Servers tokenise control tokens inside a message as such, so a space breaks up those of known families.
fn defuse(text: &str) -> std::borrow::Cow<'_, str> {
    static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(<)([|｜][\w▁]+[|｜]>|(?:start|end)_of_turn>|/?s>|[be]os>)|(\[)(/?INST\])")
            .expect("the pattern is valid")
    });
    CONTROL.replace_all(text, "$1$3 $2$4")
}
