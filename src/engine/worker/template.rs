//! Puts a conversation into the form that a model was trained on.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use llama_cpp_2::model::LlamaModel;
use minijinja::{Environment, Error, ErrorKind, Value, context, syntax::SyntaxConfig};
use regex::Regex;

use super::Token;
use crate::{
    domain::{Message, Role},
    engine::thinking::{CLOSE, OPEN},
};

const NEXT_TURN: &str = "\n\nUser:";

pub enum Template {
    Jinja(Box<Environment<'static>>),
    /// `System: …\n\nUser: …\n\nAssistant:`, for a model without a template.
    Plain,
    /// The same, with RWKV's rules for blank lines and thinking.
    Rwkv,
}

/// What the answer may begin with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Thinking,
    Prose,
    /// JSON or a choice, from its first character.
    Fixed,
}

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// The prompt ends inside `<think>`.
    pub thinking: bool,
    /// The prompt ends in a tag that lacks its `>`, which the model adds itself.
    pub open_tag: bool,
    pub stop: Option<&'static str>,
}

impl Template {
    pub fn of(llama: &LlamaModel, custom: Option<&str>) -> Result<Self> {
        let architecture = llama.meta_val_str("general.architecture").unwrap_or_default();
        let own = llama.meta_val_str("tokenizer.chat_template").ok();
        let source = match custom {
            None if architecture.starts_with("rwkv") => return Ok(Self::Rwkv),
            // Some files hold only the name of a format.
            None => own.as_deref().filter(|source| source.contains('{')),
            custom => custom,
        };
        let Some(source) = source else { return Ok(Self::Plain) };
        let piece = |token: Token| match token.0 {
            ..0 => String::new(),
            _ => String::from_utf8_lossy_owned(llama.vocab().token_to_piece(token, true, None)),
        };
        let mut jinja = environment(source).map_err(advise)?;
        jinja.add_global("bos_token", piece(llama.vocab().bos()));
        jinja.add_global("eos_token", piece(llama.vocab().eos()));
        Ok(Self::Jinja(Box::new(jinja)))
    }

    pub fn render(&self, messages: &[Message], start: Start) -> Result<Rendered> {
        let think = start == Start::Thinking;
        let stop = Some(NEXT_TURN);
        Ok(match self {
            Self::Jinja(jinja) => {
                let mut text = fill_whole(jinja, messages, think)?;
                let opened = text.trim_end().ends_with(OPEN);
                if opened && !think {
                    text += &format!("\n{CLOSE}\n\n");
                }
                Rendered { text, thinking: opened && think, ..Rendered::default() }
            }
            Self::Plain => {
                Rendered { text: turns(messages, str::to_owned), stop, ..Rendered::default() }
            }
            Self::Rwkv => {
                let tags = match start {
                    Start::Thinking => " <think",
                    Start::Prose => " <think></think",
                    Start::Fixed => " <think></think>\n",
                };
                let text = turns(messages, without_blank_lines) + tags;
                Rendered { text, thinking: think, open_tag: start != Start::Fixed, stop }
            }
        })
    }
}

/// Jinja as Hugging Face's `transformers` sets it up.
fn environment(source: &str) -> Result<Environment<'static>, Error> {
    // `generation` only marks text for training.
    static GENERATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\{%[-+]?\s*)(end)?generation(\s*[-+]?%\})").expect("a valid pattern")
    });
    let source = GENERATION.replace_all(source, |tag: &regex::Captures| {
        let word = if tag.get(2).is_some() { "endif" } else { "if true" };
        format!("{}{word}{}", &tag[1], &tag[3])
    });
    let mut jinja = Environment::new();
    jinja.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    // In Python, `none` is not iterable.
    jinja.add_test("iterable", |value: Value| !value.is_none() && value.try_iter().is_ok());
    jinja.add_function("raise_exception", |reason: String| {
        Err::<Value, _>(Error::new(ErrorKind::InvalidOperation, reason))
    });
    // Today's date would make the same seed give another answer tomorrow.
    jinja.add_function("strftime_now", |format: String| {
        let parts = [("%Y", "2025"), ("%m", "01"), ("%d", "01"), ("%B", "January"), ("%b", "Jan")];
        parts.iter().fold(format.replace("%-d", "1"), |date, (code, part)| date.replace(code, part))
    });
    jinja.add_template_owned("chat", source.into_owned())?;
    Ok(jinja)
}

/// How a template takes a message's content.
#[derive(Clone, Copy)]
enum Content {
    Text,
    /// A list of typed parts, as for a model that also sees images.
    Parts,
}

/// Tries the forms that templates expect, until one loses no message. Where a template refuses
/// or drops the system message, that opens the user's turn instead.
fn fill_whole(jinja: &Environment, messages: &[Message], think: bool) -> Result<String> {
    let merged = match messages {
        [system, user, rest @ ..] if system.role == Role::System => {
            let content = format!("{}\n\n{}", system.content, user.content);
            Some([&[Message { role: user.role, content }], rest].concat())
        }
        _ => None,
    };
    let mut failure = None;
    for content in [Content::Text, Content::Parts] {
        for messages in [Some(messages), merged.as_deref()].into_iter().flatten() {
            let fill = |messages: &[Message]| fill(jinja, messages, content, think);
            let counts = |index: usize, text: &String| {
                let mut changed = messages.to_vec();
                changed[index].content.push('x');
                fill(&changed).is_ok_and(|changed| changed != *text)
            };
            match fill(messages) {
                Ok(text) if (0..messages.len()).all(|index| counts(index, &text)) => {
                    return Ok(text);
                }
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
    }
    Err(failure.map_or_else(|| advise("it leaves a message out"), advise))
}

fn fill(
    jinja: &Environment,
    messages: &[Message],
    form: Content,
    think: bool,
) -> Result<String, Error> {
    let as_value = |message: &Message| {
        let text = message.content.clone();
        let content = match form {
            Content::Text => Value::from(text),
            Content::Parts => Value::from(vec![context! { type => "text", text }]),
        };
        context! { role => message.role.to_string(), content }
    };
    jinja.get_template("chat")?.render(context! {
        messages => messages.iter().map(as_value).collect::<Vec<Value>>(),
        tools => (),
        documents => (),
        add_generation_prompt => true,
        enable_thinking => think,
        thinking => think,
    })
}

fn advise(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("the chat template fails ({error}); name another in the model's `template` setting")
}

fn turns(messages: &[Message], tidy: fn(&str) -> String) -> String {
    let turn = |message: &Message| {
        let speaker = match message.role {
            Role::System => "System",
            Role::User => "User",
            Role::Assistant => "Assistant",
        };
        format!("{speaker}: {}\n\n", tidy(&message.content))
    };
    messages.iter().map(turn).collect::<String>() + "Assistant:"
}

/// To RWKV, a blank line ends a turn.
fn without_blank_lines(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
