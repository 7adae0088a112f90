//! `solscope models`

use anyhow::Result;
use clap::Subcommand;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::{Exit, Global, notice, print};
use crate::{
    domain::ModelCard,
    exchange::table::{Cell, Format, Table, escape},
    host::{http::runtime, settings::Settings},
    models::{
        self, Listing, LocalModel, Memory, Plan, Progress, Report, Spec, Stage, Value, catalogue,
        parameters_text, size_text,
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Print the catalogue, the models on this machine, and what fits its memory
    List {
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Download models, and convert those that are not GGUF
    Pull {
        /// A catalogue name, hf:OWNER/REPO[:QUANT], or a folder of safetensors
        #[arg(required_unless_present = "talk", value_name = "MODEL")]
        names: Vec<String>,
        /// A small model of each family, to compare side by side
        #[arg(long)]
        talk: bool,
        /// Print the sizes, and download nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Print what a model's file says of itself
    Info {
        model: String,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

pub fn run(args: Args, _: &Global) -> Result<Exit> {
    let settings = Settings::load()?;
    match args.command {
        Command::List { format } => print(&list(&settings).render(format))?,
        Command::Info { model, format } => print(&info(&Spec::parse(&model, &settings)?, format)?)?,
        Command::Pull { mut names, talk, dry_run } => {
            names.extend(catalogue::get().talk().filter(|_| talk).map(|entry| entry.name.clone()));
            let specs = names.iter().map(|name| Spec::parse(name, &settings));
            return pull(&specs.collect::<Result<Vec<_>>>()?, dry_run);
        }
    }
    Ok(Exit::Done)
}

/// Makes a model ready, after saying how large the download is. A served one needs nothing.
pub fn obtain(spec: &Spec) -> Result<()> {
    let plan = runtime().block_on(models::plan(spec))?;
    if plan.is_needed() {
        notice(plan.to_string());
        carry_out(plan)?;
    }
    Ok(())
}

/// One model that fails leaves the others to be fetched.
fn pull(specs: &[Spec], dry_run: bool) -> Result<Exit> {
    let mut exit = Exit::Done;
    let mut fail = |error: anyhow::Error| {
        notice(format!("solscope: {error:#}"));
        exit = Exit::PartlyFailed;
    };
    let plans: Vec<Plan> = (specs.iter())
        .filter_map(|spec| runtime().block_on(models::plan(spec)).map_err(&mut fail).ok())
        .inspect(|plan| notice(plan.to_string()))
        .collect();
    if plans.len() > 1 {
        notice(format!("{} in all", size_text(plans.iter().map(|plan| plan.bytes).sum())));
    }
    for plan in plans.into_iter().filter(|plan| !dry_run && plan.spec.endpoint().is_none()) {
        match carry_out(plan) {
            Ok(model) => print(&format!("{}\n", model.files[0].display()))?,
            Err(error) => fail(error),
        }
    }
    Ok(exit)
}

fn carry_out(plan: Plan) -> Result<LocalModel> {
    with_bar(|report| runtime().block_on(models::pull(plan, report)))
}

pub(super) fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::no_length().with_style(style.progress_chars("▰▱"))
}

/// A bar of bytes on a terminal; elsewhere, a line at each quarter of a stage.
pub(super) fn with_bar<T>(work: impl FnOnce(Report) -> T) -> T {
    let bar = bar("{msg:11} {wide_bar} {decimal_bytes}/{decimal_total_bytes} · {eta} left");
    let last = Mutex::new(None);
    let result = work(&|Progress { stage, done, total }| {
        let now = (stage, done * 4 / total.max(1));
        let before = last.lock().replace(now);
        bar.set_length(total);
        bar.set_position(done);
        if before.map(|(stage, _)| stage) != Some(stage) {
            bar.set_message(stage.to_string());
            bar.reset_eta();
        }
        if bar.is_hidden() && before != Some(now) && (now.1 > 0 || stage == Stage::Waiting) {
            notice(format!("{stage}: {} of {}", size_text(done), size_text(total)));
        }
    });
    bar.finish_and_clear();
    result
}

fn list(settings: &Settings) -> Table {
    let headings =
        ["Name", "Family", "Parameters", "Quantisation", "Size", "Memory", "Here", "About"];
    let mut table = Table::new("models", headings);
    for same_origin in models::list(settings).chunk_by(|a, b| a.origin == b.origin) {
        table.group();
        same_origin.iter().for_each(|listing| table.row(row(listing)));
    }
    let Memory { total, free } = Memory::now();
    table.note(format!(
        "This machine has {} of memory, {} free.",
        size_text(total),
        size_text(free)
    ));
    table
}

fn row(Listing { name, ready, card, fit, about, .. }: &Listing) -> [Cell; 8] {
    let card = card.as_ref();
    let here = match (card, ready) {
        (None, true) => "served",
        (_, true) => "yes",
        (_, false) => "no",
    };
    [
        name.as_str().into(),
        card.map(|card| card.family.as_str()).into(),
        card.map(|card| Cell::shown(parameters_text(card.parameters), card.parameters)).into(),
        card.map(|card| card.quantisation.as_str()).into(),
        card.map(|card| Cell::shown(size_text(card.bytes), card.bytes)).into(),
        fit.map(|fit| fit.to_string()).into(),
        here.into(),
        about.as_str().into(),
    ]
}

fn info(spec: &Spec, format: Format) -> Result<String> {
    let model = models::find(spec)?;
    let card = match (&model, catalogue::get().entry(&spec.name)) {
        (None, Some(entry)) => entry.card.clone(),
        (Some(model), _) => model.card(),
        (None, None) => models::require(spec)?.card(),
    };
    let mut facts = vec![("name", spec.name.as_str().into())];
    facts.extend(card_facts(card));
    match &model {
        Some(model) => facts.extend(file_facts(model)?),
        None => facts.push(("file", Cell::Missing)),
    }
    if format == Format::Json {
        let value = |cell| match cell {
            Cell::Missing => serde_json::Value::Null,
            Cell::Text(text) => text.into(),
            Cell::Number { value, .. } => value.into(),
        };
        let facts = facts.into_iter().map(|(key, cell)| (key, value(cell)));
        return Ok(escape::json(&serde_json::Value::from_iter(facts)));
    }
    let mut table = Table::new("facts", ["Fact", "Value"]);
    facts.into_iter().for_each(|(key, cell)| table.row([key.into(), cell]));
    if model.is_none() {
        table.note(format!(
            "From the catalogue. `solscope models pull {}` downloads it.",
            spec.name
        ));
    }
    Ok(table.render(format))
}

fn card_facts(card: ModelCard) -> [(&'static str, Cell); 6] {
    [
        ("architecture", card.architecture.into()),
        ("family", card.family.into()),
        ("parameters", Cell::shown(parameters_text(card.parameters), card.parameters)),
        ("quantisation", card.quantisation.into()),
        ("size", Cell::shown(size_text(card.bytes), card.bytes)),
        ("memory", Memory::now().fit(card.bytes).to_string().into()),
    ]
}

fn file_facts(model: &LocalModel) -> Result<[(&'static str, Cell); 7]> {
    let header = &model.header;
    let count = |key| header.own(key).and_then(Value::as_u64).map(|n| n as usize).into();
    let template =
        if header.text("tokenizer.chat_template").is_some() { "its own" } else { "none" };
    Ok([
        ("layers", count("block_count")),
        ("context", count("context_length")),
        ("template", template.into()),
        ("file", model.files[0].display().to_string().into()),
        ("parts", model.files.len().into()),
        ("adapter", model.lora.as_ref().map(|lora| lora.display().to_string()).into()),
        ("sha256", model.hash()?.into()),
    ])
}
