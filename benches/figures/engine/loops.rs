//! What the loop guard stops in real models' answers.

use std::fs;

use anyhow::Result;
use serde_json::Value;
use solscope::engine::LoopGuard;

use crate::Bench;

/// Prints where each answer outside `loops.jsonl` was stopped, so that a reader can judge it.
pub fn measure(bench: &Bench) -> Result<()> {
    let mut files: Vec<_> =
        fs::read_dir(bench.data("recorded")?)?.flatten().map(|f| f.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    for file in files {
        let (mut texts, mut stopped) = (0, 0);
        for (line, number) in fs::read_to_string(&file)?.lines().zip(1..) {
            let record: Value = serde_json::from_str(line)?;
            for text in
                ["text", "detection", "analysis"].iter().filter_map(|key| record[key].as_str())
            {
                texts += 1;
                let Some(end) = stop(text) else { continue };
                stopped += 1;
                if !file.ends_with("loops.jsonl") {
                    println!(
                        "  line {number}: …{:?}",
                        &text[text.ceil_char_boundary(end - 60)..end]
                    );
                }
            }
        }
        println!("{}: {stopped} of {texts} stopped", file.file_name().unwrap().display());
    }
    Ok(())
}

fn stop(text: &str) -> Option<usize> {
    let mut guard = LoopGuard::new();
    text.char_indices().find(|(_, c)| guard.push(c.encode_utf8(&mut [0; 4]))).map(|(end, _)| end)
}
