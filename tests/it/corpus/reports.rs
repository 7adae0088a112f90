use serde_json::Value;
use solscope::{
    domain::{Act, Amendment, Critique, Ruling, Scores, Severity, Span},
    workbench::{Options, Row, Workbench},
};

use super::tools::{fixture, project};
use crate::support::Home;

const BANK: &str = "src/Bank.sol";
const HOSTILE: &str = "=cmd() <script>a|b</script> \\input{x} ![i](http://x) \u{1b}[2J\u{202e}";

fn workbench(home: &Home, session: &str) -> Workbench {
    let (path, session) = (Some(home.path("")), Some(home.path(session)));
    Workbench::open(&Options { path, session, rater: Some("me".into()), ..Options::default() })
        .unwrap()
}

fn rows(workbench: &Workbench) -> Vec<Row> {
    workbench.rows(&BANK.into()).unwrap().to_vec()
}

/// Slither's findings: one confirmed with a note and a critique, one rejected, one unsure.
fn audited() -> Home {
    let home = project();
    home.write("slither.json", fixture("slither.json"));
    home.ok("import slither.json --session a.audit");
    let mut workbench = workbench(&home, "a.audit");
    let subject = |rule: &str| {
        let raised = |row: &Row| row.members.iter().any(|it| it.finding.title == rule);
        rows(&workbench).into_iter().find(raised).unwrap().subject
    };
    let [confirmed, rejected, unsure] =
        ["reentrancy-eth", "timestamp", "naming-convention"].map(subject);
    let scores = Some(Scores { correctness: 9.0, severity: 8.0, profitability: 7.5 });
    let criticism = "The balance is read again on re-entry.".into();
    let critique = Critique { critic: "a-critic".into(), criticism, scores, upheld: None };
    let title = Some("withdraw pays before it books".into());
    workbench
        .amend(
            &confirmed,
            Amendment { title, severity: Some(Severity::High), ..Amendment::default() },
        )
        .unwrap();
    workbench.append(vec![Act::Critique(confirmed.clone(), critique)]).unwrap();
    for (subject, ruling, note) in [
        (confirmed, Ruling::Confirmed, "Book first.\n\nOr add a lock."),
        (rejected, Ruling::Rejected, "A day's delay."),
        (unsure, Ruling::Unsure, ""),
    ] {
        let judge = |it: &mut solscope::domain::Judgement| {
            (it.ruling, it.note) = (Some(ruling), note.into())
        };
        workbench.revise(&[subject], judge).unwrap();
    }
    home
}

fn export(home: &Home, file: &str) -> String {
    home.ok(&format!("export . --session a.audit --rater me -o {file}"));
    home.read(file)
}

fn judged(workbench: &Workbench) -> Vec<(u32, Ruling, String)> {
    let judged = rows(workbench).into_iter().filter_map(|row| {
        Some((row.finding.place.lines.first()?.first, row.ruling()?, row.standing?.judgement.note))
    });
    let mut judged: Vec<_> = judged.collect();
    judged.sort();
    judged
}

