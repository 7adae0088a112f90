//! What a GGUF's file name says. A split model is `NAME-00001-of-00003.gguf` and its siblings.

use std::path::{Path, PathBuf};

pub fn has_extension(name: &str) -> bool {
    without_extension(name).is_some()
}

fn without_extension(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("gguf")).map(|(stem, _)| stem)
}

/// The stem, this part's number, and the number of parts.
fn split(name: &str) -> Option<(&str, u16, u16)> {
    let (start, count) = without_extension(name)?.rsplit_once("-of-")?;
    let (stem, part) = start.rsplit_once('-')?;
    let number = |digits: &str| digits.parse().ok().filter(|&n| digits.len() == 5 && n > 0);
    Some((stem, number(part)?, number(count)?))
}

/// Without the extension and the part's number.
pub fn stem(name: &str) -> &str {
    split(name).map(|(stem, ..)| stem).or(without_extension(name)).unwrap_or(name)
}

/// Whether it is the file that a model is loaded by: no later part, projector or calibration.
pub fn is_model_file(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    has_extension(name)
        && split(name).is_none_or(|(_, part, _)| part == 1)
        && !file.contains("mmproj")
        && !file.starts_with("imatrix")
        && !file.ends_with("imatrix.gguf")
}

pub fn part_names(name: &str) -> Vec<String> {
    match split(name) {
        Some((stem, _, count)) => {
            (1..=count).map(|part| format!("{stem}-{part:05}-of-{count:05}.gguf")).collect()
        }
        None => vec![name.into()],
    }
}

/// Every part of the model that `path` is a part of.
pub fn parts(path: &Path) -> Vec<PathBuf> {
    match path.file_name().and_then(|name| name.to_str()) {
        Some(name) => part_names(name).iter().map(|part| path.with_file_name(part)).collect(),
        None => vec![path.into()],
    }
}
