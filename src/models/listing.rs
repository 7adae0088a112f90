//! Every model that can be named, and its state.

use serde::Serialize;
use strum::Display;

use super::{Fit, Memory, Spec, Tuned, catalogue, find, hub::Cache, neighbours};
use crate::{domain::ModelCard, host::settings::Settings};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listing {
    /// What `--model` takes.
    pub name: String,
    pub origin: Origin,
    /// It can be asked with no download.
    pub ready: bool,
    /// From the file where that is here, else the catalogue's. A served model has none.
    pub card: Option<ModelCard>,
    pub fit: Option<Fit>,
    /// What it is for, or what is wrong with it.
    pub about: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Catalogue,
    Tuned,
    /// In the Hugging Face cache, or held by Ollama or LM Studio.
    Found,
    Endpoint,
}

/// Reads the header of each model that is here, so it is no work for a drawing thread.
pub fn list(settings: &Settings) -> Vec<Listing> {
    let memory = Memory::now();
    let catalogue = catalogue::get();
    let look = |name: String, origin| Listing::of(name, origin, settings);
    let known = catalogue.models.iter().map(|entry| {
        let listing = look(entry.name.clone(), Origin::Catalogue);
        let about = if listing.about.is_empty() { entry.about.clone() } else { listing.about };
        Listing { card: listing.card.or_else(|| Some(entry.card.clone())), about, ..listing }
    });
    let cached = (Cache::repositories().into_iter())
        .filter(|held| catalogue.models.iter().all(|entry| entry.repository != *held))
        .map(|held| format!("hf:{held}"));
    let found = cached.chain(neighbours::names()).map(|name| look(name, Origin::Found));
    known
        .chain(Tuned::names().into_iter().map(|name| look(name, Origin::Tuned)))
        .chain(found.filter(|listing| listing.ready))
        .chain(settings.endpoints.keys().map(|name| look(name.clone(), Origin::Endpoint)))
        .map(|it| Listing { fit: it.card.as_ref().map(|card| memory.fit(card.bytes)), ..it })
        .collect()
}

impl Listing {
    fn of(name: String, origin: Origin, settings: &Settings) -> Self {
        let state = Spec::parse(&name, settings).and_then(|spec| {
            let card = find(&spec)?.map(|model| model.card());
            Ok((card.is_some() || spec.endpoint().is_some(), card))
        });
        let (ready, card, about) = match (state, Tuned::read(&name)) {
            (Ok((ready, card)), Ok(Some(tuned))) => {
                (ready, card, format!("Tuned on {} contracts", tuned.trained_on.len()))
            }
            (Ok((ready, card)), _) => (ready, card, String::new()),
            (Err(error), _) => (false, None, format!("{error:#}")),
        };
        Self { name, origin, ready, card, fit: None, about }
    }
}
