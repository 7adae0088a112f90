//! `solscope validate`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Exit, Global, WrongCall, notice, print};
use crate::{
    domain::{SystemId, text::count},
    exchange::table::{Format, Table},
    workbench::{
        Options, Workbench, export,
        validation::{Kind, SEED},
    },
};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A dataset, a project or a session file [default: what the session is about]
    path: Option<PathBuf>,
    /// Only this system; may be repeated
    #[arg(long = "system", value_name = "NAME")]
    systems: Vec<String>,
    /// The tables to print [default: all; in CSV, consistency]
    #[arg(long = "table", value_enum, value_delimiter = ',', value_name = "TABLE")]
    tables: Vec<Kind>,
    /// Store a random sample of N answers for raters, in place of the usual 50
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The sample's seed
    #[arg(long, requires = "sample", default_value_t = SEED)]
    seed: u64,
    /// Record NAME/corrected, a copy of the system with the raters' corrections, for `score`
    #[arg(long, requires = "systems")]
    apply: bool,
    /// The systems of this taxonomy [default: the session's]
    #[arg(long)]
    taxonomy: Option<String>,
    /// [default: text, or what the output's extension names]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to a file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, global: &Global) -> Result<Exit> {
    let format = args.format()?;
    let options = Options { taxonomy: args.taxonomy.clone(), ..global.options(args.path.clone()) };
    let mut workbench = Workbench::read(&options)?;
    let systems = args.systems(&workbench)?;
    if args.sample.is_some() || args.apply {
        ensure!(!systems.is_empty(), "the session has no prose; `run` or `import` some first");
        for system in &systems {
            args.change(&mut workbench, system)?;
        }
        return Ok(Exit::Done);
    }
    // A CSV file has room for one table.
    let one = args.tables.is_empty() && format == Format::Csv;
    let kinds = if one { &[Kind::Consistency][..] } else { &args.tables };
    let tables = workbench.validation_tables(&systems, kinds, format)?;
    if tables.iter().all(Table::is_empty) {
        notice("nothing to show yet: open the workbench, and validate on screen 3");
    }
    let text = Table::render_all(&tables, format);
    match &args.output {
        Some(file) => export::write(file, &text)?,
        None => print(&text)?,
    }
    if format == Format::Csv {
        tables.iter().flat_map(Table::notes).for_each(notice);
    }
    Ok(Exit::Done)
}

impl Args {
    fn format(&self) -> Result<Format, WrongCall> {
        let (None, Some(file)) = (self.format, &self.output) else {
            return Ok(self.format.unwrap_or_default());
        };
        let unknown = format!("{} must end in .txt, .json, .csv, .md or .tex", file.display());
        Format::of(file).ok_or(WrongCall(unknown))
    }

    fn systems(&self, workbench: &Workbench) -> Result<Vec<SystemId>, WrongCall> {
        let all = workbench.validatable_systems();
        let named = |name: &String| match workbench.system_named(name) {
            Ok(id) if all.contains(&id) => Ok(id),
            Ok(_) => Err(WrongCall(format!("{name} has no prose that verdicts were made of"))),
            Err(error) => Err(WrongCall(error.to_string())),
        };
        let named = self.systems.iter().map(named).collect::<Result<Vec<_>, _>>()?;
        Ok(all
            .iter()
            .filter(|id| named.is_empty() || named.contains(id))
            .copied()
            .cloned()
            .collect())
    }

    fn change(&self, workbench: &mut Workbench, system: &SystemId) -> Result<()> {
        if let Some(size) = self.sample {
            let answers =
                count(workbench.store_sample(system, size as usize, self.seed)?, "answer");
            notice(format!("{}: the sample has {answers}", workbench.ledger.name(system)));
        }
        if self.apply {
            let (name, changed) = workbench.record_corrected(system)?;
            notice(format!("recorded {name}, with {} corrected", count(changed, "answer")));
        }
        Ok(())
    }
}
