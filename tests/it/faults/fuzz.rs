//! Every reader of ours gives a result or an error for damaged input, and never a panic.
//!
//! `SOLSCOPE_FUZZ_SECONDS=600` runs each for that long, and `SOLSCOPE_FUZZ_SEED` starts elsewhere.

use std::{fs, sync::Arc, time::Instant};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;
use solscope::{
    corpus::View,
    domain::{Contract, Grade, NoImports, Taxonomy, text::decode},
    engine::LoopGuard,
    evidence::{Analyser, Outline},
    host::presets::Presets,
    protocol::read,
    workbench::{Options, Workbench, import::Unknown, scoring::Request},
};

use super::{knob, mutate};
use crate::{
    models,
    support::{Home, Ran, repository},
};

/// Each case has a seed of its own, which a failure names.
fn fuzz(name: &str, least: u64, case: impl Fn(&mut ChaCha8Rng)) {
    let (start, seconds) = (Instant::now(), knob("SOLSCOPE_FUZZ_SECONDS", 0));
    let first = knob("SOLSCOPE_FUZZ_SEED", 0);
    let (mut cases, mut failed) = (0, Vec::new());
    while (cases < least || start.elapsed().as_secs() < seconds) && failed.len() < 10 {
        let run = || case(&mut ChaCha8Rng::seed_from_u64(first + cases));
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).is_err() {
            failed.push(first + cases);
        }
        cases += 1;
    }
    println!("{name}: {cases} cases");
    assert!(failed.is_empty(), "{name} fails with each SOLSCOPE_FUZZ_SEED of {failed:?}");
}

fn seeds(folders: &[&str], extension: &str) -> Vec<Vec<u8>> {
    let files = folders.iter().flat_map(|folder| fs::read_dir(repository(folder)).unwrap());
    let mut files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    files.retain(|file| file.to_str().unwrap().ends_with(extension));
    files.sort();
    files.iter().map(|file| fs::read(file).unwrap()).collect()
}

fn damaged(rng: &mut ChaCha8Rng, seeds: &[Vec<u8>]) -> String {
    let seed = seeds.choose(rng).unwrap();
    decode(&mutate::bytes(rng, seed, seeds)).into()
}

fn damaged_json(rng: &mut ChaCha8Rng, seed: &[u8]) -> Vec<u8> {
    match serde_json::from_slice::<Value>(seed) {
        Ok(mut value) if rng.random_ratio(5, 6) => {
            (0..rng.random_range(1..=3)).for_each(|_| mutate::json(rng, &mut value));
            value.to_string().into()
        }
        _ => mutate::bytes(rng, seed, &[seed.into()]),
    }
}

fn contracts() -> Vec<Vec<u8>> {
    seeds(&["sessions/demo/contracts", "tests/fixtures/evidence"], ".sol")
}

fn taxonomies() -> [Taxonomy; 2] {
    ["dasp", "scrawld"].map(|id| Presets::prompts().under(None).taxonomy(id).unwrap())
}

#[test]
fn comment_removal() {
    let seeds = contracts();
    fuzz("comment removal", 300, |rng| {
        let contract =
            Contract::new(*["A.sol", "A.vy"].choose(rng).unwrap(), &damaged(rng, &seeds));
        let view = View::bare(&contract);
        let lines = (1..).zip(view.text.lines()).map(|(line, _)| view.file_line(line).unwrap());
        let lines: Vec<_> = lines.collect();
        assert!(lines.is_sorted_by(|a, b| a < b));
        assert!(lines.last().is_none_or(|last| *last as usize <= contract.text.lines().count()));
    });
}

