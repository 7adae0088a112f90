//! What there is to choose from. Taking stock reads files, so it is done off the drawing thread.

use crate::{
    engine::remote::{self, Remote},
    host::settings::{Endpoint, Settings},
    models::{self, Listing, Memory, Origin, Spec},
};

pub struct Stock {
    pub models: Vec<Listing>,
    pub endpoints: Vec<Served>,
    pub memory: Memory,
    /// Where endpoints are added.
    pub settings_file: String,
}

pub struct Served {
    pub name: String,
    pub endpoint: Endpoint,
    /// Empty if code stays on this machine.
    pub leaves_for: Vec<String>,
}

#[derive(Clone)]
pub enum Health {
    Checking,
    /// How many servers answered, and what is wrong with the others.
    Checked {
        up: usize,
        problems: Vec<String>,
    },
}

impl Stock {
    /// `chosen` is listed too if it is a `NAME@URL`.
    pub fn take(settings: &Settings, chosen: Option<&str>) -> Self {
        let (endpoints, models): (Vec<_>, _) = models::list(settings)
            .into_iter()
            .partition(|listing| listing.origin == Origin::Endpoint);
        let typed = chosen.filter(|name| name.contains('@'));
        let served = |name: &str| {
            let spec = Spec::parse(name, settings).ok()?;
            let endpoint = spec.endpoint()?.clone();
            Some(Served {
                name: name.into(),
                leaves_for: remote::leaves_for(&spec.name, &endpoint),
                endpoint,
            })
        };
        Self {
            endpoints: endpoints
                .iter()
                .map(|listing| &*listing.name)
                .chain(typed)
                .filter_map(served)
                .collect(),
            models,
            memory: Memory::now(),
            settings_file: Settings::path()
                .map_or("settings.toml".into(), |path| path.display().to_string()),
        }
    }
}

impl Served {
    /// Without the URL, which may hold a secret.
    pub fn title(&self) -> &str {
        self.name.split_once('@').map_or(&self.name, |(model, _)| model)
    }

    pub fn check(&self) -> impl Future<Output = Health> + use<> {
        let (name, endpoint) = (self.title().to_owned(), self.endpoint.clone());
        async move {
            let checks = match Remote::new(&name, &endpoint) {
                Ok(remote) => remote.check().await.into_iter().map(|(_, check)| check).collect(),
                Err(error) => vec![Err(error)],
            };
            let problems =
                checks.iter().filter_map(|check| Some(format!("{:#}", check.as_ref().err()?)));
            let problems = Vec::from_iter(problems);
            Health::Checked { up: checks.len() - problems.len(), problems }
        }
    }
}
