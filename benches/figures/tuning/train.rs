//! A real training of SmolLM2 on the CPU, and the engine's adapter against PEFT's.
//!
//! It works in the user's own data folder, so a second call resumes or reuses the training.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use solscope::{
    host::{folders, http::runtime, presets::Presets, settings::Settings},
    models::{Spec, Trainable, Tuned},
};

use crate::{
    Bench,
    support::{BINARY, Home, predictions::Predictions, repository},
};

pub const NAME: &str = "tuning-train";
const BASE: &str = "smollm2-135m";
const TUNED: &str = "detect-smol";
const OPTIONS: &str =
    "--device cpu --token-limit 1200 --test 0.25 --detect-only --epochs 2 --max-tokens 96";

/// Safe contracts of the demo that have none of ScrawlD's classes either. Model-labelled.
const CLEAN: [&str; 7] =
    ["CoinJar", "Coupon", "Credits", "Endowment", "Marquee", "MemberPool", "Stipend"];

pub fn measure(bench: &Bench) -> Result<()> {
    ensure!(
        bench.names.iter().any(|it| it == NAME),
        "it sets TRL up and trains for half an hour; name it"
    );
    let (scrawld, clean) = (bench.data("scrawld")?, clean_contracts()?);
    let tune = |more: &[&str]| {
        let mut tune = Command::new(BINARY);
        tune.arg("tune").arg(&scrawld).arg("--also").arg(clean.path(""));
        tune.args(["--model", BASE, "--name", TUNED]).args(OPTIONS.split(' ')).args(more);
        tune
    };
    ensure!(tune(&[]).status()?.success(), "`tune` failed");
    let config = String::from_utf8(tune(&["--prepare"]).output()?.stdout)?;
    let run = Path::new(config.trim()).parent().context("`tune --prepare` named no config")?;

    let peft = predictions(run, &prompts()?)?;
    let (base, tuned) = (peft.gaps(BASE), peft.gaps(TUNED));
    println!("Largest difference in a next-token probability:");
    println!("engine with the adapter, against PEFT with it: {:.4}", tuned.to_tuned);
    println!("engine without it, against Transformers (quantisation alone): {:.4}", base.to_base);
    println!(
        "engine without it, against PEFT with it (what the adapter does): {:.4}",
        base.to_tuned
    );
    Ok(())
}

fn clean_contracts() -> Result<Home> {
    let (home, taxonomy) = (Home::new(), Presets::prompts().taxonomy("scrawld")?);
    let mut labels = String::from("contract,class,label\n");
    for name in CLEAN {
        let file = format!("contracts/{name}.sol");
        home.write(&file, fs::read(repository("sessions/demo").join(&file))?);
        labels.extend(taxonomy.ids().map(|class| format!("{name}.sol,{class},0\n")));
    }
    home.write("labels.csv", labels);
    Ok(home)
}

/// For five test contracts: where the answer starts, and where it names its first class.
fn prompts() -> Result<Vec<String>> {
    let mut prompts = Vec::new();
    for line in fs::read_to_string(Tuned::folder(TUNED)?.join("data/test.jsonl"))?.lines().take(5) {
        let line: Value = serde_json::from_str(line)?;
        let text = |key: &str| line[key].as_str().unwrap();
        let opening = text("completion").split_inclusive('\n').next().unwrap();
        prompts.extend([text("prompt").into(), format!("{}{opening}", text("prompt"))]);
    }
    Ok(prompts)
}

fn predictions(adapter: &Path, prompts: &[String]) -> Result<Predictions> {
    let base = Spec::parse(BASE, &Settings::default())?;
    let weights: PathBuf =
        runtime().block_on(async { Trainable::of(&base).await?.fetch(&|_| ()).await })?;
    let mut python = Command::new(folders::cache()?.join("trl/bin/python"));
    python.arg(repository("scripts/peft_reference.py")).arg("predict").args([&weights, adapter]);
    let mut python =
        python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    python.stdin.take().unwrap().write_all(&serde_json::to_vec(prompts)?)?;
    serde_json::from_slice(&python.wait_with_output()?.stdout).context("PEFT predicted nothing")
}
