//! Labelled contracts from a dataset, a judged session, or a vote of imported tools.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    corpus::{self, Listing, Location, Scope},
    domain::{Contract, Labels, SystemKind, Taxonomy, Truth},
    host::settings::Settings,
    models::{self, Spec, catalogue},
    tuning::{set::Material, vote},
    workbench::{Options, Workbench},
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
        // No source is read until it is needed, so that memory does not grow with their size.
        let scope = Scope { only: Some(BTreeSet::new()), ..options.scope.clone() };
        let mut workbench = Workbench::read(&Options { scope, ..options.clone() })?;
        let mut gathered = workbench.material(labelling)?;
        for path in also {
            let location = corpus::locate(path)?;
            ensure!(
                location.taxonomy.is_some(),
                "{} is no dataset: it has no labels",
                path.display()
            );
            let listing = Listing::of(&location, &gathered.taxonomy, None, &Scope::default())?;
            gathered.problems.extend_from_slice(&listing.problems);
            gathered.materials.push(Material { train_only: true, ..listed(listing, &location) });
        }
        Ok(gathered)
    }
}

fn listed(mut listing: Listing, location: &Location) -> Material {
    let mut paths = std::mem::take(&mut listing.paths);
    paths.retain(|path| location.base.join(path.as_str()).starts_with(&location.given));
    let labels = listing.labels.take().unwrap_or_default();
    Material { paths, labels, read: Box::new(move |path| listing.read(path)), train_only: false }
}

impl Workbench {
    fn material(&mut self, labelling: Labelling) -> Result<Gathered> {
        let mut material = match self.location.clone() {
            Some(location) => {
                self.read_what_bears_on_labels(&location)?;
                let given = self.given_labels.clone();
                listed(Listing::of(&location, &self.taxonomy, given, &self.scope)?, &location)
            }
            None => {
                let corpus = self.corpus.clone();
                Material {
                    paths: corpus.contracts().iter().map(|it| it.path.clone()).collect(),
                    labels: Labels::new(),
                    read: Box::new(move |path| corpus.get(path).cloned().context("it is gone")),
                    train_only: false,
                }
            }
        };
        let mut problems = self.corpus.problems.clone();
        material.labels = match labelling {
            Labelling::Truth(truth) => (*self.labels(truth)?).clone(),
            Labelling::Vote => self.voted_labels(&material, &mut problems)?,
        };
        Ok(Gathered { taxonomy: (*self.taxonomy).clone(), materials: vec![material], problems })
    }

    /// The contracts that a person has worked on; all, where a file may have been renamed.
    fn read_what_bears_on_labels(&mut self, location: &Location) -> Result<()> {
        let named = self.ledger.contracts();
        let are_there = named.iter().all(|path| location.base.join(path.as_str()).exists());
        let worked = named.into_iter().filter(|path| self.is_worked_on(path)).cloned();
        let only = are_there.then(|| worked.collect());
        if only != self.scope.only {
            self.scope.only = only;
            self.reload()?;
        }
        Ok(())
    }

    /// A report on code that has changed since has no vote.
    fn voted_labels(&self, material: &Material, problems: &mut Vec<String>) -> Result<Labels> {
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
        for path in &material.paths {
            let read = (material.read)(path).map_err(|error| problems.push(format!("{error:#}")));
            let Ok(Contract { content, .. }) = read else { continue };
            let mut reports = Vec::new();
            for (id, tool) in &tools {
                let runs = self.paths_of(path).flat_map(|path| self.ledger.runs(id, path));
                for stored in runs.filter(|stored| stored.summary.content == content) {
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
