//! Finding the contracts and the session that a call means, and reading them again after edits.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use super::{Derived, Workbench};
use crate::{
    corpus::{self, Corpus, Location, Scope},
    domain::{Act, Contract, Labels, Rater, Source, Taxonomy, digest},
    evidence::Analyser,
    host::{folders, presets::Presets, settings::Settings},
    session::{self, Ledger, Store},
};

pub(super) const DEFAULT_TAXONOMY: &str = "dasp";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A contract, a project, a dataset or a session file. Without it: what the session is about,
    /// else the current folder.
    pub path: Option<PathBuf>,
    pub session: Option<PathBuf>,
    pub rater: Option<String>,
    pub taxonomy: Option<String>,
    /// A CSV file whose labels outrank the dataset's, from now on in this session.
    pub labels: Option<PathBuf>,
    pub scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Work,
    Read,
}

impl Workbench {
    /// Opens a session to work in, and starts it if there is none.
    pub fn open(options: &Options) -> Result<Self> {
        let mut workbench = Self::assemble(options, Purpose::Work)?;
        workbench.note_source()?;
        Ok(workbench)
    }

    /// Records what the session is now about, where that has changed.
    pub(super) fn note_source(&mut self) -> Result<()> {
        let Some(location) = &self.location else { return Ok(()) };
        let source = Source {
            root: location.root.clone(),
            taxonomy: self.taxonomy.id.clone(),
            labels: self.given_labels.clone().or_else(|| self.corpus.labels.clone()),
            labels_given: self.given_labels.is_some(),
        };
        if self.ledger.sources().next() == Some(&source) {
            return Ok(());
        }
        self.append(vec![Act::Source(source)])
    }

    /// Opens a session to score or export it, under the taxonomy that it was last worked in.
    /// Nothing is written, and a session that was named must exist.
    pub fn read(options: &Options) -> Result<Self> {
        Self::assemble(options, Purpose::Read)
    }

    pub(super) fn assemble(options: &Options, purpose: Purpose) -> Result<Self> {
        let settings = Settings::load()?;
        let rater = rater(options.rater.as_deref(), &settings)?;
        let (path, named) = match options.path.as_deref() {
            Some(path) if session::is_session(path) => (None, Some(path)),
            path => (path, options.session.as_deref()),
        };
        let mut location = path.map(corpus::locate).transpose()?;
        let store = match named {
            Some(file) if purpose == Purpose::Read => Store::open_existing(file, rater)?,
            Some(file) => Store::open(file, rater)?,
            None => {
                let here = location.take().map_or_else(|| corpus::locate(Path::new(".")), Ok)?;
                let file = default_session(&location.insert(here).root)?;
                match purpose == Purpose::Read && !file.exists() {
                    true => Store::empty(&file, rater)?,
                    false => Store::open(&file, rater)?,
                }
            }
        };
        let ledger = Ledger::read(&store)?;
        if location.is_none() {
            location = location_of(&ledger)?;
        }
        // A merged session also names other machines' folders; they speak where ours has not.
        let root = location.as_ref().map(|location| &location.root);
        let source = ledger.sources().find(|source| Some(&source.root) == root);
        let source = source.or_else(|| ledger.sources().find(|source| !source.root.exists()));

        let own = location.as_ref().and_then(|location| location.taxonomy.as_deref());
        let last = source.map(|source| source.taxonomy.as_str());
        let implied = if purpose == Purpose::Read { last.or(own) } else { own.or(last) };
        let taxonomy = options.taxonomy.as_deref().or(implied).unwrap_or(DEFAULT_TAXONOMY);
        let taxonomy = Presets::prompts().taxonomy(taxonomy)?;

        let given_labels = match &options.labels {
            Some(csv) => Some(corpus::read_labels(csv, &taxonomy)?),
            None => (ledger.sources())
                .filter(|source| Some(&source.root) == root || !source.root.exists())
                .find(|source| source.labels_given && source.taxonomy == taxonomy.id)
                .and_then(|source| source.labels.clone()),
        };
        let corpus = read_corpus(
            location.as_ref(),
            &options.scope,
            &store,
            &ledger,
            &taxonomy,
            &given_labels,
        )?;
        let corpus = Arc::new(corpus);
        let mut workbench = Self {
            analyser: Arc::new(Analyser::new(corpus.clone())),
            corpus,
            taxonomy: Arc::new(taxonomy),
            settings: Arc::new(settings),
            store,
            ledger,
            location,
            scope: options.scope.clone(),
            given_labels,
            renames: Default::default(),
            derived: Default::default(),
        };
        workbench.renames = workbench.find_renames()?;
        Ok(workbench)
    }

