//! A corpus's paths and labels, before any contract is read.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::{
    Layout, Location, Scope, dataset,
    foundry::{self, Foundry},
    names::Names,
    scope::{Defaults, Globs},
    source,
    walk::{Found, walk},
};
use crate::domain::{Contract, ContractPath, Labels, Taxonomy, text::count};

/// For work that takes one contract at a time, and so needs no memory for the rest.
pub struct Listing {
    /// In scope, sorted.
    pub paths: Vec<ContractPath>,
    /// Only of those paths.
    pub labels: Option<Labels>,
    pub out_of_scope: usize,
    pub problems: Vec<String>,
    pub(super) names: Names,
    base: PathBuf,
}

impl Listing {
    pub fn of(
        location: &Location,
        taxonomy: &Taxonomy,
        given: Option<Labels>,
        scope: &Scope,
    ) -> Result<Self> {
        let mut listing = Self::unlabelled(location, scope, given.as_ref())?;
        let labels = match given {
            Some(given) => Some(given),
            None => {
                if location.layout == Layout::SmartBugs {
                    dataset::unite_copies(&mut listing);
                }
                dataset::labels(location, taxonomy, &mut listing.problems)?
            }
        };
        listing.labels = labels.map(|labels| listing.attach(labels, location)).transpose()?;
        Ok(listing)
    }

    pub fn read(&self, path: &ContractPath) -> Result<Contract> {
        source::read(&self.base.join(path.as_str()), path.clone())
    }

    fn unlabelled(location: &Location, scope: &Scope, labels: Option<&Labels>) -> Result<Self> {
        let base = &location.base;
        let (found, scope, usual) = match location.layout {
            Layout::File => {
                let name = location.root.file_name().unwrap_or_default().to_string_lossy();
                let own = vec![name.as_ref().into()];
                (Found { own, ..Found::default() }, scope.clone(), None)
            }
            Layout::SmartBugs | Layout::ScrawlD | Layout::Labelled => {
                (walk(base, |_| false)?, scope.clone(), None)
            }
            Layout::Plain | Layout::Foundry | Layout::Hardhat => {
                let (foundry, broken) = match Foundry::read(base) {
                    Ok(foundry) => (foundry, None),
                    Err(error) => (Some(Foundry::default()), Some(format!("{error:#}"))),
                };
                let defaults = Defaults { base, foundry };
                let mut found = walk(base, |folder| defaults.is_dependency(folder))?;
                found.problems.extend(broken);
                let unread = foundry::remappings(base, &Foundry::default()).err();
                found.problems.extend(unread.map(|error| format!("{error:#}")));
                // Whoever labelled a folder chose its contracts, whatever their folders are called.
                (found, scope.over_file(base)?, labels.is_none().then_some(defaults))
            }
        };
        Self::scoped(location, found, &scope, usual.as_ref())
    }

    fn scoped(
        location: &Location,
        Found { own, dependencies, mut problems }: Found,
        scope: &Scope,
        defaults: Option<&Defaults>,
    ) -> Result<Self> {
        let (include, exclude) = (Globs::new(&scope.include)?, Globs::new(&scope.exclude)?);
        let idle = include.idle(own.iter().chain(&dependencies)).into_iter();
        problems.extend(idle.map(|glob| format!("the scope's `{glob}` matches no contract")));
        let is_usual = |path: &str| !defaults.is_some_and(|it| it.is_test_or_script(path));
        let own = own.into_iter().map(|path| (is_usual(&path), path));
        let mut files: Vec<_> = own.chain(dependencies.into_iter().map(|it| (false, it))).collect();
        if !scope.include.is_empty() {
            files.iter_mut().for_each(|(chosen, path)| *chosen = include.matches(path));
        }
        // To open a test or a dependency by name is to ask for it.
        if let Ok(given) = location.given.strip_prefix(&location.base)
            && given.file_name().is_some()
        {
            let asked = |path: &ContractPath| std::path::Path::new(&**path).starts_with(given);
            if !files.iter().any(|(chosen, path)| *chosen && asked(path)) {
                files.iter_mut().for_each(|(chosen, path)| *chosen |= asked(path));
            }
        }
        let (mut paths, mut names, all) = (Vec::new(), Names::default(), files.len());
        for (chosen, path) in files {
            let in_scope = chosen && !exclude.matches(&path);
            paths.extend(in_scope.then(|| path.clone()));
            names.add(path, in_scope);
        }
        paths.sort();
        let (out_of_scope, base) = (all - paths.len(), location.base.clone());
        Ok(Self { paths, labels: None, out_of_scope, problems, names, base })
    }

    /// Files labels under the contracts' own paths.
    fn attach(&mut self, written: Labels, location: &Location) -> Result<Labels> {
        let (mut labels, mut missing) = (Labels::new(), Vec::new());
        for (name, classes) in written {
            let Some(path) = self.names.find(&name) else {
                missing.extend((!self.names.is_left_out(&name)).then_some(name));
                continue;
            };
            let united = self.names.copies().any(|(_, of)| of == path);
            let known = labels.entry(path.clone()).or_default();
            for (class, present) in classes {
                let label = known.entry(class.clone()).or_insert(present);
                if *label != present && !united {
                    bail!("the labels call {class} both present and absent in {path}");
                }
                *label |= present;
            }
        }
        if let Some(first) = missing.first() {
            let folder = location.base.display();
            ensure!(
                !labels.is_empty() || self.paths.is_empty(),
                "the labels name no contract in {folder}; the first that they name is {first}"
            );
            if location.layout != Layout::File {
                let missing = count(missing.len(), "labelled contract");
                self.problems.push(format!("{missing} not found in {folder}, such as {first}"));
            }
        }
        Ok(labels)
    }
}
