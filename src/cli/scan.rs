//! `solscope scan`

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Exit, Global, notice, print};
use crate::{
    corpus::Scope,
    domain::{Grade, text::count},
    exchange::table::{Format, escape},
    workbench::{Options, scan::Scan},
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A contract, a project or a dataset
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The classes to look for [default: the dataset's, else dasp]
    #[arg(long, value_name = "NAME")]
    taxonomy: Option<String>,
    /// The weakest evidence that the table lists [default: refuted for one contract or CSV, else supported]
    #[arg(long, value_name = "EVIDENCE", value_parser = grade(&["supported", "possible", "refuted"]))]
    show: Option<Grade>,
    /// Exit with 1 if any class has this evidence or stronger
    #[arg(long, value_name = "EVIDENCE", value_parser = grade(&["supported", "possible"]))]
    fail_on: Option<Grade>,
    #[command(flatten)]
    scope: Scope,
    /// JSON always has every class of every contract
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn grade(names: &'static [&'static str]) -> impl TypedValueParser<Value = Grade> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Grade>())
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { path, taxonomy, show, fail_on, scope, format } = args;
    let scan = Scan::of(&Options { taxonomy, scope, ..global.options(Some(path.clone())) })?;
    scan.problems.iter().for_each(notice);
    ensure!(
        !scan.contracts.is_empty(),
        "there is no contract in scope in {}; name a .sol or .vy file or a folder of them, or widen --include",
        path.display()
    );
    print(&render(&scan, show, format))?;
    let failing = fail_on.map_or(0, |least| scan.pairs(|grade| grade >= least));
    if let (Some(least), 1..) = (fail_on, failing) {
        notice(format!("--fail-on {least}: {} at that level or above", count(failing, "result")));
    }
    Ok(if failing == 0 && scan.problems.is_empty() { Exit::Done } else { Exit::PartlyFailed })
}

fn render(scan: &Scan, show: Option<Grade>, format: Format) -> String {
    if format == Format::Json {
        return escape::json(&scan.json());
    }
    let lists_all = scan.contracts.len() == 1 || format == Format::Csv;
    let least = show.unwrap_or(if lists_all { Grade::Refuted } else { Grade::Supported });
    let is_screen = format == Format::Text && io::stdout().is_terminal();
    let width = is_screen
        .then(crossterm::terminal::size)
        .and_then(Result::ok)
        .map(|(width, _)| width.into());
    let mut table = scan.table(least, width);
    table.note(scan.summary());
    if least == Grade::Supported && show.is_none() {
        table.note("`--show possible` and `--show refuted` list the rest.");
    }
    table.render(format)
}
