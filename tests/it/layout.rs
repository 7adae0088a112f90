//! The architecture's one rule: a module imports only from rows below its own.

use regex::Regex;

use crate::support::repository;

const ROWS: [&[&str]; 8] = [
    &["cli", "tui"],
    &["workbench"],
    &["exchange", "tuning"],
    &["protocol"],
    &["engine", "session"],
    &["models", "corpus"],
    &["evidence", "metrics", "host"],
    &["domain"],
];

fn row(module: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&module))
}

/// The first segment of every path that starts at `crate::`, through any `{…}` group.
fn imported(source: &str) -> Vec<&str> {
    let word = Regex::new(r"\w+|[{},;]").unwrap();
    let mut modules = Vec::new();
    for (at, _) in source.match_indices("crate::") {
        let (mut depth, mut first) = (0, true);
        for token in word.find_iter(&source[at + "crate::".len()..]).map(|m| m.as_str()) {
            match token {
                "{" => depth += 1,
                "}" => depth -= 1,
                "," => first = depth == 1,
                _ if std::mem::take(&mut first) => modules.push(token),
                _ => {}
            }
            if depth == 0 {
                break;
            }
        }
    }
    modules
}

#[test]
fn grouped_imports_are_seen() {
    assert_eq!(imported("use crate::{a::{x, y}, b}; crate::c::d(e)"), ["a", "b", "c"]);
}

#[test]
fn modules_import_only_from_rows_below() {
    let src = repository("src");
    let mut faults = Vec::new();
    for file in ignore::Walk::new(&src).map(|entry| entry.unwrap().into_path()) {
        let within = file.strip_prefix(&src).unwrap();
        if file.extension() != Some("rs".as_ref()) || within.components().count() == 1 {
            continue;
        }
        let module = within.iter().next().unwrap().to_str().unwrap();
        let own = row(module).unwrap_or_else(|| panic!("{module} has no row"));
        for used in imported(&std::fs::read_to_string(&file).unwrap()) {
            // The command line starts the TUI.
            let allowed = used == module || (module, used) == ("cli", "tui");
            if !allowed && row(used).is_some_and(|row| row <= own) {
                faults.push(format!("{} imports {used}", within.display()));
            }
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}
