//! Projects, datasets, explorers, other tools' findings, reports and the demo.

mod comments;
mod datasets;
mod demo;
mod explorers;
mod fetch;
mod imports;
mod labels;
mod projects;
mod reports;
mod tools;

use std::path::Path;

use solscope::{
    corpus::{self, Corpus, Scope},
    domain::Taxonomy,
    host::presets::Presets,
};

use crate::support::Home;

fn taxonomy(id: &str) -> Taxonomy {
    Presets::prompts().under(None).taxonomy(id).unwrap()
}

fn try_open(path: &Path, scope: &Scope) -> anyhow::Result<Corpus> {
    let location = corpus::locate(path)?;
    Corpus::open(&location, &taxonomy(location.taxonomy.as_deref().unwrap_or("dasp")), None, scope)
}

fn open(path: impl AsRef<Path>) -> Corpus {
    try_open(path.as_ref(), &Scope::default()).unwrap()
}

fn paths(corpus: &Corpus) -> Vec<&str> {
    corpus.contracts().iter().map(|contract| contract.path.as_str()).collect()
}

/// Each file holds a contract, and its own path in a comment.
fn home_with(files: &[&str]) -> Home {
    let home = Home::new();
    for file in files {
        let is_contract = corpus::is_contract(file.as_ref());
        home.write(
            file,
            if is_contract { format!("// {file}\ncontract C {{}}\n") } else { "".into() },
        );
    }
    home
}

fn failure<T>(result: anyhow::Result<T>) -> String {
    format!("{:#}", result.err().expect("it should have failed"))
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}
