//! The baseline that asks no model.

use rand::{RngExt, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::Progress;
use crate::{domain::Finding, protocol::file::Stage};

impl Progress<'_> {
    pub(super) fn random(&mut self, stage: &Stage) {
        let mut dice = ChaCha8Rng::seed_from_u64(self.seed(&stage.name));
        let mut classes = Vec::from_iter(&self.protocol.taxonomy.classes);
        classes.shuffle(&mut dice);
        classes.truncate(dice.random_range(0..=stage.times));
        let nowhere = self.material().outline().place(Vec::new());
        self.hold(classes.into_iter().map(|class| {
            Finding::new(Some(class.id.clone()), class.short(), nowhere.clone(), "Drawn at random.")
        }));
        self.assess_all();
    }
}
