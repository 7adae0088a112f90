//! Finds the file that an `import` names, within the project and its dependencies.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{
    foundry::{self, Foundry, Remapping},
    source::{self, is_contract, tidy},
};
use crate::domain::{Contract, ContractPath};

/// All paths here are relative to `base`.
pub struct Resolver {
    base: PathBuf,
    packages: Mutex<HashMap<String, Arc<Package>>>,
    files: Mutex<HashMap<String, Option<Contract>>>,
}

/// How one folder maps imports.
struct Package {
    remappings: Vec<Remapping>,
    /// The folder of each installed library.
    libraries: Vec<String>,
}

/// The path that `import` names if nothing remaps it.
pub fn direct(from: &str, import: &str) -> String {
    if is_relative(import) { tidy(&format!("{from}/../{import}")) } else { tidy(import) }
}

fn is_relative(import: &str) -> bool {
    import.starts_with("./") || import.starts_with("../")
}

impl Resolver {
    pub fn new(base: &Path) -> Self {
        Self { base: base.into(), packages: Mutex::default(), files: Mutex::default() }
    }

    /// `known` gives the contracts that are in memory already.
    pub fn resolve(
        &self,
        from: &ContractPath,
        import: &str,
        known: impl Fn(&str) -> Option<Contract>,
    ) -> Option<Contract> {
        let load = |path: String| {
            let path = tidy(&path);
            known(&path).or_else(|| self.load(path))
        };
        if !is_contract(import.as_ref()) {
            return None;
        }
        if is_relative(import) {
            return load(direct(from, import));
        }
        // The project's own word outranks that of a library, as it does in Foundry.
        let folders = || {
            let nested = from.rmatch_indices('/').map(|(at, _)| &from[..at]);
            std::iter::once("").chain(nested)
        };
        let above = self.base.ancestors().count();
        folders()
            .flat_map(|folder| self.remapped(folder, from, import))
            .chain(std::iter::once(import.into()))
            .chain(folders().skip(1).chain([""]).flat_map(|folder| self.installed(folder, import)))
            .chain((1..above).map(|up| format!("{}node_modules/{import}", "../".repeat(up))))
            .find_map(load)
    }

    fn remapped(&self, folder: &str, from: &str, import: &str) -> Option<String> {
        let from = from.trim_prefix(folder).trim_start_matches('/');
        let target = self.package(folder).remappings.iter().find_map(|it| it.apply(from, import));
        target.map(|target| format!("{folder}/{target}"))
    }

    /// Where Node and Foundry would look from `folder`.
    fn installed(&self, folder: &str, import: &str) -> Vec<String> {
        let mut paths = vec![format!("{folder}/node_modules/{import}")];
        let (name, rest) = import.split_once('/').unwrap_or_default();
        for library in &self.package(folder).libraries {
            if library.rsplit('/').next() == Some(name) {
                let folders = ["src", "contracts", ""];
                paths.extend(folders.map(|sources| format!("{library}/{sources}/{rest}")));
            }
            paths.extend(self.remapped(library, "", import));
        }
        paths.push(format!("{folder}/{import}"));
        paths
    }

    fn package(&self, folder: &str) -> Arc<Package> {
        let mut packages = self.packages.lock();
        let package = packages.entry(folder.into()).or_insert_with(|| {
            let path = self.base.join(folder);
            // Listing has reported a broken foundry.toml or remappings.txt.
            let foundry = Foundry::read(&path).ok().flatten().unwrap_or_default();
            let mut libraries = Vec::new();
            for lib in &foundry.libs {
                let entries = fs::read_dir(path.join(lib)).into_iter().flatten().flatten();
                let folders = entries.filter(|entry| entry.path().is_dir());
                let names = folders.filter_map(|entry| entry.file_name().into_string().ok());
                libraries.extend(names.map(|name| tidy(&format!("{folder}/{lib}/{name}"))));
            }
            libraries.sort();
            let remappings = foundry::remappings(&path, &foundry).unwrap_or_default();
            Arc::new(Package { remappings, libraries })
        });
        package.clone()
    }

    fn load(&self, path: String) -> Option<Contract> {
        if let Some(loaded) = self.files.lock().get(&path) {
            return loaded.clone();
        }
        let file = dunce::canonicalize(self.base.join(&path)).ok().filter(|it| self.may_read(it));
        let contract = file.and_then(|file| source::read(&file, path.as_str().into()).ok());
        self.files.lock().insert(path, contract.clone());
        contract
    }

    /// What is read here may be sent to a model, and a project's author decides what is imported.
    /// So `file` has every link resolved before it is asked about.
    fn may_read(&self, file: &Path) -> bool {
        let installed = |folder: &Path| file.starts_with(folder.join("node_modules"));
        is_contract(file)
            && file.is_file()
            && (file.starts_with(&self.base) || self.base.ancestors().any(installed))
    }
}
