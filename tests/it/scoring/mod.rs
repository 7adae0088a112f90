//! Scores, their tables and figures, and the screens that show them.

mod arithmetic;
mod command;
mod compare_screen;
mod conventions;
mod judged;
mod metrics_screen;
mod tables;

use serde_json::Value;
use solscope::{
    domain::{
        Attempt, AttemptKey, Critique, Ending, Finding, Reader, Scores, Span, System, SystemId,
    },
    evidence::Outline,
    workbench::{Options, Workbench},
};

use crate::support::Home;

const RE: &str = "reentrancy";
const UN: &str = "unchecked_low_level_calls";

/// Reentrant beyond doubt, on line 8. Line 5 is harmless.
const BANK: &str = "\
pragma solidity ^0.8.0;
contract Bank {
    mapping(address => uint256) owed;
    function deposit() external payable {
        owed[msg.sender] += msg.value;
    }
    function withdraw() external {
        (bool paid, ) = msg.sender.call{value: owed[msg.sender]}(\"\");
        require(paid);
        owed[msg.sender] = 0;
    }
}
";

/// Its call on line 4 is unchecked beyond doubt.
const PAYER: &str = "\
pragma solidity ^0.8.0;
contract Payer {
    function forward(address payable to) external payable {
        to.send(msg.value);
    }
}
";

/// It calls nothing, so both classes are refuted. Its functions hold lines 5 and 8.
const SHELF: &str = "\
pragma solidity ^0.8.0;
contract Shelf {
    mapping(address => uint256) items;
    function put(uint256 item) external {
        items[msg.sender] = item;
    }
    function clear() external {
        delete items[msg.sender];
    }
}
";

/// A folder of contracts and its session, `s.audit`.
struct Lab {
    home: Home,
    workbench: Workbench,
}

impl Lab {
    /// Bank, Payer and Shelf, labelled for two classes.
    fn dataset() -> Self {
        let home = Home::new();
        let mut labels = "contract,class,label\n".to_owned();
        for (name, text, present) in
            [("Bank", BANK, RE), ("Payer", PAYER, UN), ("Shelf", SHELF, "")]
        {
            home.write(&format!("set/contracts/{name}.sol"), text);
            for class in [RE, UN] {
                labels += &format!("{name}.sol,{class},{}\n", u8::from(class == present));
            }
        }
        home.write("set/labels.csv", labels);
        Self::open(home)
    }

    /// Two harmless contracts without labels, Shelf and Rack.
    fn project() -> Self {
        let home = Home::new();
        home.write("set/Shelf.sol", SHELF);
        home.write("set/Rack.sol", SHELF.replace("Shelf", "Rack"));
        Self::open(home)
    }

    fn open(home: Home) -> Self {
        Self { workbench: Self::workbench_in(&home), home }
    }

    fn workbench_in(home: &Home) -> Workbench {
        let (path, session) = (Some(home.path("set")), Some(home.path("s.audit")));
        let options = Options { path, session, rater: Some("me".into()), ..Options::default() };
        Workbench::open(&options).unwrap()
    }

    /// Records an answer with a verdict on both classes, and a finding for each claim.
    fn say(&mut self, system: &str, run: u32, contract: &str, claims: &[(&str, u32)]) {
        self.record(system, run, contract, claims, |_| ());
    }

    fn record(
        &mut self,
        name: &str,
        run: u32,
        contract: &str,
        claims: &[(&str, u32)],
        change: impl FnOnce(&mut Attempt),
    ) {
        let contract = self.workbench.corpus.get(&format!("{contract}.sol")).unwrap().clone();
        let outline = Outline::of(&contract);
        let finding = |&(class, line): &(&str, u32)| {
            let id = self.workbench.taxonomy.class(class).map(|class| class.id.clone());
            Finding::new(id, class, outline.place(vec![Span::line(line)]), "It looks so.")
        };
        let verdict = |class: &str| (class.into(), claims.iter().any(|claim| claim.0 == class));
        let mut attempt = Attempt {
            key: AttemptKey { system: id(name), contract: contract.path.clone(), run },
            content: contract.content.clone(),
            context: None,
            ending: Ending::Answered,
            problem: None,
            reader: Reader::Given,
            verdicts: [RE, UN].map(verdict).into(),
            steps: Vec::new(),
            findings: claims.iter().map(finding).collect(),
        };
        change(&mut attempt);
        self.workbench.store.record(&[contract], &[system(name)], &[attempt]).unwrap();
        self.workbench.refresh().unwrap();
    }

    /// `eager` has two runs and false alarms; `shy` has one, a miss and a loop; `lens` has a critic.
    fn with_systems() -> Self {
        let mut lab = Self::dataset();
        lab.say("eager", 1, "Bank", &[(RE, 8)]);
        lab.say("eager", 1, "Payer", &[(UN, 4)]);
        lab.say("eager", 1, "Shelf", &[(RE, 5), (UN, 8)]);
        lab.say("eager", 2, "Bank", &[(RE, 8)]);
        lab.say("eager", 2, "Payer", &[]);
        lab.say("eager", 2, "Shelf", &[(RE, 5)]);
        lab.say("shy", 1, "Bank", &[]);
        lab.say("shy", 1, "Payer", &[(UN, 4)]);
        lab.record("shy", 1, "Shelf", &[], ending(Ending::Looped));
        lab.record("lens", 1, "Bank", &[(RE, 8)], criticised(8.0, 8.0));
        lab.record("lens", 1, "Payer", &[(UN, 4)], criticised(6.0, 0.0));
        lab.record("lens", 1, "Shelf", &[(RE, 5)], criticised(1.0, 1.0));
        lab
    }

    fn score(&self, options: &str) -> String {
        self.home.ok(&format!("score --session s.audit --rater me {options}"))
    }

    fn json(&self, options: &str) -> Value {
        serde_json::from_str(&self.score(&format!("--format json {options}"))).unwrap()
    }

    /// One row of `score --format json`.
    fn row(&self, name: &str, view: &str, options: &str) -> Value {
        let json = self.json(options);
        let mut systems = json["systems"].as_array().unwrap().iter();
        systems.find(|row| row["name"] == name && row["view"] == view).unwrap().clone()
    }
}

fn system(name: &str) -> System {
    System { name: name.into(), model: name.into(), taxonomy: "dasp".into(), ..System::default() }
}

fn id(name: &str) -> SystemId {
    system(name).id()
}

fn ending(ending: Ending) -> impl FnOnce(&mut Attempt) {
    move |attempt| {
        attempt.ending = ending;
        attempt.verdicts.clear();
    }
}

fn critique(correctness: f64, rest: f64) -> Critique {
    let scores = Some(Scores { correctness, severity: rest, profitability: rest });
    Critique { critic: "critic".into(), criticism: String::new(), scores, upheld: None }
}

/// As GPTLens does under Detect Llama's setting: the finding stays, and counts above 1.
fn criticised(correctness: f64, rest: f64) -> impl FnOnce(&mut Attempt) {
    move |attempt| {
        attempt.findings[0].critiques.push(critique(correctness, rest));
        attempt.verdicts.values_mut().for_each(|verdict| *verdict &= correctness > 1.0);
    }
}

/// TP, FP, FN and TN of one line of JSON.
fn counts(line: &Value) -> [f64; 4] {
    ["tp", "fp", "fn", "tn"].map(|key| line[key].as_f64().unwrap())
}

#[track_caller]
fn near(got: impl Into<Option<f64>>, want: f64, tolerance: f64) {
    let got = got.into().unwrap();
    assert!((got - want).abs() <= tolerance, "{got} is not {want}");
}
