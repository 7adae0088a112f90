//! What a run is to do, and the system that it makes.

use std::{str::FromStr, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::{
    Work,
    player::{Known, Player},
    pool::Urgency,
    served::Servers,
    work::{Desk, Task},
};
use crate::{
    domain::{Contract, ContractPath, System, SystemId, WrongCall, digest},
    host::presets::Presets,
    protocol::{Choices, Part, Protocol},
    workbench::Workbench,
};

/// One model under one protocol. What is `None` takes its default.
#[derive(Clone, Debug, Default)]
pub struct RunOrder {
    pub model: Option<String>,
    pub protocol: Option<String>,
    pub analyzer: Option<String>,
    pub critic: Option<String>,
    pub choices: Choices,
    /// Runs 1 to this. Those that are finished are not made again.
    pub runs: Option<u32>,
    pub contracts: Selection,
    /// Runs only the analysis step, over this system's stored prose.
    pub prose_of: Option<SystemId>,
    /// Also asks again where an attempt looped, or was truncated, too long or unreadable.
    pub retry_unanswered: bool,
}

#[derive(Clone, Debug)]
pub enum Selection {
    /// A seeded sample of those under the path that was opened; with no limit, all of them.
    Sample {
        limit: Option<usize>,
        shard: Option<Shard>,
    },
    These(Vec<ContractPath>),
    /// The one that a person is looking at, ahead of other runs. A finished attempt is never made
    /// again, so this makes its first run that is not finished.
    One(ContractPath),
}

impl Default for Selection {
    fn default() -> Self {
        Self::Sample { limit: None, shard: None }
    }
}

/// `I/N`. Shard 0 is shard N, so that an array may count from either 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.parse::<usize>().ok().zip(n.parse::<usize>().ok()));
        match numbers {
            Some((index, of)) if of > 0 && index <= of => Ok(Self { index: index % of, of }),
            _ => Err("write I/N, such as 2/8, with I from 1 to N or from 0 to N-1"),
        }
    }
}

pub(super) struct Run {
    pub desk: Desk,
    pub protocol: Protocol,
    /// In the order in which they are first asked.
    pub players: Vec<(Part, Player)>,
    pub contracts: Vec<Contract>,
    pub urgency: Urgency,
    /// The system whose prose it analyses.
    pub source: Option<System>,
    pub order: RunOrder,
    /// The systems that have a result so far.
    known: Vec<System>,
}

