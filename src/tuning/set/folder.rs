//! A set on disk: the lines of each side, and the test side as a dataset that `run` can open.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{Item, Lines};
use crate::{
    corpus::View,
    domain::{ClassId, ContractPath},
    host::files,
};

pub const TRAIN: &str = "train.jsonl";
pub const TEST_DATASET: &str = "test";
const TEST: &str = "test.jsonl";
/// Says which side each contract is on, and marks the folder as a set.
const SPLIT: &str = "split.csv";
/// How many contracts are in memory at once.
const BATCH: usize = 32;

/// A build replaces what the last one wrote, so it must be sure that a build wrote it.
pub(super) fn check(folder: &Path) -> Result<()> {
    let is_empty = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut it| it.next().is_none());
    let is_set = folder.join(SPLIT).is_file() && {
        files::read_text(&folder.join(SPLIT), 1024 * files::MIB)?
            .starts_with("contract,side,content")
    };
    ensure!(
        is_empty || is_set,
        "{} holds other files; name a new or empty folder",
        folder.display()
    );
    Ok(())
}

pub(super) fn write(folder: &Path, lines: &Lines, train: &[&Item], test: &[&Item]) -> Result<()> {
    files::write(&folder.join(SPLIT), |out| {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["contract", "side", "content"])?;
        for (side, items) in [("train", train), ("test", test)] {
            items
                .iter()
                .try_for_each(|it| csv.write_record([it.path.as_str(), side, &it.content]))?;
        }
        Ok(csv.flush()?)
    })?;
    files::write(&folder.join(TRAIN), |out| write_lines(out, lines, train))?;
    files::write(&folder.join(TEST), |out| write_lines(out, lines, test))?;
    let dataset = folder.join(TEST_DATASET);
    write_dataset(&dataset, test).with_context(|| format!("cannot write {}", dataset.display()))
}

fn write_lines(out: &mut dyn Write, lines: &Lines, items: &[&Item]) -> Result<()> {
    for batch in items.chunks(BATCH) {
        let texts = batch.par_iter().map(|it| lines.of(&View::bare(&it.read()?).text, &it.present));
        for text in texts.collect::<Result<Vec<_>>>()? {
            out.write_all(text.as_bytes())?;
        }
    }
    Ok(())
}

/// The contracts are copied unchanged, so that they keep their hashes.
fn write_dataset(dataset: &Path, items: &[&Item]) -> Result<()> {
    let contracts = dataset.join("contracts");
    if contracts.exists() {
        fs::remove_dir_all(&contracts)?;
    }
    fs::create_dir_all(&contracts)?;
    for item in items {
        let inside = item.path.split(['/', '\\']).all(|part| !["", ".."].contains(&part));
        ensure!(inside, "the path {} leads out of its folder", item.path);
        let file = contracts.join(item.path.as_str());
        fs::create_dir_all(file.parent().unwrap_or(&contracts))?;
        fs::write(file, item.read()?.text.as_bytes())?;
    }
    let labels = items.iter().filter_map(|item| item.material.labels.get_key_value(item.path));
    write_labels(&dataset.join("labels.csv"), labels)
}

/// As `--labels` and a dataset's `labels.csv` take them.
pub fn write_labels<'a, Classes: IntoIterator<Item = (&'a ClassId, &'a bool)>>(
    path: &Path,
    labels: impl IntoIterator<Item = (&'a ContractPath, Classes)>,
) -> Result<()> {
    files::write(path, |out| {
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(["contract", "class", "label"])?;
        for (contract, classes) in labels {
            for (class, &present) in classes {
                csv.write_record([contract.as_str(), class, if present { "1" } else { "0" }])?;
            }
        }
        Ok(csv.flush()?)
    })
}
