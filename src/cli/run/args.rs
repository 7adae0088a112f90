//! The flags of `solscope run`, and the orders that they come to.

use std::path::{Path, PathBuf};

use clap::value_parser;

use crate::{
    cli::{WrongCall, scan::grade},
    corpus::{self, Scope},
    domain::Grade,
    exchange::table::Format,
    models::Spec,
    protocol::Choices,
    workbench::{
        Workbench,
        jobs::{RunOrder, Selection, Shard},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A contract, a project or a dataset [default: what the session is about, else this folder]
    pub(super) path: Option<PathBuf>,
    /// A catalogue name, a GGUF file, hf:OWNER/REPO[:QUANT], an endpoint or NAME@URL; takes several
    #[arg(long = "model", short, num_args = 1.., value_name = "MODEL")]
    models: Vec<String>,
    /// grounded, two-step, zero-shot, zero-shot-critic, gptlens, detect-llama, random, or your own
    /// [default: two-step for a dataset, else grounded]
    #[arg(long, short)]
    protocol: Option<String>,
    /// dasp, scrawld, or your own [default: the dataset's, else dasp]
    #[arg(long)]
    pub(super) taxonomy: Option<String>,
    /// The model that turns prose into verdicts [default: the model itself]
    #[arg(long, value_name = "MODEL")]
    analyzer: Option<String>,
    /// The model that criticises findings [default: the model itself]
    #[arg(long, value_name = "MODEL")]
    critic: Option<String>,
    /// An adapter to lay over each model
    #[arg(long, value_name = "FILE", requires = "models")]
    lora: Option<PathBuf>,
    /// Attempts for each contract [default: 5 for two-step, else 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    runs: Option<u32>,
    /// Seeds the sampling, and the choice of contracts under --limit
    #[arg(long, default_value_t = 0, value_name = "S")]
    seed: u64,
    /// Only a seeded sample of this many contracts
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// The longest answer of each step [default: the protocol's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    max_tokens: Option<u32>,
    /// Only every Nth contract, from the Ith; `import` merges the shards' sessions
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Let a reasoning model think before it answers
    #[arg(long)]
    thinking: bool,
    /// Change one of the protocol's settings; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Run only the analysis step, over the stored prose of this system; may be repeated
    #[arg(long, value_name = "SYSTEM")]
    prose_of: Vec<String>,
    /// Also ask again where an attempt looped, or was truncated, too long or unreadable
    #[arg(long)]
    retry_unanswered: bool,
    /// Print exactly what would be sent, and send nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Exit with 1 if a model claims something with evidence at this level or above, or gives no verdict
    #[arg(long, value_name = "EVIDENCE")]
    #[arg(value_parser = grade(&["supported", "possible"]))]
    pub(super) fail_on: Option<Grade>,
    /// Use these labels (`contract,class,label`)
    #[arg(long, value_name = "CSV")]
    pub(super) labels: Option<PathBuf>,
    #[command(flatten)]
    pub(super) scope: Scope,
    /// For the scores or findings that it ends with
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, such as auditors=2")?;
    Ok((key.trim().into(), value.trim().into()))
}

impl Args {
    /// `--model` takes several names, so a PATH that follows it arrives as the last of them.
    pub(super) fn with_trailing_path(mut self) -> Self {
        let is_path = |name: &mut String| {
            let path = Path::new(name);
            corpus::is_contract(path) || (path.is_dir() && !path.join("config.json").exists())
        };
        if self.path.is_none() && self.models.len() > 1 {
            self.path = self.models.pop_if(is_path).map(PathBuf::from);
        }
        self
    }

    /// One for each model and source of prose, and never none.
    pub(super) fn orders(&self, workbench: &Workbench) -> Result<Vec<RunOrder>, WrongCall> {
        let order = RunOrder {
            protocol: self.protocol.clone(),
            analyzer: self.analyzer.clone(),
            critic: self.critic.clone(),
            choices: Choices {
                settings: self.settings.iter().cloned().collect(),
                seed: self.seed,
                max_tokens: self.max_tokens,
                thinking: self.thinking,
            },
            runs: self.runs,
            contracts: Selection::Sample {
                limit: self.limit.map(|n| n as usize),
                shard: self.shard,
            },
            retry_unanswered: self.retry_unanswered,
            ..RunOrder::default()
        };
        let adapted = |model: &String| {
            self.lora.as_ref().map_or(model.clone(), |lora| Spec::with_lora(model, lora))
        };
        let source = |name: &String| {
            workbench.system_named(name).cloned().map_err(|error| WrongCall(error.to_string()))
        };
        let sources = self.prose_of.iter().map(source).collect::<Result<Vec<_>, _>>()?;
        let mut orders = Vec::new();
        for model in each_or_none(self.models.iter().map(adapted).collect()) {
            for prose_of in each_or_none(sources.clone()) {
                orders.push(RunOrder { model: model.clone(), prose_of, ..order.clone() });
            }
        }
        Ok(orders)
    }
}

fn each_or_none<T>(all: Vec<T>) -> Vec<Option<T>> {
    if all.is_empty() { vec![None] } else { all.into_iter().map(Some).collect() }
}
