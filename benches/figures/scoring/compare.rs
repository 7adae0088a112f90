//! Key to frame on the Compare screen, while four served models stream into it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{
    Bench,
    support::{
        Home,
        server::{Reply, Server},
        terminal::{ENTER, LEFT, RIGHT, Terminal},
    },
};

const KEYS: usize = 1000;
/// 200 pieces a second in each pane.
const PACE: Duration = Duration::from_millis(5);

pub fn four_panes(_: &Bench) -> Result<()> {
    // Every sentence differs, or the loop guard would end it.
    let words = [
        "the",
        "caller",
        "sends",
        "`amount`",
        "before",
        "**state**",
        "is",
        "written",
        "so",
        "a",
        "check",
    ];
    let word = |n: usize| {
        format!(
            "{}{} ",
            words[n * n % 11],
            if n.is_multiple_of(3) { format!(" {n}") } else { String::new() }
        )
    };
    let text: String =
        (0..30_000).map(|n| word(n) + if n % 40 == 39 { "\n" } else { "" }).collect();
    let server = Server::start(move |_| Reply::text(&text).paced(PACE));
    for (columns, rows) in [(80, 24), (200, 50)] {
        let home = Home::new();
        home.write("project/Box.sol", "pragma solidity ^0.8.0;\ncontract Box { uint256 size; }\n");
        let mut terminal = Terminal::sized(&home, "project", columns, rows);
        terminal.wait_for("Compare").press("2").wait_for("PUBLISHED");
        for letter in ['A', 'B', 'C', 'D'] {
            terminal
                .press("a")
                .wait_for("Add a pane")
                .press(&server.model(&format!("m{letter}")))
                .press(ENTER);
            terminal.wait_for(&format!("{letter} m{letter}"));
        }
        let all_stream = |screen: &str| {
            screen.matches("tok/s").count() == 4 && screen.matches("LIVE").count() == 4
        };
        terminal.press("r").wait_until("four streams", all_stream);
        let mut times: Vec<f64> = [(RIGHT, "Access Control is"), (LEFT, "Reentrancy is")]
            .iter()
            .cycle()
            .take(KEYS)
            .map(|(key, shown)| {
                std::thread::sleep(Duration::from_millis(7));
                let start = Instant::now();
                terminal.press(key).wait_for(shown);
                start.elapsed().as_secs_f64() * 1000.0
            })
            .collect();
        ensure!(all_stream(&terminal.text()), "a stream ended before the last key");
        terminal.quit();
        times.sort_by(f64::total_cmp);
        let [median, p99, worst] = [KEYS / 2, KEYS * 99 / 100, KEYS - 1].map(|at| times[at]);
        println!(
            "- {columns}x{rows}: median {median:.1} ms, p99 {p99:.1} ms, worst {worst:.1} ms of {KEYS} keys"
        );
    }
    Ok(())
}