#[test]
fn evidence() {
    let (seeds, taxonomies) = (contracts(), taxonomies());
    fuzz("evidence", 100, |rng| {
        let contract = Contract::new("A.sol", &damaged(rng, &seeds));
        let examination = Analyser::new(Arc::new(NoImports)).examine(&contract);
        let lines = 1..=contract.text.lines().count() as u32;
        for class in taxonomies.iter().flat_map(|taxonomy| &taxonomy.classes) {
            let evidence = examination.class(class);
            assert!(evidence.lines.iter().all(|line| lines.contains(line)));
            assert!(evidence.grade != Grade::Supported || !evidence.lines.is_empty());
        }
        assert!(examination.slices().iter().all(|slice| lines.contains(&slice.span.first)));
    });
}

#[test]
fn answer_readers() {
    let files = seeds(&["tests/fixtures/answers"], ".txt");
    let seeds: Vec<Vec<u8>> =
        files.iter().flat_map(|file| file.chunks(900)).map(Vec::from).collect();
    let (taxonomies, contract) = (taxonomies(), Contract::new("A.sol", &decode(&contracts()[0])));
    let outline = Outline::of(&contract);
    fuzz("answer readers", 300, |rng| {
        let (text, taxonomy) = (damaged(rng, &seeds), taxonomies.choose(rng).unwrap());
        let _ =
            (read::json(&text), read::class_of(&text, taxonomy), LoopGuard::default().push(&text));
        let verdicts =
            read::analysis(&text, taxonomy).unwrap_or_else(|| read::prose(&text, taxonomy));
        let findings = read::findings(&text, &verdicts, taxonomy, &outline, Some);
        assert_eq!(findings.len(), verdicts.values().filter(|flagged| **flagged).count());
    });
}

#[test]
fn importers() {
    let attempts = fs::read_to_string(repository("sessions/demo/attempts.jsonl")).unwrap();
    let attempts: Vec<Vec<u8>> = attempts.lines().map(Vec::from).collect();
    let reports = [".json", ".sarif"].map(|kind| seeds(&["tests/fixtures/tools"], kind)).concat();
    fuzz("importers", 40, |rng| {
        let sources = [("sessions/demo", &attempts), ("tests/fixtures/tools", &reports)];
        let (folder, seeds) = sources.choose(rng).unwrap();
        let (home, seed) = (Home::new(), seeds.choose(rng).unwrap());
        let file = home.write("in.json", damaged_json(rng, seed));
        let (path, session) = (Some(repository(folder)), Some(home.path("s.audit")));
        let options = Options { path, session, ..Options::default() };
        let mut workbench = Workbench::open(&options).unwrap();
        let before = workbench.ledger.revision();
        let refused = workbench.import(&[file], Unknown::Refuse).is_err();

        let workbench = Workbench::read(&options).unwrap();
        assert!(!refused || workbench.ledger.revision() == before);
        workbench
            .ledger
            .contracts()
            .into_iter()
            .for_each(|path| drop(workbench.rows(path).unwrap()));
        let _ = workbench.scores(&Request::default());
    });
}

#[test]
fn checkpoint_conversion() {
    let files = [
        "llama/config.json",
        "llama/tokenizer.json",
        "llama/tokenizer_config.json",
        "llama/model.safetensors",
        "adapter/adapter_config.json",
        "adapter/adapter_model.safetensors",
    ];
    fuzz("checkpoint conversion", 20, |rng| {
        let (home, file) = (Home::new(), files.choose(rng).unwrap());
        ["llama", "adapter"].into_iter().for_each(|folder| models::install(&home, folder));
        let sound = fs::read(home.path(file)).unwrap();
        home.write(
            file,
            match file.ends_with(".json") {
                true => damaged_json(rng, &sound),
                false => {
                    let size = u64::from_le_bytes(sound[..8].try_into().unwrap()) as usize;
                    let header = damaged_json(rng, &sound[8..8 + size]);
                    [&(header.len() as u64).to_le_bytes()[..], &header, &sound[8 + size..]].concat()
                }
            },
        );
        let ran = Ran::of(&mut models::command(&home, "models pull ./llama+./adapter"));
        std::assert_matches!(ran.code, Some(0 | 1), "{file}: {}", ran.err);
    });
}
