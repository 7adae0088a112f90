//! Every released format opens, whole. A fixture is written once, and never changed.

use solscope::{
    domain::*,
    session::{FORMAT_VERSION, Store},
};

use super::*;
use crate::support::repository;

fn fixture(version: i32) -> std::path::PathBuf {
    repository(&format!("tests/fixtures/sessions/format-{version}.audit"))
}

fn system() -> System {
    let card = ModelCard {
        architecture: "llama".into(),
        family: "dense".into(),
        parameters: 7,
        quantisation: "Q8_0".into(),
        bytes: 8,
    };
    System {
        name: "made-up/two-step".into(),
        kind: SystemKind::Model,
        model: "made-up".into(),
        protocol: Some("two-step".into()),
        taxonomy: "dasp".into(),
        prompt_hash: Some("abc".into()),
        settings: [("k".into(), "3".into())].into(),
        prose_of: Some("0123456789abcdef".into()),
        card: Some(card),
    }
}

const SCORES: Scores = Scores { correctness: 7.0, severity: 5.5, profitability: 1.0 };

fn critique() -> Critique {
    Critique {
        critic: "c".into(),
        criticism: "Hm.".into(),
        scores: Some(SCORES),
        upheld: Some(true),
    }
}

/// Placed by today's outline, so a change to how anchors are made shows here.
fn finding(contract: &Contract, line: u32) -> (Subject, Finding) {
    let place = Outline::of(contract).place(vec![Span::line(line)]);
    let finding = Finding {
        quote: Some("items".into()),
        severity: Some(Severity::High),
        rank: Some(2.5),
        rule: Some("r".into()),
        critiques: vec![critique()],
        ..Finding::new(Some("reentrancy".into()), "Title", place, "Reason")
    };
    let subject = Subject {
        contract: contract.path.clone(),
        content: contract.content.clone(),
        fingerprint: finding.fingerprint(),
        lines: finding.place.lines.clone(),
    };
    (subject, finding)
}

fn attempt(contract: &Contract) -> Attempt {
    let step = Step {
        name: Step::DETECTION.into(),
        model: "made-up".into(),
        model_hash: Some("def".into()),
        prompt: Some(Prompt::Chat(vec![Message { role: Role::User, content: "Look.".into() }])),
        sampling: Some(Sampling {
            temperature: 0.5,
            top_p: 1.0,
            seed: 3,
            max_tokens: 9,
            thinking: true,
        }),
        text: "Prose.".into(),
        thinking: "Thought.".into(),
        timings: Some(Timings { prompt_tokens: 1, tokens: 2, first_token_ms: 3, total_ms: 4 }),
        ending: Ending::Answered,
        problem: None,
    };
    let prompt = Some(Prompt::Raw("Raw.".into()));
    let refused =
        Step { prompt, ending: Ending::TooLong, problem: Some("Why.".into()), ..Step::default() };
    Attempt {
        key: AttemptKey { system: system().id(), contract: contract.path.clone(), run: 1 },
        content: contract.content.clone(),
        context: None,
        ending: Ending::Answered,
        problem: None,
        reader: Reader::Analyzer,
        verdicts: [("reentrancy".into(), true), ("arithmetic".into(), false)].into(),
        steps: vec![step, refused],
        findings: vec![finding(contract, PUT).1],
    }
}

/// One of each kind, but for the undo.
fn acts(contract: &Contract) -> Vec<Act> {
    let ((subject, claimed), (own, added)) = (finding(contract, PUT), finding(contract, CLEAR));
    let (Attempt { key, verdicts, content, .. }, path) = (attempt(contract), shelf());
    let labels = Some([(shelf(), verdicts.clone())].into());
    let judgement = Judgement {
        ruling: Some(Ruling::OutOfScope),
        note: "Note.".into(),
        scores: Some(SCORES),
        criticism: "Mine.".into(),
        settles: true,
    };
    let amendment = Amendment {
        title: Some("New".into()),
        class: Some("arithmetic".into()),
        severity: Some(Severity::Low),
        lines: Some(vec![Span::new(6, 8)]),
    };
    let follow_up = FollowUp {
        contract: path.clone(),
        content: content.clone(),
        fingerprint: Some(subject.fingerprint.clone()),
        lines: subject.lines.clone(),
        model: "made-up".into(),
        question: "Why?".into(),
        answer: "Because.".into(),
    };
    let prose = ContentHash::of("Prose.");
    vec![
        Act::Source(Source {
            root: "/audits/shelf".into(),
            taxonomy: "dasp".into(),
            labels,
            labels_given: true,
        }),
        Act::Sighting(subject.clone(), vec!["made-up".into()], claimed),
        Act::Judgement(subject.clone(), judgement),
        Act::Amendment(subject.clone(), amendment),
        Act::Critique(subject, critique()),
        Act::Addition(own, added),
        Act::FollowUp(follow_up),
        Act::Sample(Sample { system: system().id(), seed: 1, items: vec![key.clone()] }),
        Act::Validation(Validation { attempt: key, prose, verdicts, settles: true, repair: true }),
        Act::Training(Training { model: "tuned".into(), contracts: vec![content.clone()] }),
        Act::Label { contract: path.clone(), class: "front_running".into(), present: Some(true) },
        Act::Review { contract: path, content, reviewed: true },
    ]
}

fn open_file(file: &std::path::Path) -> Workbench {
    let options =
        Options { path: Some(file.into()), rater: Some("ann".into()), ..Options::default() };
    Workbench::open(&options).unwrap()
}

#[test]
#[ignore = "writes the fixture of a new format version"]
fn write_the_fixture() {
    let (file, contract) = (fixture(FORMAT_VERSION), Contract::new(shelf(), SHELF));
    assert!(!file.exists(), "this format has its fixture");
    let store = Store::open(&file, "ann".into()).unwrap();
    store.record(std::slice::from_ref(&contract), &[system()], &[attempt(&contract)]).unwrap();
    acts(&contract).into_iter().for_each(|act| store.append(vec![act]).unwrap());
    let mut workbench = open_file(&file);
    workbench.review(&shelf(), false).unwrap();
    workbench.undo().unwrap();
}

#[test]
fn every_released_format_opens_whole() {
    for version in 1..=FORMAT_VERSION {
        let (home, contract) = (Home::new(), Contract::new(shelf(), SHELF));
        let mut workbench =
            open_file(&home.write("s.audit", std::fs::read(fixture(version)).unwrap()));
        assert_eq!(workbench.corpus.contracts(), std::slice::from_ref(&contract));
        assert_eq!(workbench.ledger.system(&system().id()), Some(&system()));
        let stored = workbench.ledger.attempt(&attempt(&contract).key).unwrap();
        assert_eq!(workbench.store.attempt(&stored.id).unwrap(), attempt(&contract));
        assert_eq!(
            Vec::from_iter(workbench.ledger.acts().map(|(_, act)| act.clone())),
            acts(&contract)
        );
        assert_eq!(row_at(&workbench, PUT).ruling(), Some(Ruling::OutOfScope));
        workbench.redo().unwrap();
        assert!(!workbench.is_reviewed(&shelf()));
    }
}
