//! Whether what a model sees of a dataset gives the answer away, judged by another parser.

use anyhow::{Context, Result};
use solscope::{
    corpus::{self, Corpus, Scope},
    host::presets::Presets,
};
use tree_sitter::Parser;

use crate::Bench;

const MARKERS: [&str; 5] = ["<yes>", "<report>", "@vulnerable_at_lines", "@source", "@author"];

pub fn measure(bench: &Bench) -> Result<()> {
    for dataset in ["smartbugs", "labelled", "scrawld"] {
        let location = corpus::locate(&bench.data(dataset)?)?;
        let taxonomy = location.taxonomy.as_deref().context("it is no dataset")?;
        let taxonomy = Presets::prompts().taxonomy(taxonomy)?;
        let corpus = Corpus::open(&location, &taxonomy, None, &Scope::default())?;
        let (mut had, mut left, mut named, mut differing) = (0, 0, 0, 0);
        for contract in corpus.contracts() {
            let view = corpus.view(contract);
            let (code, comments) = split(&contract.text)?;
            had += comments;
            left += split(&view.text)?.1;
            let folder = contract.path.rsplit_once('/').map(|(folder, _)| format!("{folder}/"));
            let clues = MARKERS.into_iter().chain([contract.path.file_name()]);
            named += usize::from(clues.chain(folder.as_deref()).any(|it| view.text.contains(it)));
            let seen = view.lines().map(|(line, text)| (line, squeezed(text)));
            let code = (1..).zip(code.lines().map(squeezed)).filter(|(_, text)| !text.is_empty());
            differing += usize::from(!seen.eq(code));
        }
        println!(
            "{dataset}: {} contracts, {had} comments; a model sees {left} comments, a marker or \
             path in {named} contracts, and other code or line numbers in {differing}",
            corpus.contracts().len()
        );
    }
    Ok(())
}

fn squeezed(line: &str) -> String {
    line.split_whitespace().collect()
}

/// The code with tree-sitter's comments blanked, and how many those were.
fn split(text: &str) -> Result<(String, usize)> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_solidity::LANGUAGE.into())?;
    let tree = parser.parse(text, None).context("the parser gave up")?;
    let (mut code, mut comments) = (text.as_bytes().to_vec(), 0);
    let mut waiting = vec![tree.root_node()];
    while let Some(node) = waiting.pop() {
        if node.kind() == "comment" {
            comments += 1;
            code[node.byte_range()].iter_mut().filter(|b| **b != b'\n').for_each(|b| *b = b' ');
        }
        waiting.extend(node.children(&mut node.walk()));
    }
    Ok((String::from_utf8(code)?, comments))
}
