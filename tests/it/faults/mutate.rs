//! Damaged inputs, made from sound ones by a seeded generator.

use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

const SPLINTERS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "'",
    "\\",
    "/*",
    "*/",
    "//",
    "#",
    "\"\"\"",
    "\n",
    "\r",
    ";",
    ",",
    ".",
    ":",
    "|",
    "**",
    "`",
    "```",
    "<think>",
    "</think>",
    "0",
    "1",
    "-1",
    "4294967295",
    "18446744073709551616",
    "1e999",
    "é",
    "漢",
    "İ",
    "🌞",
    "\u{202e}",
    "\0",
    " is ",
    "_;",
    "line 0",
    "lines 9-2",
];

/// Cuts, repeats, splices and litters bytes.
pub fn bytes(rng: &mut ChaCha8Rng, seed: &[u8], others: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..rng.random_range(1..=6) {
        let at = rng.random_range(0..=bytes.len());
        let most = *[1, 8, 200].choose(rng).unwrap();
        let end = bytes.len().min(at + rng.random_range(0..=most));
        let new = match rng.random_range(0..7) {
            0 => Vec::new(),
            1 => bytes[at..end].repeat(rng.random_range(2..40)),
            2 => (at..end).map(|_| rng.random()).collect(),
            3 => SPLINTERS.choose(rng).unwrap().as_bytes().into(),
            4 => others
                .choose(rng)
                .unwrap()
                .split(|b| b.is_ascii_whitespace())
                .collect::<Vec<_>>()
                .choose(rng)
                .unwrap()
                .to_vec(),
            _ => {
                // A whole line, so that much of what comes out still parses.
                let lines: Vec<_> =
                    others.choose(rng).unwrap().split_inclusive(|b| *b == b'\n').collect();
                let start = bytes[..at].iter().rposition(|b| *b == b'\n').map_or(0, |at| at + 1);
                bytes.splice(start..start, lines.choose(rng).unwrap().iter().copied());
                continue;
            }
        };
        bytes.splice(at..end, new);
    }
    bytes
}

/// Leaves JSON well-formed, and changes one value somewhere in it.
pub fn json(rng: &mut ChaCha8Rng, value: &mut Value) {
    let children: Vec<&mut Value> = match value {
        _ if rng.random_ratio(1, 12) => Vec::new(),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    let at = rng.random_range(0..children.len().max(1));
    if let Some(child) = children.into_iter().nth(at) {
        return json(rng, child);
    }
    let odd = json!([
        null,
        true,
        0,
        1,
        3,
        -1,
        0.5,
        u32::MAX,
        u64::MAX,
        1e300,
        "",
        "..",
        "é",
        [],
        {},
        [[]],
        [0, 0]
    ]);
    *value = match value.as_str() {
        Some(text) if rng.random() => {
            String::from_utf8_lossy(&bytes(rng, text.as_bytes(), &[b"a b".into()])).into()
        }
        _ => odd.as_array().unwrap().choose(rng).unwrap().clone(),
    };
}
