//! Naming, reading, downloading and converting models.

mod conversion;
mod downloads;
mod headers;
mod hub;
mod names;

use std::{fs, path::PathBuf, process::Command};

use serde_json::Value;

use crate::support::{Home, Ran, repository};

/// A random-weight Llama checkpoint (`llama`), a PEFT adapter for it (`adapter`), and what
/// Transformers and PEFT predict with them. `scripts/peft_reference.py fixture` writes them.
pub fn fixture(path: &str) -> PathBuf {
    repository("tests/fixtures/tuning").join(path)
}

/// Copies a fixture's folder into `home`, under the same name.
pub fn install(home: &Home, folder: &str) {
    for file in fs::read_dir(fixture(folder)).unwrap().map(Result::unwrap) {
        home.write(
            &format!("{folder}/{}", file.file_name().display()),
            fs::read(file.path()).unwrap(),
        );
    }
}

/// A command that sees only the models in `home`, and no hub.
pub fn command(home: &Home, line: &str) -> Command {
    let mut command = home.command(line);
    let inherited =
        ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_ASSETS_CACHE", "HF_TOKEN", "HF_TOKEN_PATH"];
    inherited.iter().fold(&mut command, |command, name| command.env_remove(name));
    command.env("HOME", home.path("")).env("HF_HOME", home.path("hf")).env("HF_HUB_OFFLINE", "1");
    command.env("OLLAMA_MODELS", home.path("ollama"));
    command
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> Ran {
    let ran = Ran::of(command);
    assert_eq!(ran.code, Some(0), "{}", ran.err);
    ran
}

#[track_caller]
pub fn fails_with(command: &mut Command, cause: &str) {
    ends_with(command, 1, cause);
}

#[track_caller]
pub fn ends_with(command: &mut Command, code: i32, cause: &str) {
    let ran = Ran::of(command);
    assert_eq!(ran.code, Some(code), "{}", ran.err);
    let last = ran.err.lines().last().unwrap_or_default();
    assert!(last.contains(cause), "`{cause}` is not in the last line of:\n{}", ran.err);
}

#[track_caller]
pub fn info(home: &Home, model: &str) -> Value {
    let ran = succeeds(&mut command(home, &format!("models info {model} --format json")));
    serde_json::from_str(&ran.out).unwrap()
}

pub fn edit_json(home: &Home, file: &str, change: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_str(&home.read(file)).unwrap();
    change(&mut json);
    home.write(file, json.to_string());
}