    /// Reads the contracts again. True if any of them, or their labels, changed.
    pub fn reload(&mut self) -> Result<bool> {
        let Self { location, scope, store, ledger, taxonomy, given_labels, .. } = &*self;
        let corpus = read_corpus(location.as_ref(), scope, store, ledger, taxonomy, given_labels)?;
        if corpus.contracts() == self.corpus.contracts() && corpus.labels == self.corpus.labels {
            return Ok(false);
        }
        self.corpus = Arc::new(corpus);
        self.analyser = Arc::new(Analyser::new(self.corpus.clone()));
        self.renames = self.find_renames()?;
        self.derived = Default::default();
        Ok(true)
    }

    /// For entries that have arrived about a contract that the corpus lacks.
    pub(super) fn take_in_contracts(&mut self) -> Result<()> {
        if self.location.is_none() {
            self.reload()?;
        }
        let renames = self.find_renames()?;
        if renames != self.renames {
            self.renames = renames;
            self.derived.replace(Derived::default());
        }
        Ok(())
    }
}

/// The session for a file or folder: named after it, and told apart by its whole path.
pub fn default_session(root: &Path) -> Result<PathBuf> {
    let folder = folders::data()?.join("sessions");
    folders::create_private(&folder).with_context(|| {
        format!("cannot create {}; name a file with --session", folder.display())
    })?;
    let name = root.file_stem().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().take(40).collect();
    let place = digest([root.as_os_str().as_encoded_bytes()]);
    Ok(folder.join(format!("{name}-{}.audit", &place[..8])))
}

fn rater(given: Option<&str>, settings: &Settings) -> Result<Rater> {
    let user = ["USER", "USERNAME", "LOGNAME"].map(|name| std::env::var(name).ok());
    let user = user.iter().flatten().map(String::as_str).find(|name| !name.is_empty());
    let name = given.or(settings.rater.as_deref()).or(user).unwrap_or("me").trim();
    ensure!(!name.is_empty(), "the rater's name is empty");
    Ok(name.into())
}

/// Where a session's contracts are, if they are on this machine.
fn location_of(ledger: &Ledger) -> Result<Option<Location>> {
    match ledger.sources().find(|source| source.root.exists()) {
        Some(source) => corpus::locate(&source.root).map(Some),
        None if ledger.revision() == 0 => corpus::locate(Path::new(".")).map(Some),
        None => Ok(None),
    }
}

/// The contracts on disk or, where they are not on this machine, as the session last saw them.
fn read_corpus(
    location: Option<&Location>,
    scope: &Scope,
    store: &Store,
    ledger: &Ledger,
    taxonomy: &Taxonomy,
    given: &Option<Labels>,
) -> Result<Corpus> {
    if let Some(location) = location {
        return Corpus::open(location, taxonomy, given.clone(), scope);
    }
    let mut contracts = Vec::new();
    for path in ledger.contracts() {
        if let Some((_, content)) = ledger.history(path).max()
            && let Some(text) = store.text(content)?
        {
            contracts.push(Contract::new(path.clone(), &text));
        }
    }
    let source = ledger.sources().find(|source| source.taxonomy == taxonomy.id);
    let root = source.map(|source| source.root.clone()).unwrap_or_default();
    let labels = given.clone().or_else(|| source?.labels.clone());
    Ok(Corpus::of(root, contracts, labels))
}
