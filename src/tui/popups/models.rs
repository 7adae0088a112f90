//! The picker of models.

use super::{Choice, Picker};
use crate::models::{self, Listing};

/// Those that are ready come first. Any other name that `--model` takes can be typed.
pub fn models<M>(
    title: &str,
    listings: &[Listing],
    current: Option<&str>,
    message: fn(String) -> M,
) -> Picker<M> {
    models_after(title, Vec::new(), listings, current, message)
}

/// The same, under other choices.
pub fn models_after<M>(
    title: &str,
    others: Vec<Choice<M>>,
    listings: &[Listing],
    current: Option<&str>,
    message: fn(String) -> M,
) -> Picker<M> {
    let mut listings = Vec::from_iter(listings);
    listings.sort_by_key(|listing| !listing.ready);
    let choice = |listing: &&Listing| {
        let note = match &listing.card {
            Some(card) if listing.ready => format!("{} · ready", card.family),
            Some(card) => {
                format!("{} · {} to download", card.family, models::size_text(card.bytes))
            }
            None => listing.origin.to_string(),
        };
        Choice::new(&*listing.name, note, message(listing.name.clone()))
    };
    let at = listings
        .iter()
        .position(|listing| Some(&*listing.name) == current)
        .map(|at| at + others.len());
    Picker::new(title, others.into_iter().chain(listings.iter().map(choice)))
        .at(at)
        .or_typed("a name, a GGUF's path, hf:OWNER/REPO or NAME@URL", message)
}
