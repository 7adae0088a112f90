//! What a GGUF says of itself, and what a file that is none is told to be.

use std::{fs, path::Path};

use proptest::prelude::*;
use sha2::{Digest, Sha256};
use solscope::models::{
    Header, Tensor, Value,
    gguf::{self, Kind, Metadata},
};

use super::{command, fails_with, fixture, info};
use crate::support::{Home, models::tiny};

#[test]
fn each_architecture_has_its_family() {
    for (architecture, family) in [
        ("gemma3", "dense"),
        ("qwen35moe", "MoE"),
        ("deepseek2", "MoE"),
        ("rwkv7", "recurrent"),
        ("jamba", "state space"),
        ("granitehybrid", "state space"),
        ("mamba2", "state space"),
    ] {
        let card = Header::read(&tiny(architecture)).unwrap().card();
        assert_eq!((card.architecture.as_str(), card.family.as_str()), (architecture, family));
    }
}

#[test]
fn a_file_that_is_no_model_gets_one_sentence_with_the_cause() {
    let home = Home::new();
    let whole = fs::read(tiny("gemma3")).unwrap();
    let safetensors = fs::read(fixture("llama/model.safetensors")).unwrap();
    let cases: [(&[u8], &str); 7] = [
        (b"\n<!DOCTYPE html><html>", "is a web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"", "is empty"),
        (&safetensors, "holds safetensors"),
        (&whole[..200], "cut short within its header"),
        (&whole[..whole.len() / 2], "is cut short, at"),
        (b"GGUF\x09\0\0\0", "its version is 9"),
    ];
    for (content, cause) in cases {
        home.write("m.gguf", content);
        fails_with(&mut command(&home, "models info m.gguf"), cause);
    }
    fails_with(&mut command(&home, "models info gone.gguf"), "there is no model file at gone.gguf");
}

fn write_part(path: &Path, parts: u64, tensor: Tensor) {
    let metadata = Metadata::from([
        ("general.architecture".into(), "llama".into()),
        ("general.file_type".into(), Value::Unsigned(15)),
        ("split.count".into(), Value::Unsigned(parts)),
    ]);
    let data = vec![0; tensor.bytes as usize];
    gguf::write(path, &metadata, &[tensor], |_| Ok(data.clone())).unwrap();
}

#[test]
fn a_split_model_is_all_of_its_parts() {
    let home = Home::new();
    let [first, second] = [1, 2].map(|part| home.path(&format!("big-0000{part}-of-00002.gguf")));
    write_part(&first, 2, Tensor::new("a", vec![256, 3], Kind(12)));
    fails_with(
        &mut command(&home, "models info big-00001-of-00002.gguf"),
        "00002-of-00002.gguf is missing",
    );

    write_part(&second, 2, Tensor::new("b", vec![10], Kind::F32));
    let model = info(&home, "big-00002-of-00002.gguf");
    assert_eq!((&model["name"], &model["parts"]), (&"big".into(), &2.into()));
    assert_eq!((&model["parameters"], &model["quantisation"]), (&778.into(), &"Q4_K_M".into()));
    assert!(model["file"].as_str().unwrap().ends_with("big-00001-of-00002.gguf"));

    fs::rename(first, home.path("renamed.gguf")).unwrap();
    fails_with(&mut command(&home, "models info renamed.gguf"), "is one of 2 parts");
}

#[test]
fn a_hash_is_computed_once_and_again_after_a_change() {
    let home = Home::new();
    let mut bytes = fs::read(tiny("gemma3")).unwrap();
    let file = home.write("m.gguf", &bytes);
    let (original, written) =
        (hex::encode(Sha256::digest(&bytes)), file.metadata().unwrap().modified());
    assert_eq!(info(&home, "m.gguf")["sha256"], original);

    *bytes.last_mut().unwrap() ^= 1;
    home.write("m.gguf", &bytes);
    let set_time = |time| fs::File::options().append(true).open(&file).unwrap().set_modified(time);
    set_time(written.unwrap()).unwrap();
    assert_eq!(info(&home, "m.gguf")["sha256"], original, "the file was read again");

    set_time(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(info(&home, "m.gguf")["sha256"], hex::encode(Sha256::digest(&bytes)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_header_is_read_or_refused(at in 4..1200usize, damage: [u8; 4]) {
        let mut bytes = fs::read(tiny("mamba2")).unwrap();
        bytes[at..at + 4].copy_from_slice(&damage);
        let home = Home::new();
        match Header::read(&home.write("m.gguf", &bytes)) {
            Ok(header) => prop_assert_eq!(header.card().bytes, bytes.len() as u64),
            Err(error) => prop_assert!(error.to_string().contains("m.gguf")),
        }
    }

    #[test]
    fn no_part_of_a_model_passes_for_it(share in 0.0..0.999) {
        let (bytes, home) = (fs::read(tiny("mamba2")).unwrap(), Home::new());
        let part = &bytes[..(bytes.len() as f64 * share) as usize];
        prop_assert!(Header::read(&home.write("m.gguf", part)).is_err());
    }
}
