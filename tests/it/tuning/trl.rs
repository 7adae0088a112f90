//! `tune` with a script in TRL's place, which says what TRL says and leaves a real PEFT adapter.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf, process::Command};

use serde_json::Value;

use super::{dataset, numbered};
use crate::{
    models::{command, ends_with, fails_with, fixture, info, install, succeeds},
    support::{Home, models::tiny},
};

const TUNE: &str = "tune set --model ./llama --name mine --device cpu --test 0.25 --max-tokens 4";
const FOLDER: &str = ".home/data/models/mine";

/// Stops after its second step, unless it is resumed.
const TRL: &str = r#"#!/bin/sh
echo "$@" >> calls
run=$(dirname "$3")
step() { echo "{'loss': '$1', 'grad_norm': '1.2', 'learning_rate': '2e-05', 'epoch': '$2'}"; }
case "$*" in
*--resume_from_checkpoint*)
    step 2 2.25; step 1 3
    echo "{'train_runtime': '9', 'train_loss': '2.5', 'epoch': '3'}"
    cp adapter/* "$run";;
*)
    step 4 0.75; step 3 1.5
    mkdir -p "$run/checkpoint-2" "$run/checkpoint-3"
    echo '{"global_step": 2, "max_steps": 4, "log_history": [
        {"step": 1, "loss": 4, "grad_norm": NaN}, {"step": 2, "loss": 3}]}' > "$run/checkpoint-2/trainer_state.json"
    echo "torch.OutOfMemoryError: CUDA out of memory." >&2
    echo "subprocess.CalledProcessError: Command '['python']' returned non-zero exit status 1." >&2
    exit 1;;
esac
"#;

fn home() -> Home {
    let home = Home::new();
    dataset(&home, "set", &numbered(8));
    install(&home, "llama");
    install(&home, "adapter");
    fs::set_permissions(home.write("trl", TRL), fs::Permissions::from_mode(0o755)).unwrap();
    home
}

fn tune(home: &Home, more: &str) -> Command {
    let mut command = command(home, &format!("{TUNE} {more}"));
    command.env("SOLSCOPE_TRL", home.path("trl"));
    command
}

fn tuned() -> (Home, crate::support::Ran) {
    let home = home();
    fails_with(&mut tune(&home, ""), "TRL failed (torch.OutOfMemoryError: CUDA out of memory.)");
    ends_with(&mut command(&home, "models info mine"), 2, "there is no model `mine`");
    let ran = succeeds(&mut tune(&home, "--format json -- --num_processes 2"));
    (home, ran)
}

#[test]
fn a_stopped_training_resumes_from_its_last_whole_checkpoint() {
    let (home, ran) = tuned();
    let calls = home.read("calls");
    let resumed = calls.lines().nth(1).unwrap();
    assert!(resumed.contains("--num_processes 2") && resumed.ends_with("checkpoint-2"), "{calls}");
    assert!(ran.err.contains("Resuming from step 2 of 4"), "{}", ran.err);
    assert!(ran.err.contains("4.000 in the first tenth, 1.000 in the last"), "{}", ran.err);
    assert_eq!(home.read(&format!("{FOLDER}/loss.csv")), "step,loss\n1,4.0\n2,3.0\n3,2.0\n4,1.0\n");

    succeeds(&mut tune(&home, ""));
    assert_eq!(home.read("calls"), calls, "a finished training is not repeated");
    fails_with(&mut tune(&home, "--epochs 1"), "TRL failed");
    assert!(
        !home.read("calls").lines().last().unwrap().contains("resume"),
        "other settings start anew"
    );
}

#[test]
fn the_result_is_a_model_and_is_scored_beside_its_baselines() {
    let (home, ran) = tuned();
    let scores: Value = serde_json::from_str(&ran.out).unwrap();
    let raw = scores["systems"].as_array().unwrap().iter().filter(|system| system["view"] == "raw");
    let names: Vec<_> = raw.map(|system| system["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["llama/detect-llama", "mine/detect-llama", "random", "always ARTHM"]);

    let model = info(&home, "mine");
    let name =
        format!("{}+{}", model["file"].as_str().unwrap(), model["adapter"].as_str().unwrap());
    let reference = fs::read_to_string(fixture("predictions.json")).unwrap();
    let reference: crate::support::predictions::Predictions =
        serde_json::from_str(&reference).unwrap();
    assert!(reference.gaps(&name).to_tuned < 0.01);
    assert!(succeeds(&mut command(&home, "models list")).out.contains("Tuned on 6 contracts"));
}

#[test]
fn the_defaults_are_the_paper_s() {
    let home = home();
    let config = |device: &str| {
        let line = format!("tune set --model ./llama --prepare --device {device} --set lora_r=4");
        let file = PathBuf::from(succeeds(&mut command(&home, &line)).out.trim());
        fs::read_to_string(file).unwrap()
    };
    let (gpu, cpu) = (config("gpu"), config("cpu"));
    for line in ["num_train_epochs: 3.0", "max_length: 7500", "warmup_steps: 10", "lora_r: 4"] {
        assert!([&gpu, &cpu].iter().all(|config| config.lines().any(|it| it == line)), "{line}");
    }
    assert!(gpu.contains("load_in_4bit: true") && cpu.contains("load_in_4bit: false"));
    assert!(!home.path("calls").exists());
}

#[test]
fn what_cannot_work_is_refused_before_training() {
    let home = home();
    let (gemma, jamba) = (tiny("gemma3"), tiny("jamba"));
    for (options, cause) in [
        (format!("--model {}", gemma.display()), "name them with --checkpoint"),
        (format!("--model {} --checkpoint ./llama", jamba.display()), "this model is jamba"),
        ("--model ./llama --name qwen3-4b".into(), "is another model's name"),
        ("--model ./llama --name ../up".into(), "is no name for a model"),
        ("--model ./llama --set max_length=300".into(), "nothing is left to train on"),
    ] {
        let mut command = command(&home, &format!("tune set {options}"));
        fails_with(command.env("SOLSCOPE_TRL", home.path("trl")), cause);
    }
    assert!(!home.path("calls").exists());
}
