//! What `--model` takes, and what `models list` shows.

use std::fs;

use serde_json::{Value, json};
use solscope::{
    host::settings::Settings,
    models::{Fit, Memory, Spec, catalogue, hub::choose},
};

use super::{command, ends_with, fails_with, info, succeeds};
use crate::support::{Home, models::tiny};

fn listed(home: &Home) -> Vec<Value> {
    let ran = succeeds(&mut command(home, "models list --format json"));
    serde_json::from_str::<Value>(&ran.out).unwrap()["models"].as_array().unwrap().clone()
}

#[test]
fn the_catalogue_is_listed_with_nothing_downloaded() {
    let models = listed(&Home::new());
    assert_eq!(models[0]["name"], catalogue::get().default);
    assert!(models.iter().all(|model| model["here"] == "no" && model["size"].as_u64() > Some(0)));
}

#[test]
fn a_talk_has_a_small_model_of_each_family() {
    let talk: Vec<_> = catalogue::get().talk().collect();
    for family in catalogue::get().models.iter().map(|entry| &entry.card.family) {
        let covers = |entry: &&catalogue::Entry| {
            entry.card.family == *family || entry.about.contains(family)
        };
        assert!(talk.iter().any(covers), "no {family}");
    }
    assert!(talk.iter().all(|entry| entry.card.bytes < 5_000_000_000));
}

#[test]
fn a_model_fits_with_room_for_its_context() {
    let memory = Memory { total: 16_000, free: 8_000 };
    assert_eq!(
        [6_000, 7_000, 13_000].map(|it| memory.fit(it)),
        [Fit::Fits, Fit::Tight, Fit::TooLarge]
    );
}

#[test]
fn the_models_of_ollama_and_lm_studio_are_read_in_place() {
    let (home, hash) = (Home::new(), "ab".repeat(32));
    let layers = json!({"layers": [
        {"mediaType": "application/vnd.ollama.image.template", "digest": "sha256:00"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": format!("sha256:{hash}")},
    ]});
    for manifest in ["library/gemma3/1b", "library/gemma3/latest", "someone/tuned/v2"] {
        home.write(&format!("ollama/manifests/registry.ollama.ai/{manifest}"), layers.to_string());
    }
    home.write("ollama/manifests/registry.ollama.ai/library/far/cloud", r#"{"layers":null}"#);
    home.write(&format!("ollama/blobs/sha256-{hash}"), fs::read(tiny("gemma3")).unwrap());
    for file in ["rwkv-Q8_0.gguf", "mmproj-f16.gguf"] {
        home.write(
            &format!(".lmstudio/models/maker/rwkv-GGUF/{file}"),
            fs::read(tiny("rwkv7")).unwrap(),
        );
    }

    let here: Vec<_> = listed(&home).into_iter().filter(|model| model["here"] == "yes").collect();
    assert_eq!(
        here.iter().map(|model| model["name"].as_str().unwrap()).collect::<Vec<_>>(),
        [
            "ollama:gemma3:1b",
            "ollama:gemma3",
            "ollama:someone/tuned:v2",
            "lmstudio:maker/rwkv-Q8_0"
        ]
    );
    assert_eq!(info(&home, "ollama:gemma3:latest")["sha256"], hash);
    assert_eq!(info(&home, "lmstudio:maker/rwkv-GGUF")["family"], "recurrent");
    fails_with(&mut command(&home, "models info ollama:qwen"), "Ollama holds no `qwen`");
}

#[test]
fn a_served_model_is_named_without_its_url() {
    let name = "org/m:7b@https://user:secret@one.example/v1,http://two.example:8000/v1";
    let spec = Spec::parse(name, &Settings::default()).unwrap();
    assert_eq!(spec.name, "org/m:7b");
    assert_eq!(spec.endpoint().unwrap().urls.len(), 2);
}

#[test]
fn a_wrong_name_is_told_what_was_meant() {
    let home = Home::new();
    for (name, code, cause) in [
        ("qwen", 2, "`solscope models list` names them"),
        ("owner/repo", 1, "a Hugging Face repository is hf:OWNER/REPO"),
        ("hf:../../etc", 1, "is no repository"),
        ("gpt@localhost:8000", 2, "NAME@http://HOST/v1"),
        ("qwen3-4b+gone.gguf", 1, "there is no adapter at gone.gguf"),
        ("hf:owner/repo", 1, "solscope models pull hf:owner/repo"),
    ] {
        ends_with(&mut command(&home, &format!("models info {name}")), code, cause);
    }
}

#[test]
fn a_quantisation_picks_its_own_file() {
    let names = [
        "mmproj-F16.gguf",
        "m-BF16.gguf",
        "m.f16.gguf",
        "m-UD-Q4_K_M.gguf",
        "m-Q4_K_M.gguf",
        "m-IQ4_XS.gguf",
        "Q8_0/m-Q8_0-00001-of-00002.gguf",
        "Q8_0/m-Q8_0-00002-of-00002.gguf",
        "m-Q6_K-00001-of-00002.gguf",
    ]
    .map(String::from);
    let pick = |quantisation| choose::gguf(&names, quantisation).unwrap_or_default();
    assert_eq!(pick(None), ["m-Q4_K_M.gguf"]);
    assert_eq!(pick(Some("F16")), ["m.f16.gguf"]);
    assert_eq!(pick(Some("ud-q4_k_m")), ["m-UD-Q4_K_M.gguf"]);
    assert_eq!(pick(Some("Q8_0")), names[6..8]);
    for absent in ["Q4_K", "Q4_XS", "Q6_K"] {
        assert!(pick(Some(absent)).is_empty(), "{absent}");
    }
}
