//! A model that a job asks, and what tells it from every other.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    domain::{ModelCard, digest},
    engine::{self, remote},
    host::{files, settings::Settings},
    models::{self, Spec},
};

#[derive(Clone)]
pub struct Player {
    /// As it was typed, so it may hold a secret in a URL.
    pub typed: String,
    pub spec: Spec,
    pub settings: Arc<Settings>,
}

/// A player whose files have been looked at.
#[derive(Clone)]
pub struct Known {
    pub player: Player,
    /// All about the model that decides its answers. For a served model's URLs, see `served`.
    pub identity: String,
    pub card: Option<ModelCard>,
    /// The memory that it takes; 0 for a served model.
    pub bytes: u64,
}

/// The hosts that a model's prompts go to. Empty if they stay on this machine.
pub fn leaves_for(spec: &Spec) -> Vec<String> {
    spec.endpoint().map(|endpoint| remote::leaves_for(&spec.name, endpoint)).unwrap_or_default()
}

impl Player {
    pub fn named(name: &str, settings: &Arc<Settings>) -> Result<Self> {
        Ok(Self {
            typed: name.into(),
            spec: Spec::parse(name, settings)?,
            settings: settings.clone(),
        })
    }

    /// Reads the whole of a model's file, the first time that it is seen.
    pub fn identify(self) -> Result<Known> {
        if let Some(endpoint) = self.spec.endpoint() {
            let identity = endpoint.model.clone().unwrap_or_else(|| self.spec.name.clone());
            return Ok(Known { player: self, identity, card: None, bytes: 0 });
        }
        let local = models::require(&self.spec)?;
        let own = self.settings.models.get(&self.spec.name).cloned().unwrap_or_default();
        let template = own.template.map(|file| files::read_text(&file, files::MIB)).transpose()?;
        let context = own.context.map(|tokens| tokens.to_string());
        Ok(Known {
            identity: digest([
                local.hash()?,
                template.unwrap_or_default(),
                context.unwrap_or_default(),
            ]),
            card: Some(local.card()),
            bytes: engine::estimate(&self.typed, &self.settings)?,
            player: self,
        })
    }
}

impl Known {
    /// Whether one engine serves both.
    pub fn is(&self, other: &Self) -> bool {
        self.identity == other.identity && self.player.spec == other.player.spec
    }

    pub fn name(&self) -> &str {
        &self.player.spec.name
    }
}
