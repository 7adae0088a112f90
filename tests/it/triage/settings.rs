use super::*;

fn refusal(file: &str, text: &str, more: &str) -> String {
    let home = project();
    home.write(&format!(".home/config/{file}"), text);
    let mut terminal = Terminal::sized(&home, &format!("{OPEN} {more}"), 900, 10);
    assert!(!terminal.ended().success());
    terminal.text()
}

#[test]
fn a_remapped_key_acts_and_shows_in_hints_and_help() {
    let home = project();
    home.write(
        ".home/config/keys.toml",
        "\u{feff}[triage]\r\nconfirm = \"n\"\r\nreject = [\"ctrl-n\", \"N\"]\r\n",
    );
    let mut terminal = open(&home, "");
    terminal.wait_for("n confirm  ctrl-n reject").press("yn").wait_for("✓ Reentrancy");
    terminal.press("?").wait_for("ctrl-n N  Reject it");
}

#[test]
fn a_mistake_in_the_keys_names_its_line() {
    for (text, expected) in [
        ("[triage]\n\nconfrim = \"y\"", "keys.toml:3: [triage] has no action `confrim`"),
        ("[trage]", "keys.toml:1: there is no section `trage`"),
        ("[shared]\nquit = \"control-q\"", "keys.toml:2: `control-q` is not a key"),
        (
            "[triage]\nconfirm = \"k\"\nreject = \"k\"",
            "keys.toml:3: `k` is given to both `confirm` and `reject`",
        ),
        ("[triage]\nconfirm = 5", "keys.toml:2: write a key in quotes"),
    ] {
        let said = refusal("keys.toml", text, "");
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn no_shipped_key_has_two_meanings_on_one_screen() {
    let keys = solscope::tui::shipped_keys().unwrap();
    for (name, section) in keys.sections() {
        let all = Vec::from_iter(section.values().flat_map(|binding| &binding.keys));
        for (at, key) in all.iter().enumerate() {
            assert!(!all[..at].contains(key), "`{key}` stands twice in {name}");
        }
    }
}

#[test]
fn the_manual_lists_every_key() {
    let manual = std::fs::read_to_string(crate::support::repository("docs/keys.md")).unwrap();
    for (_, section) in solscope::tui::shipped_keys().unwrap().sections() {
        for (action, binding) in section {
            let keys = Vec::from_iter(binding.keys.iter().map(|key| format!("`{key}`"))).join(" ");
            let row = format!("| {keys} | `{action}` | {} |", binding.help);
            assert!(manual.contains(&row), "docs/keys.md lacks\n{row}");
        }
    }
}

#[test]
fn a_users_theme_holds_only_the_differences() {
    let home = project();
    home.write(".home/config/themes/mine.toml", "base = \"light\"\nactive = \"white on #010203\"");
    let screen = open(&home, "--theme mine").screen();
    assert_eq!(screen.cell(0, 1).unwrap().bgcolor(), vt100::Color::Rgb(1, 2, 3));
    assert_eq!(screen.cell(1, 0).unwrap().bgcolor(), vt100::Color::Rgb(0xfc, 0xfc, 0xfa));

    let said = refusal("themes/mine.toml", "good = \"green\"\nbad = \"bold rde\"", "--theme mine");
    assert!(said.contains("mine.toml:2: `rde` is not a colour"), "{said}");
    assert!(refusal("x", "", "--theme nope").contains("choose from ansi, dark, light, mono"));
}

#[test]
fn colours_fit_the_terminal() {
    let colours = |variable: &str, value: &str| {
        let home = project();
        let mut command = Terminal::command(&home, OPEN);
        command.env_remove("COLORTERM");
        command.env(variable, value);
        let mut terminal = Terminal::spawn(command, 80, 24);
        let screen = terminal.wait_for("▸ ○ Reentrancy").screen();
        let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
        let cells = cells.map(|(row, column)| screen.cell(row, column).unwrap());
        Vec::from_iter(
            cells
                .flat_map(|cell| [cell.fgcolor(), cell.bgcolor()])
                .filter(|colour| *colour != vt100::Color::Default),
        )
    };
    assert_eq!(colours("NO_COLOR", "1"), []);
    let sixteen = colours("TERM", "xterm");
    assert!(
        !sixteen.is_empty()
            && sixteen.iter().all(|colour| matches!(colour, vt100::Color::Idx(..16)))
    );
    assert!(
        colours("TERM", "xterm-256color")
            .iter()
            .all(|colour| matches!(colour, vt100::Color::Idx(16..)))
    );
}
