//! The layouts that come with labels.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Layout, Listing, Location, View,
    labels::{LARGEST_LABEL_FILE, read_labels},
};
use crate::{
    domain::{Class, ContractPath, Labels, Taxonomy},
    host::{files, presets::Presets},
};

const SMARTBUGS: &str = "vulnerabilities.json";
const LABELLED: &str = "labels.csv";
/// Each holds the same labels. The repository keeps them in `data/`.
const SCRAWLD: [&str; 3] =
    ["majority_result.json", "scrawld_majority_unique.txt", "scrawld_majority_all.txt"];

/// The layout of `root` and the folder of its contracts, if it is a dataset.
pub fn layout(root: &Path) -> Option<(Layout, PathBuf)> {
    let (dataset, contracts) = (root.join("dataset"), root.join("contracts"));
    if root.join(SMARTBUGS).is_file() && dataset.is_dir() {
        Some((Layout::SmartBugs, dataset))
    } else if !contracts.is_dir() {
        None
    } else if label_file(root).is_file() {
        Some((Layout::Labelled, contracts))
    } else {
        scrawld_file(root).map(|_| (Layout::ScrawlD, contracts))
    }
}

/// In any letter case: taken for a project, a dataset would be shown to models with its comments.
fn label_file(root: &Path) -> PathBuf {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(LABELLED));
    named.map(|entry| entry.path()).max().unwrap_or_else(|| root.join(LABELLED))
}

fn scrawld_file(root: &Path) -> Option<PathBuf> {
    let places = SCRAWLD.iter().flat_map(|file| [root.join(file), root.join("data").join(file)]);
    places.into_iter().find(|file| file.is_file())
}

/// For `labels.csv`, the first taxonomy that has all of its classes.
pub fn taxonomy(root: &Path, layout: Layout) -> Option<String> {
    match layout {
        Layout::SmartBugs => Some("dasp".into()),
        Layout::ScrawlD => Some("scrawld".into()),
        _ => {
            let presets = Presets::prompts();
            let reads = |taxonomy: Taxonomy| read_labels(&label_file(root), &taxonomy).is_ok();
            let mut ids = std::iter::once("dasp".into()).chain(presets.list("taxonomies"));
            ids.find(|id| presets.taxonomy(id).is_ok_and(reads))
        }
    }
}

/// The dataset's own labels, under the paths that it writes.
pub fn labels(
    location: &Location,
    wanted: &Taxonomy,
    problems: &mut Vec<String>,
) -> Result<Option<Labels>> {
    let other = location.taxonomy.as_ref().filter(|own| **own != wanted.id);
    let other = other.map(|own| Presets::prompts().taxonomy(own)).transpose()?;
    let (root, own) = (&location.root, other.as_ref().unwrap_or(wanted));
    let labels = match location.layout {
        Layout::SmartBugs => complete(smartbugs(&root.join(SMARTBUGS))?, own, problems),
        Layout::ScrawlD => complete(scrawld(root)?, own, problems),
        Layout::Labelled => read_labels(&label_file(root), own)?,
        Layout::File | Layout::Plain | Layout::Foundry | Layout::Hardhat => return Ok(None),
    };
    Ok(Some(if other.is_some() { translate(labels, own, wanted) } else { labels }))
}

/// Contracts, each with the names of the classes that it has.
type Present = Vec<(String, Vec<String>)>;

fn smartbugs(file: &Path) -> Result<Present> {
    #[derive(Deserialize)]
    struct Entry {
        path: String,
        vulnerabilities: Vec<Vulnerability>,
    }
    #[derive(Deserialize)]
    struct Vulnerability {
        category: String,
    }
    let categories = |found: Vec<Vulnerability>| found.into_iter().map(|it| it.category).collect();
    let entries: Vec<Entry> = read_json(file)?;
    Ok(entries.into_iter().map(|it| (it.path, categories(it.vulnerabilities))).collect())
}

pub(super) fn scrawld(root: &Path) -> Result<Present> {
    let file = scrawld_file(root).with_context(|| format!("{} has no labels", root.display()))?;
    if file.ends_with(SCRAWLD[0]) {
        let entries: BTreeMap<String, BTreeMap<String, Value>> = read_json(&file)?;
        let found = |places: &Value| places.as_array().is_none_or(|places| !places.is_empty());
        let classes = |mut voted: BTreeMap<String, Value>| {
            voted.retain(|_, places| found(places));
            voted.into_keys().collect()
        };
        return Ok(entries.into_iter().map(|(name, voted)| (name, classes(voted))).collect());
    }
    let text = files::read_text(&file, LARGEST_LABEL_FILE)?;
    let rows = text.split(['\r', '\n']).map(|line| line.split_whitespace().map(String::from));
    Ok(rows.filter_map(|mut words| Some((words.next()?, words.collect()))).collect())
}

fn read_json<T: DeserializeOwned>(file: &Path) -> Result<T> {
    serde_json::from_str(&files::read_text(file, LARGEST_LABEL_FILE)?)
        .with_context(|| format!("cannot read the labels in {}", file.display()))
}

/// Labels from a dataset that assessed every class: what it does not name is absent.
fn complete(present: Present, taxonomy: &Taxonomy, problems: &mut Vec<String>) -> Labels {
    let (mut labels, mut unknown) = (Labels::new(), BTreeSet::new());
    let none: BTreeMap<_, _> = taxonomy.ids().map(|id| (id.clone(), false)).collect();
    for (path, names) in present {
        let classes = labels.entry(path.into()).or_insert_with(|| none.clone());
        for name in names {
            match taxonomy.named(&name) {
                Some(class) => drop(classes.insert(class.id.clone(), true)),
                None if name.eq_ignore_ascii_case("other") => {}
                None => drop(unknown.insert(name)),
            }
        }
    }
    let ignored = |name| format!("the label `{name}` is no class of {}", taxonomy.name);
    problems.extend(unknown.into_iter().map(ignored));
    labels
}

/// Keeps the classes that both taxonomies have. The others were not assessed.
fn translate(labels: Labels, own: &Taxonomy, wanted: &Taxonomy) -> Labels {
    let counterpart = |class: &Class| {
        let same = |other: &&Class| other.id == class.id || other.rule() == class.rule();
        Some((class.id.clone(), wanted.classes.iter().find(same)?.id.clone()))
    };
    let counterparts: BTreeMap<_, _> = own.classes.iter().filter_map(counterpart).collect();
    let rename = |(class, present)| Some((counterparts.get(&class)?.clone(), present));
    let labels = labels.into_iter();
    labels.map(|(path, classes)| (path, classes.into_iter().filter_map(rename).collect())).collect()
}

/// SmartBugs files a contract with two bugs in two folders, with other comments. The first stays.
pub fn unite_copies(listing: &mut Listing) {
    let mut namesakes: BTreeMap<&str, Vec<&ContractPath>> = BTreeMap::new();
    for path in &listing.paths {
        namesakes.entry(path.file_name()).or_default().push(path);
    }
    let mut copies = BTreeMap::new();
    for paths in namesakes.into_values().filter(|paths| paths.len() > 1) {
        let mut firsts = BTreeMap::new();
        for contract in paths.into_iter().filter_map(|path| listing.read(path).ok()) {
            let code: String = View::bare(&contract).text.split_whitespace().collect();
            let first = firsts.entry(code).or_insert_with(|| contract.path.clone());
            if *first != contract.path {
                copies.insert(contract.path, first.clone());
            }
        }
    }
    listing.paths.retain(|path| !copies.contains_key(path));
    copies.into_iter().for_each(|(copy, of)| listing.names.unite(copy, of));
}