impl Workbench {
    pub fn default_protocol(&self) -> &'static str {
        if self.corpus.is_dataset() { "two-step" } else { "grounded" }
    }

    /// Checks an order, and loads no model. A wrong name is a [`WrongCall`].
    pub fn plan_run(&self, order: &RunOrder) -> Result<Work> {
        let protocol = self.protocol_for(order)?;
        let player = |part| Ok((part, self.player(order, part)?));
        let players: Vec<_> = protocol.parts().into_iter().map(player).collect::<Result<_>>()?;
        players.iter().try_for_each(|(_, player)| self.note_training(&player.spec.name))?;
        let source = order.prose_of.as_ref().map(|id| {
            let system = self.ledger.system(id).context("the session has no such system")?;
            let has_prose = self.ledger.attempts(id).any(|stored| stored.summary.prose.is_some());
            let name = self.ledger.name(id);
            ensure!(has_prose, WrongCall(format!("{name} has no stored prose to analyse")));
            Ok(system.clone())
        });
        let has_result = |id| self.ledger.attempts(id).any(|it| it.summary.ending.is_final());
        let known = self.ledger.systems().filter(|(id, _)| has_result(id));
        let is_one = matches!(order.contracts, Selection::One(_));
        Ok(Work::of(Task::Run(Arc::new(Run {
            desk: Desk::of(self),
            protocol,
            players,
            contracts: self.selected(order)?,
            urgency: if is_one { Urgency::Now } else { Urgency::Background },
            source: source.transpose()?,
            order: order.clone(),
            known: known.map(|(_, system)| system.clone()).collect(),
        }))))
    }

    pub fn plan_next_run(&self, order: RunOrder, path: ContractPath) -> Result<Work> {
        self.plan_run(&RunOrder { contracts: Selection::One(path), ..order })
    }

    pub(super) fn protocol_for(&self, order: &RunOrder) -> Result<Protocol> {
        let default = if order.prose_of.is_some() { "two-step" } else { self.default_protocol() };
        let name = order.protocol.as_deref().unwrap_or(default);
        let protocol =
            Protocol::load(&Presets::prompts(), name, self.taxonomy.clone(), &order.choices)?;
        if order.prose_of.is_some() { protocol.over_stored_prose() } else { Ok(protocol) }
    }

    pub(super) fn selected(&self, order: &RunOrder) -> Result<Vec<Contract>> {
        let paths = match &order.contracts {
            Selection::Sample { limit, shard } => {
                let Shard { index, of } = shard.unwrap_or(Shard { index: 0, of: 1 });
                let sample = (1..).zip(self.corpus.sample(*limit, order.choices.seed));
                return Ok(sample
                    .filter(|(n, _)| n % of == index)
                    .map(|(_, c)| c.clone())
                    .collect());
            }
            Selection::These(paths) => paths.as_slice(),
            Selection::One(path) => std::slice::from_ref(path),
        };
        paths.iter().map(|path| self.contract(path).cloned()).collect()
    }

    fn player(&self, order: &RunOrder, part: Part) -> Result<Player> {
        let own = match part {
            Part::Model => &None,
            Part::Analyzer => &order.analyzer,
            Part::Critic => &order.critic,
        };
        let name = own.as_ref().or(order.model.as_ref()).or(self.settings.model.as_ref());
        let unnamed =
            || WrongCall("name a model with --model; `solscope models list` shows some".into());
        Player::named(name.ok_or_else(unnamed)?, &self.settings)
    }
}

impl Run {
    pub fn runs(&self) -> u32 {
        self.order.runs.unwrap_or(self.protocol.runs)
    }

    pub fn name(&self) -> String {
        let first = self.players.first().map(|(_, player)| &player.spec.name);
        match (&self.source, first) {
            (Some(source), Some(analyzer)) => format!("{}/read-by-{analyzer}", source.name),
            (None, Some(model)) => format!("{model}/{}", self.protocol.name),
            (_, None) => self.protocol.name.clone(),
        }
    }

    /// `models` are its players, in their order.
    pub fn system(&self, models: &[Known]) -> System {
        let Choices { seed, max_tokens, thinking, .. } = self.order.choices;
        let mut settings = self.protocol.settings.clone();
        settings.insert("seed".into(), seed.to_string());
        settings.extend(max_tokens.map(|tokens| ("max_tokens".into(), tokens.to_string())));
        settings.extend(thinking.then(|| ("thinking".into(), "true".into())));
        let helpers = self.players.iter().filter(|(part, _)| *part != Part::Model);
        settings.extend(helpers.map(|(part, player)| (part.to_string(), player.spec.name.clone())));

        // A dataset's contracts are shown without their comments.
        let own = [self.protocol.digest(), self.desk.corpus.is_dataset().to_string()];
        let prose_of = self.order.prose_of.iter().map(ToString::to_string);
        let identities = models.iter().map(|model| model.identity.clone());
        let (model, card) = match (&self.source, models.first()) {
            (Some(source), _) => (source.model.clone(), source.card.clone()),
            (None, Some(model)) => (model.name().into(), model.card.clone()),
            (None, None) => (self.protocol.name.clone(), None),
        };
        let system = System {
            name: self.name(),
            model,
            protocol: Some(self.protocol.name.clone()),
            taxonomy: self.desk.taxonomy.id.clone(),
            prompt_hash: Some(digest(own.into_iter().chain(prose_of).chain(identities))),
            settings,
            prose_of: self.order.prose_of.clone(),
            card,
            ..System::default()
        };
        let is_shard = matches!(self.order.contracts, Selection::Sample { shard: Some(_), .. });
        Servers::of(&self.players).place(system, &self.known, is_shard)
    }
}
