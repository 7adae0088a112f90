//! Evidence: the outline, the rules, and `solscope scan`.

mod invariance;
mod limits;
mod outline;
mod reading;
mod rules;
mod scan;

use std::{fs, sync::Arc};

use solscope::{
    corpus::Corpus,
    domain::{Class, Contract, Evidence, Finding, Taxonomy},
    evidence::{Analyser, Examination},
    host::presets::Presets,
};

use crate::support::repository;

/// A class for every rule, named like it.
fn taxonomy() -> Taxonomy {
    let built_in = |id| Presets::prompts().under(None).taxonomy(id).unwrap();
    let mut all = built_in("dasp");
    for class in built_in("scrawld").classes {
        if all.class(class.rule()).is_none() {
            all.classes.push(Class { id: class.rule().into(), ..class });
        }
    }
    all
}

fn fixture(rule: &str) -> String {
    fs::read_to_string(repository(&format!("tests/fixtures/evidence/{rule}.sol"))).unwrap()
}

/// The first file, and an analyser that finds the others.
fn project(files: &[(&str, &str)]) -> (Contract, Analyser) {
    let contracts: Vec<_> = files.iter().map(|(path, text)| Contract::new(*path, text)).collect();
    (contracts[0].clone(), Analyser::new(Arc::new(Corpus::of(".", contracts, None))))
}

fn examine_among(files: &[(&str, &str)]) -> Arc<Examination> {
    let (contract, analyser) = project(files);
    analyser.examine(&contract)
}

fn examine(source: &str) -> Arc<Examination> {
    examine_among(&[("A.sol", source)])
}

fn evidence(examination: &Examination, rule: &str) -> Evidence {
    examination.class(taxonomy().class(rule).unwrap())
}

/// The evidence for a claim about one function.
fn claim(examination: &Examination, rule: &str, function: &str) -> Evidence {
    let place = examination.outline().place_function(function).unwrap();
    examination.finding(&Finding::new(Some(rule.into()), rule, place, ""), &taxonomy())
}
