//! The picker of models.

use super::{Choice, Picker};
use crate::{
    models::{self, Listing},
    tui::Shared,
};

/// Under `others`, those that are ready come first. Any name that `--model` takes can be typed.
pub fn models<M>(
    title: &str,
    others: Vec<Choice<M>>,
    shared: &Shared,
    message: fn(String) -> M,
) -> Picker<M> {
    let mut listings = Vec::from_iter(shared.models());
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
    let at = listings.iter().position(|listing| Some(&listing.name) == shared.model.as_ref());
    let at = at.filter(|_| others.is_empty());
    Picker::new(title, others.into_iter().chain(listings.iter().map(choice)))
        .at(at)
        .or_typed("a name, a GGUF's path, hf:OWNER/REPO or NAME@URL", message)
}
