//! Converted checkpoints and adapters, run by the engine, against Transformers and PEFT.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{command, edit_json, fails_with, fixture, info, install, succeeds};
use crate::support::{Home, models::tiny, predictions::Predictions};

/// Q8_0 moves a probability by less. The adapter, and any wrong row order, move one by more.
const TOLERANCE: f64 = 0.01;

fn home() -> Home {
    let home = Home::new();
    install(&home, "llama");
    install(&home, "adapter");
    home
}

fn pulled(home: &Home, name: &str) -> Value {
    succeeds(&mut command(home, &format!("models pull {name}")));
    info(home, name)
}

/// The converted files, as a name that needs no cache.
fn files(model: &Value) -> String {
    let base = model["file"].as_str().unwrap();
    let adapted = |lora| solscope::models::Spec::with_lora(base, Path::new(lora));
    model["adapter"].as_str().map_or(base.into(), adapted)
}

fn reference() -> Predictions {
    serde_json::from_str(&fs::read_to_string(fixture("predictions.json")).unwrap()).unwrap()
}

#[test]
fn a_converted_checkpoint_predicts_what_transformers_does() {
    let home = home();
    let gaps = reference().gaps(&files(&pulled(&home, "./llama")));
    assert!(gaps.to_base < TOLERANCE && gaps.to_tuned > 5.0 * TOLERANCE, "{gaps:?}");
}

#[test]
fn a_converted_adapter_predicts_what_peft_does() {
    let home = home();
    let gaps = reference().gaps(&files(&pulled(&home, "./llama+adapter")));
    assert!(gaps.to_tuned < TOLERANCE && gaps.to_base > 5.0 * TOLERANCE, "{gaps:?}");
}

#[test]
fn a_rank_stabilised_adapter_keeps_its_scale() {
    let home = home();
    edit_json(&home, "adapter/adapter_config.json", |config| {
        config["use_rslora"] = true.into();
        config["lora_alpha"] = (6.0 / 2f64.sqrt()).into();
    });
    assert!(reference().gaps(&files(&pulled(&home, "./llama+adapter"))).to_tuned < TOLERANCE);
}

#[test]
fn an_adapter_is_part_of_a_model_s_name_and_hash() {
    let home = home();
    let (base, adapted) = (pulled(&home, "./llama"), pulled(&home, "./llama+adapter"));
    assert_eq!(adapted["name"], "llama+adapter");
    assert_ne!(adapted["sha256"], base["sha256"]);
}

#[test]
fn a_checkpoint_that_changed_is_converted_again() {
    let home = home();
    assert_eq!(pulled(&home, "./llama")["context"], 4096);
    edit_json(&home, "llama/config.json", |config| config["max_position_embeddings"] = 512.into());
    assert_eq!(pulled(&home, "./llama")["context"], 512);
}

#[test]
fn an_adapter_that_would_give_wrong_answers_is_refused() {
    for (key, value, cause) in [
        ("use_dora", json!(true), "it has `use_dora`"),
        ("rank_pattern", json!({"q_proj": 4}), "it has `rank_pattern`"),
        ("peft_type", json!("IA3"), "it is not a LoRA"),
    ] {
        let home = home();
        edit_json(&home, "adapter/adapter_config.json", |config| config[key] = value);
        fails_with(&mut command(&home, "models pull ./llama+adapter"), cause);
    }
}

#[test]
fn an_adapter_and_a_model_are_not_taken_for_each_other() {
    let home = home();
    fs::copy(pulled(&home, "./llama+adapter")["adapter"].as_str().unwrap(), home.path("lora.gguf"))
        .unwrap();
    fs::copy(tiny("gemma3"), home.path("gemma.gguf")).unwrap();
    for (name, cause) in [
        ("lora.gguf", "is an adapter; name its base model"),
        ("./adapter", "is an adapter; name its base model"),
        ("m@http://127.0.0.1/v1+lora.gguf", "is served, so it takes no adapter"),
        ("./llama+gemma.gguf", "it is a whole model"),
        ("gemma.gguf+lora.gguf", "it was made for llama, and the model is gemma3"),
        ("gemma.gguf+adapter", "a model of another size"),
    ] {
        fails_with(&mut command(&home, &format!("models pull {name}")), cause);
    }
}

#[test]
fn half_a_checkpoint_leaves_no_model() {
    let home = home();
    home.write(
        "llama/model.safetensors",
        &fs::read(fixture("llama/model.safetensors")).unwrap()[..60_000],
    );
    fails_with(&mut command(&home, "models pull ./llama"), "model.safetensors is cut short");
    fails_with(&mut command(&home, "models info ./llama"), "not ready yet");
}

#[test]
fn a_size_that_no_model_has_is_refused() {
    for key in ["vocab_size", "head_dim", "num_hidden_layers"] {
        let home = home();
        edit_json(&home, "llama/config.json", |config| config[key] = u32::MAX.into());
        fails_with(&mut command(&home, "models pull ./llama"), &format!("{key} is 4294967295"));
    }
}
