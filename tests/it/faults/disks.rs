//! A write that fails or is refused leaves what was there.

use std::{fs, os::unix::process::CommandExt};

use serde_json::json;

use crate::support::{Home, Ran};

/// Runs with every write past `bytes` into a file failing, as it would on a full disk.
fn cramped(home: &Home, line: &str, bytes: u64) -> Ran {
    let mut command = home.command(line);
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: both calls are safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
            Ok(())
        });
    }
    Ran::of(&mut command)
}

fn session() -> Home {
    let home = Home::new();
    home.write("work/A.sol", "contract A {}");
    for (model, runs) in [("small", 1), ("large", 300)] {
        let detection = "Words. ".repeat(200);
        let line = |run| json!({"model": model, "run": run, "contract": "A.sol", "detection": detection, "verdicts": {"arithmetic": 0}});
        home.write(
            &format!("{model}.jsonl"),
            String::from_iter((1..=runs).map(|run| format!("{}\n", line(run)))),
        );
    }
    home.ok("import small.jsonl --dataset work --session s.audit");
    home.ok("export s.audit -o before.jsonl");
    home
}

#[test]
fn a_failed_import_names_the_session_and_leaves_it_as_it_was() {
    let home = session();
    let size = fs::metadata(home.path("s.audit")).unwrap().len();
    let ran = cramped(&home, "import large.jsonl --session s.audit", size + 8192);
    assert_eq!(ran.code, Some(1));
    assert!(ran.err.contains("cannot save to the session s.audit"), "{}", ran.err);
    home.ok("export s.audit -o after.jsonl");
    assert_eq!(home.read("after.jsonl"), home.read("before.jsonl"));
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let home = session();
    home.write("out.jsonl", "old");
    let ran = cramped(&home, "export s.audit -o out.jsonl", 100);
    assert!(ran.err.contains("cannot write out.jsonl"), "{}", ran.err);
    assert_eq!(home.read("out.jsonl"), "old");
}

#[test]
fn a_refused_import_leaves_no_labels_behind() {
    let home = session();
    home.write("labels.csv", "contract,class,label\nA.sol,arithmetic,1\n");
    home.write("bad.jsonl", "{");
    let before = fs::read(home.path("s.audit")).unwrap();
    assert_eq!(home.run("import bad.jsonl --labels labels.csv --session s.audit").code, Some(1));
    assert!(fs::read(home.path("s.audit")).unwrap() == before);
}
