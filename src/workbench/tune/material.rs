//! Labelled contracts from a dataset, a judged session, or a vote of imported tools.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    corpus::{self, Listing, Location, Scope},
    domain::{Act, Contract, ContractPath, Labels, SystemKind, Taxonomy, Truth},
    host::{presets::Presets, settings::Settings},
    models::{self, Spec, catalogue},
    session::{self, Ledger, Store},
    tuning::{set::Material, vote},
    workbench::{Options, Workbench, default_session},
};

/// Counts tokens where no better model is at hand: it is the smallest download.
const SMALLEST_MODEL: &str = "smollm2-135m";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelling {
    Truth(Truth),
    /// ScrawlD's, over the tools that the session holds.
    Vote,
}

pub struct Gathered {
    pub taxonomy: Taxonomy,
    /// The main one first.
    pub materials: Vec<Material>,
    pub problems: Vec<String>,
}

impl Gathered {
    /// `also` are further datasets, which are trained on and never tested on.
    pub fn from(options: &Options, labelling: Labelling, also: &[PathBuf]) -> Result<Self> {
        let mut gathered = match unjudged_dataset(options, labelling)? {
            Some((location, taxonomy)) => {
                let labels = options.labels.as_ref().map(|csv| corpus::read_labels(csv, &taxonomy));
                let labels = labels.transpose()?;
                let mut gathered = Self { taxonomy, materials: Vec::new(), problems: Vec::new() };
                gathered.add(&location, labels, &options.scope)?;
                gathered
            }
            None => Workbench::read(options)?.material(labelling)?,
        };
        for path in also {
            let location = corpus::locate(path)?;
            ensure!(
                location.taxonomy.is_some(),
                "{} is no dataset: it has no labels",
                path.display()
            );
            gathered.add(&location, None, &Scope::default())?;
        }
        Ok(gathered)
    }

    fn add(&mut self, location: &Location, labels: Option<Labels>, scope: &Scope) -> Result<()> {
        let mut listing = Listing::of(location, &self.taxonomy, labels, scope)?;
        let mut paths = std::mem::take(&mut listing.paths);
        paths.retain(|path| location.base.join(path.as_str()).starts_with(&location.given));
        self.problems.append(&mut listing.problems);
        self.materials.push(Material {
            paths,
            labels: listing.labels.take().unwrap_or_default(),
            read: Box::new(move |path| listing.read(path)),
            train_only: !self.materials.is_empty(),
        });
        Ok(())
    }
}

/// A dataset whose session adds nothing to its labels needs no workbench, which would hold every
/// source in memory.
fn unjudged_dataset(
    options: &Options,
    labelling: Labelling,
) -> Result<Option<(Location, Taxonomy)>> {
    let path = options.path.as_deref().or(options.session.is_none().then_some(Path::new(".")));
    let Some(path) = path.filter(|path| labelling != Labelling::Vote && !session::is_session(path))
    else {
        return Ok(None);
    };
    let location = corpus::locate(path)?;
    let Some(own) = &location.taxonomy else { return Ok(None) };
    let file = options.session.clone().map_or_else(|| default_session(&location.root), Ok)?;
    if options.session.is_some() || file.exists() {
        let ledger = Ledger::read(&Store::open_existing(&file, "reader".into())?)?;
        let is_mine = |act: &Act| labelling == Labelling::Truth(Truth::Mine) && act.is_personal();
        if ledger.acts().any(|(_, act)| is_mine(act)) || ledger.sources().any(|it| it.labels_given)
        {
            return Ok(None);
        }
    }
    let taxonomy = Presets::prompts().taxonomy(options.taxonomy.as_ref().unwrap_or(own))?;
    Ok(Some((location, taxonomy)))
}

impl Workbench {
    fn material(&self, labelling: Labelling) -> Result<Gathered> {
        let labels = match labelling {
            Labelling::Truth(truth) => (*self.labels(truth)?).clone(),
            Labelling::Vote => self.voted_labels()?,
        };
        let corpus = self.corpus.clone();
        let paths = corpus.asked().into_iter().map(|contract| contract.path.clone()).collect();
        let read =
            move |path: &ContractPath| corpus.get(path).cloned().context("a contract is gone");
        Ok(Gathered {
            taxonomy: (*self.taxonomy).clone(),
            materials: vec![Material { paths, labels, read: Box::new(read), train_only: false }],
            problems: self.corpus.problems.clone(),
        })
    }

    /// A report on code that has changed since has no vote.
    fn voted_labels(&self) -> Result<Labels> {
        let tools: Vec<_> = (self.ledger.systems())
            .filter(|(_, it)| it.kind == SystemKind::Tool && it.taxonomy == self.taxonomy.id)
            .collect();
        ensure!(
            !tools.is_empty(),
            "the session has no tool's report in the taxonomy `{0}`; \
             bring some in with `solscope import FILE... --dataset PATH --taxonomy {0}`",
            self.taxonomy.id
        );
        let mut labels = Labels::new();
        for Contract { path, content, .. } in self.corpus.asked() {
            let mut reports = Vec::new();
            for (id, tool) in &tools {
                let runs = self.paths_of(path).flat_map(|path| self.ledger.runs(id, path));
                for stored in runs.filter(|stored| stored.summary.content == *content) {
                    reports.push((tool.model.as_str(), self.store.attempt(&stored.id)?));
                }
            }
            labels.insert(path.clone(), vote::labels(&reports, &self.taxonomy));
        }
        Ok(labels)
    }
}

/// The local model whose tokenizer measures a set that is meant for `model`.
pub fn tokenizer_for(model: Option<&str>, settings: &Settings) -> Result<Spec> {
    let named = model.map(|name| Spec::parse(name, settings)).transpose()?;
    let usual = settings.model.as_ref().unwrap_or(&catalogue::get().default);
    let usual =
        Spec::parse(usual, settings).ok().filter(|it| matches!(models::find(it), Ok(Some(_))));
    let local = named.filter(|spec| spec.endpoint().is_none()).or(usual);
    local.map_or_else(|| Spec::parse(SMALLEST_MODEL, settings), Ok)
}
