//! Prefixes that no request uses now, kept outside the cache within a budget of bytes.

use std::{collections::VecDeque, rc::Rc};

use llama_cpp_2::SeqState;

use super::{Token, shared};

pub struct Saved {
    pub tokens: Vec<Token>,
    pub state: SeqState,
    /// Whether a part of it is of use, or only the whole.
    pub rewinds: bool,
}

#[derive(Default)]
pub struct Shelf {
    /// The one that was used longest ago comes first.
    saved: VecDeque<Rc<Saved>>,
    pub budget: u64,
}

impl Shelf {
    /// The place of the entry that gives the longest prefix of `tokens`, and that length.
    pub fn best(&self, tokens: &[Token]) -> Option<(usize, usize)> {
        let offers = self.saved.iter().enumerate().filter_map(|(place, saved)| {
            let length = shared(&saved.tokens, tokens);
            (saved.rewinds || length == saved.tokens.len()).then_some((place, length))
        });
        offers.max_by_key(|&(_, length)| length)
    }

    /// The best entry for `tokens`, which now counts as used.
    pub fn take_out(&mut self, tokens: &[Token]) -> Option<(Rc<Saved>, usize)> {
        let (place, length) = self.best(tokens)?;
        let saved = self.saved.remove(place)?;
        self.saved.push_back(saved.clone());
        Some((saved, length))
    }

    /// Drops old entries until `bytes` more fit, unless they never can.
    pub fn make_room(&mut self, bytes: usize) -> bool {
        let Some(room) = self.budget.checked_sub(bytes as u64) else { return false };
        while self.saved.iter().map(|saved| saved.state.byte_len() as u64).sum::<u64>() > room {
            self.saved.pop_front();
        }
        true
    }

    pub fn put(&mut self, saved: Saved) {
        self.saved.push_back(Rc::new(saved));
    }
}
