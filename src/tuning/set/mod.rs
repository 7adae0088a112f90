//! Training sets. A contract is read when it is needed and dropped again, so memory follows
//! the number of contracts and not their size.

mod folder;
mod lines;
mod summary;
mod tokens;
mod twins;

use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;

pub use folder::{TEST_DATASET, TRAIN, write_labels};
pub use lines::Style;
pub use summary::{LeftOut, Side, Summary};
pub use tokens::Tokenizer;

use self::{lines::Lines, twins::Sketch};
use crate::{
    corpus::View,
    domain::{ClassId, ContentHash, Contract, ContractPath, Labels, Taxonomy, digest},
    host::presets::Presets,
    protocol::DetectLlama,
};

/// The paper's: of a contract, and of a whole example.
pub const TOKEN_LIMIT: usize = 7340;
pub const WINDOW: usize = 7500;

pub type Read = Box<dyn Fn(&ContractPath) -> Result<Contract> + Sync>;

/// Labelled contracts, not yet read.
pub struct Material {
    pub paths: Vec<ContractPath>,
    pub labels: Labels,
    pub read: Read,
    /// None of these may end up in the test split.
    pub train_only: bool,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub style: Style,
    pub detect_only: bool,
    pub token_limit: usize,
    /// The trainer's limit for a whole example. It would cut the answer off a longer one.
    pub window: Option<usize>,
    pub test_share: f64,
    /// Keep a seeded sample of this many contracts.
    pub limit: Option<usize>,
    pub seed: u64,
}

/// A contract that can be learnt from.
struct Item<'a> {
    material: &'a Material,
    path: &'a ContractPath,
    content: ContentHash,
    present: Vec<ClassId>,
    bytes: usize,
    sketch: Sketch,
    /// Its place in the seeded order.
    lot: String,
}

/// Writes a set into `folder`. `tokenizer` is called only if a contract may be too long.
pub fn build(
    materials: &[Material],
    taxonomy: &Taxonomy,
    recipe: &Recipe,
    folder: &Path,
    tokenizer: impl FnOnce() -> Result<Tokenizer>,
) -> Result<Summary> {
    folder::check(folder)?;
    let template = DetectLlama::load(&Presets::prompts(), taxonomy)?;
    let lines = Lines { template: &template, style: recipe.style, detect_only: recipe.detect_only };
    let mut summary = Summary::default();

    let all: Vec<_> =
        materials.iter().flat_map(|it| it.paths.iter().map(move |at| (it, at))).collect();
    let surveyed = all.par_iter().map(|(it, path)| Item::survey(it, path, taxonomy, recipe.seed));
    let mut items = summary.sift(surveyed.collect());
    items = summary.sift(within_limit(items, &lines, taxonomy, recipe, tokenizer)?);
    items.sort_by(|a, b| (!a.material.train_only, &a.lot).cmp(&(!b.material.train_only, &b.lot)));
    items.truncate(recipe.limit.unwrap_or(usize::MAX));
    ensure!(!items.is_empty(), summary.why_empty());

    let groups = twins::groups(&Vec::from_iter(items.iter().map(|item| &item.sketch)));
    summary.twins = groups.iter().map(Vec::len).filter(|&size| size > 1).sum();
    let (train, test) = split(&items, groups, recipe.test_share);
    summary.train = Side::of(&train, lines.lessons().len());
    summary.test = Side::of(&test, lines.lessons().len());
    folder::write(folder, &lines, &train, &test)?;
    Ok(summary)
}

impl<'a> Item<'a> {
    fn survey(
        material: &'a Material,
        path: &'a ContractPath,
        taxonomy: &Taxonomy,
        seed: u64,
    ) -> Result<Self, LeftOut> {
        let labels =
            material.labels.get(path).filter(|it| !it.is_empty()).ok_or(LeftOut::Unlabelled)?;
        let present: Vec<_> =
            taxonomy.ids().filter(|id| labels.get(*id) == Some(&true)).cloned().collect();
        if present.is_empty() && !taxonomy.ids().all(|id| labels.contains_key(id)) {
            return Err(LeftOut::PartlyAssessed);
        }
        let contract = (material.read)(path)?;
        let code = View::bare(&contract).text;
        if code.is_empty() {
            return Err(LeftOut::Empty);
        }
        let lot = digest([seed.to_string().as_str(), &contract.content]);
        let (content, bytes, sketch) = (contract.content, code.len(), Sketch::of(&code));
        Ok(Self { material, path, content, present, bytes, sketch, lot })
    }

    fn read(&self) -> Result<Contract> {
        let contract = (self.material.read)(self.path)?;
        ensure!(contract.content == self.content, "{} changed while it was being read", self.path);
        Ok(contract)
    }
}

fn within_limit<'a>(
    items: Vec<Item<'a>>,
    lines: &Lines,
    taxonomy: &Taxonomy,
    recipe: &Recipe,
    tokenizer: impl FnOnce() -> Result<Tokenizer>,
) -> Result<Vec<Result<Item<'a>, LeftOut>>> {
    let classes: Vec<_> = taxonomy.ids().cloned().collect();
    let limit = |overhead: usize| {
        recipe.token_limit.min(recipe.window.map_or(usize::MAX, |it| it.saturating_sub(overhead)))
    };
    // A token is at least a byte, so a contract with few enough bytes needs no counting.
    let surely = limit(lines.overhead(&classes, str::len)?);
    if items.iter().all(|item| item.bytes < surely) {
        return Ok(items.into_iter().map(Ok).collect());
    }
    let tokenizer = tokenizer()?;
    let limit = limit(lines.overhead(&classes, |text| tokenizer.count(text))?);
    let check = |item: Item<'a>| {
        let fits = item.bytes < limit || tokenizer.count(&View::bare(&item.read()?).text) <= limit;
        if fits { Ok(item) } else { Err(LeftOut::TooLong { limit }) }
    };
    Ok(items.into_par_iter().map(check).collect())
}

/// Whole groups go to the test side, in the seeded order, for as long as they fit its share.
fn split<'a>(
    items: &'a [Item<'a>],
    groups: Vec<Vec<usize>>,
    share: f64,
) -> (Vec<&'a Item<'a>>, Vec<&'a Item<'a>>) {
    let testable = items.iter().filter(|item| !item.material.train_only).count();
    let wanted = ((testable as f64 * share).ceil() as usize).min(items.len() - 1);
    let (mut train, mut test) = (Vec::new(), Vec::new());
    for group in groups {
        let fits = test.len() + group.len() <= wanted;
        let group = group.into_iter().map(|at| &items[at]);
        match fits && group.clone().all(|item| !item.material.train_only) {
            true => test.extend(group),
            false => train.extend(group),
        }
    }
    // Twins stand together so far, and a trainer that does not shuffle would see them in a row.
    train.sort_by_key(|item| &item.lot);
    (train, test)
}
