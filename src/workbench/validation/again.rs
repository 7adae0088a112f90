//! The analysis step again, by another model.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::{
    domain::SystemId,
    workbench::{
        Workbench,
        jobs::{RunOrder, Selection, Work},
    },
};

impl Workbench {
    /// Over all of a system's prose, or only that on the contracts of its sample.
    pub fn plan_analysis(&self, system: &SystemId, model: String, all: bool) -> Result<Work> {
        let author = self.author(system);
        let paths =
            self.sample(author).into_iter().map(|it| self.current(&it.summary.key.contract));
        let sampled = BTreeSet::from_iter(paths.filter(|path| self.corpus.get(path).is_some()));
        let sampled = Selection::These(sampled.into_iter().cloned().collect());
        self.plan_run(&RunOrder {
            model: Some(model),
            prose_of: Some(author.clone()),
            contracts: if all { Selection::default() } else { sampled },
            ..RunOrder::default()
        })
    }
}