#[test]
fn a_report_holds_the_confirmed_findings_by_severity() {
    let home = audited();
    let add = |line, title, severity| {
        let lines = vec![Span::line(line)];
        workbench(&home, "a.audit")
            .add_finding(&BANK.into(), lines, None, title, "Why.", severity)
            .unwrap()
    };
    add(4, "Unrated idea", None);
    add(20, "Anyone can close", Some(Severity::Critical));
    let markdown = export(&home, "report.md");
    let headings: Vec<_> = markdown.lines().filter(|line| line.starts_with("##")).collect();
    assert_eq!(
        headings,
        [
            "## Critical",
            "### C-1: Anyone can close",
            "## High",
            "### H-1: withdraw pays before it books",
            "## Unrated",
            "### U-1: Unrated idea",
            "## Scope"
        ]
    );
    assert!(export(&home, "report.html").contains(r#"<span class="keyword">external</span>"#));
    for file in ["report.md", "report.html", "report.csv"] {
        let report = export(&home, file);
        for part in [
            "balances",
            "Written after",
            "supported",
            "read again on re-entry",
            "Or add a lock.",
            "slither",
        ] {
            assert!(report.to_lowercase().contains(&part.to_lowercase()), "{file} lacks {part}");
        }
        assert!(!report.contains("s delay"), "{file} holds a rejected finding");
        assert!(!report.contains(home.path("").to_str().unwrap()), "{file} holds a local path");
    }
}

#[test]
fn one_finding_as_markdown() {
    let home = audited();
    let workbench = workbench(&home, "a.audit");
    let row = rows(&workbench).into_iter().find(|row| row.ruling() == Some(Ruling::Confirmed));
    let mut row = row.unwrap();
    // What the rules say is theirs to test.
    row.members.retain(|member| member.name == "slither");
    row.finding.place.clone_from(&row.members[0].finding.place);
    row.evidence.reason = "a call precedes a write".into();
    insta::assert_snapshot!(workbench.report_item(&row).unwrap().markdown());
}

#[test]
fn hostile_text_stays_text() {
    let home = project();
    home.write(BANK, format!("contract A {{ // {HOSTILE}\n/*\n```\n*/ }}\n"));
    let reason = format!("{HOSTILE}\n===\n# Heading");
    let lines = vec![Span::new(1, 3)];
    workbench(&home, "a.audit")
        .add_finding(&BANK.into(), lines, None, HOSTILE, &reason, None)
        .unwrap();
    let [markdown, html, csv] = ["r.md", "r.html", "r.csv"].map(|file| export(&home, file));
    for report in [&markdown, &html, &csv] {
        assert!(
            !report.contains(['\u{1b}', '\u{202e}'])
                && report.contains("␛")
                && report.contains("U+202E")
        );
    }
    assert!(!html.contains("<script") && !html.contains("src=") && html.contains("&lt;script&gt;"));
    let [above, _code, below] = markdown.split("\n```").collect::<Vec<_>>()[..] else {
        panic!("{markdown}")
    };
    for live in ["<script", "![i]", "a|b", "\n===", "\n# Heading"] {
        assert!(!above.contains(live) && !below.contains(live), "{live} is live in {markdown}");
    }
    let record = csv::Reader::from_reader(csv.as_bytes()).into_records().next().unwrap().unwrap();
    assert!(record[2].starts_with("'=cmd()") && record.iter().all(|field| !field.starts_with('=')));
}

#[test]
fn sarif_imports_back_with_its_judgements() {
    let home = audited();
    let log: Value = export(&home, "r.sarif").parse().unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let standard = results.iter().map(|it| {
        format!("{} {} {}", it["level"], it["kind"], it["suppressions"][0]["justification"])
    });
    assert_eq!(
        Vec::from_iter(standard),
        [r#""error" null null"#, r#""note" null "A day's delay.""#, r#""none" "review" null"#]
    );
    home.ok("import r.sarif --session b.audit --rater me");
    let (before, after) = (workbench(&home, "a.audit"), workbench(&home, "b.audit"));
    assert_eq!(judged(&before).len(), 3);
    assert_eq!(judged(&after), judged(&before));
    assert!(rows(&after).iter().any(|row| row.critiques.iter().any(|it| it.critic == "a-critic")));
}

#[test]
fn after_a_fix_judgements_follow_moved_code_and_never_vouch_for_changed_code() {
    let home = audited();
    export(&home, "r.sarif");
    let fixed =
        fixture("Bank.sol").replace("balances[msg.sender] -= amount;", "balances[msg.sender] = 0;");
    home.write(BANK, format!("// Fixed.\n\n{fixed}"));

    let imported = home.run("import r.sarif --session b.audit --rater me");
    assert!(
        imported.err.contains("1 judgement left out, because the code has changed"),
        "{}",
        imported.err
    );
    let lines =
        judged(&workbench(&home, "b.audit")).into_iter().map(|(line, ruling, _)| (line, ruling));
    assert_eq!(Vec::from_iter(lines), [(20, Ruling::Unsure), (21, Ruling::Rejected)]);

    let markdown = export(&home, "r.md");
    assert!(
        markdown.contains("0 confirmed findings; 2 contracts in scope. Not judged again"),
        "{markdown}"
    );
    assert!(
        markdown.contains("changed since\n\n- High: withdraw pays before it books"),
        "{markdown}"
    );
}

#[test]
fn an_export_says_what_it_leaves_out() {
    let home = audited();
    let ran = home.run("export . --session a.audit -o r.md --exclude Bank.sol");
    assert!(
        ran.err.contains("also confirmed in 1 file now gone or out of scope, such as src/Bank.sol"),
        "{}",
        ran.err
    );
    assert_eq!(home.run("export . --session a.audit -o r.md --filter colour:red").code, Some(2));
}
