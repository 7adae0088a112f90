//! A user's own protocols, prompts and taxonomies.

use super::*;
use crate::support::server::{Reply, Server};

const STEP: &str = "[[step]]\nname = \"detection\"\nreads = \"prose\"\nprompt = \"ask.j2\"\n";

fn own(home: &Home, file: &str, text: &str) {
    home.write(&format!(".home/config/prompts/{file}"), text);
}

#[test]
fn a_protocol_and_a_taxonomy_are_added_with_files_alone() {
    let (home, server) =
        (project(), Server::start(|_| Reply::text("Stale Price: the contract is vulnerable.")));
    own(
        &home,
        "taxonomies/defi.toml",
        "name = 'DeFi'\n[[class]]\nid = 'stale'\nname = 'Stale Price'\n",
    );
    own(
        &home,
        "protocols/brief/protocol.toml",
        &format!("\u{feff}[settings]\nwords = 9\n{STEP}").replace('\n', "\r\n"),
    );
    own(
        &home,
        "protocols/brief/ask.j2",
        "In {{ words }} words: {% include 'parts/labels.j2' %}?\r\n",
    );
    home.ok(&format!(
        "run data --protocol brief --taxonomy defi --set words=5 --model {}",
        server.model("m")
    ));
    assert_eq!(server.asked()[0].prompt(), "In 5 words: Stale Price?");
    assert_eq!(flagged(&attempts(&home)[0]), ["stale"]);
}

#[test]
fn a_mistake_names_its_file_and_line() {
    let with = |more: &str| format!("{STEP}{more}\n");
    let critic =
        "[[step]]\nname = 'critic'\nreads = 'scores'\nprompt = 'ask.j2'\nkeep = 'overal > 5'";
    let cases = [
        (with("temprature = 1"), "", "protocol.toml:5: unknown field `temprature`"),
        (STEP.replace("prose", "poetry"), "", "protocol.toml:3: unknown variant `poetry`"),
        (
            STEP.replace("ask", "lost"),
            "",
            "protocol.toml:4: there is no template `protocols/mine/lost.j2`",
        ),
        (
            STEP.replace("ask", "../../x"),
            "",
            "protocol.toml:4: `../../x.j2` is outside the prompts folder",
        ),
        (
            with("temperature = 7"),
            "",
            "protocol.toml:5: `temperature` comes to 7, and must be from 0 to 2",
        ),
        (with("max_tokens = 'many'"), "", "protocol.toml:5: `many` is no setting"),
        (with(STEP), "Look.", "protocol.toml:6: step `detection` stands twice"),
        (with(critic), "Look.", "protocol.toml:9: "),
        (STEP.replace("prose", "verdicts"), "", "protocol.toml:2: no earlier step"),
        (with("schema = 'ask.j2'"), "{\n\"type\" 1}", "ask.j2:2: it does not render to JSON"),
        (with(""), "\n", "protocol.toml:2: its prompt is empty"),
        (with(""), "Look.\n{{ cdoe }}", "ask.j2:2: undefined value"),
        (with(""), "Look.\n\n{% if code %}", "ask.j2:3: syntax error"),
        (with(""), "\n{% include 'lost.j2' %}", "ask.j2:2: there is no template"),
        (with(""), "{% include 'part.j2' %}", "part.j2:3: undefined value"),
    ];
    let home = project();
    own(&home, "protocols/mine/part.j2", "\n\n{{ classes[0].nmae }}");
    for (protocol, template, expected) in cases {
        own(&home, "protocols/mine/protocol.toml", &protocol);
        own(&home, "protocols/mine/ask.j2", template);
        let ran = home.run("run data --protocol mine --dry-run");
        assert!(
            ran.code == Some(1) && ran.err.contains(expected),
            "wanted {expected}, got {}",
            ran.err
        );
    }
}

#[test]
fn what_changes_the_answers_makes_another_system() {
    let (home, server) = (dataset(2), Server::two_step(PROSE, &[]));
    let systems = |flags: &str| {
        let score = home.json(&format!("run data {flags} --model {}", server.model("m")));
        assert_eq!(score["systems"][0]["view"], "raw");
        let hashes = attempts(&home).into_iter().map(|attempt| attempt["prompt_hash"].to_string());
        std::collections::BTreeSet::from_iter(hashes).len()
    };
    let itself = format!("--runs 1 --analyzer {} --set temperature=0.70", server.model("m"));
    for same in ["--runs 1 --limit 1", "--runs 2 --shard 1/2", &itself] {
        assert_eq!(systems(same), 1, "{same}");
    }
    let analyzer = format!("--analyzer {}", server.model("other"));
    let others = ["--seed 1", "--max-tokens 99", "--thinking", "--set temperature=0", &analyzer];
    for (before, other) in (1..).zip(others) {
        assert_eq!(systems(&format!("--runs 1 --limit 1 {other}")), before + 1, "{other}");
    }
    own(&home, "parts/aliases.j2", "Many.");
    assert_eq!(systems("--runs 1 --limit 1"), 7);
}
