//! Placing claims, and the anchors that judgements attach to.

use solscope::{
    domain::{Contract, Place, Span},
    evidence::Outline,
};

const VAULT: &str = r#"contract Vault {
    uint fee; // ½ ≈ "half
    /// Pays out.
    function withdraw(uint amount) public {
        require(amount > fee, "} // {");
        msg.sender.transfer(amount);
    }
    function transfer(address to) public {
        require(to != address(0));
    }
    function() payable {}
}
"#;

fn outline(source: &str) -> Outline {
    Outline::of(&Contract::new("Vault.sol", source))
}

fn lines(place: Option<Place>) -> Option<String> {
    Some(place?.lines.first()?.to_string())
}

#[test]
fn functions_are_listed_on_their_own_lines_however_the_file_was_saved() {
    for source in [VAULT.to_owned(), VAULT.replace('\n', "\r\n"), format!("\u{feff}{VAULT}")] {
        let found = outline(&source)
            .functions()
            .iter()
            .map(|f| format!("{} {}", f.qualified, f.span))
            .collect::<Vec<_>>();
        assert_eq!(found, ["Vault.withdraw 4-7", "Vault.transfer 8-10", "Vault.fallback 11"]);
    }
}

#[test]
fn an_anchor_is_part_of_the_session_format() {
    let anchor = outline(VAULT).place(vec![Span::line(6)]).anchor;
    insta::assert_snapshot!(serde_json::to_string(&anchor).unwrap(), @r#"{"function":"Vault.withdraw","code":"08dda1120b098139c9a48cde46c7bc08"}"#);
}

#[test]
fn an_anchor_follows_its_code_and_changes_with_it() {
    let anchor = |source: &str, line| outline(source).place(vec![Span::line(line)]).anchor;
    let moved = VAULT
        .replace("    uint fee;", "uint added;\nuint\n/* why */ fee;")
        .replace("sender.", "sender\n.");
    assert_eq!(anchor(&moved, 8), anchor(VAULT, 5));
    assert_eq!(anchor(&moved, 4), anchor(VAULT, 2));
    assert_ne!(anchor(&VAULT.replace("amount > fee", "amount < fee"), 6), anchor(VAULT, 6));
    assert_eq!(outline(VAULT).place(vec![Span::new(3, 7)]).anchor, anchor(VAULT, 6));
}

#[test]
fn equal_places_get_different_ordinals() {
    let twice = outline("contract A {\nuint x;\n}\ncontract B {\nuint x;\n}");
    let ordinals = [2, 5].map(|line| twice.place(vec![Span::line(line)]).anchor.ordinal);
    assert_eq!(ordinals, [0, 1]);
}

#[test]
fn lines_that_the_file_lacks_are_dropped() {
    let place = outline(VAULT).place(vec![Span::line(0), Span::line(900), Span::new(11, 40)]);
    assert_eq!(place.lines, [Span::new(11, 12)]);
}

#[test]
fn a_function_is_found_as_models_name_it() {
    for name in [
        "withdraw",
        "Vault.withdraw",
        "`withdraw()`",
        "function withdraw(uint256 a) public",
        "Withdraw",
    ] {
        assert_eq!(lines(outline(VAULT).place_function(name)).as_deref(), Some("4-7"), "{name}");
    }
    assert_eq!(lines(outline(VAULT).place_function("function()")).as_deref(), Some("11"));
    assert_eq!(outline(VAULT).place_function("deposit"), None);
}

#[test]
fn a_quote_is_found_whatever_its_layout_and_omissions() {
    let outline = outline(VAULT);
    for (quote, expected) in [
        ("msg.sender.transfer( amount )", "6"),
        ("```solidity\n6: msg.sender.transfer(amount); // here\n```", "6"),
        ("function withdraw(uint amount) public { ... msg.sender.transfer(amount); }", "4-6"),
    ] {
        assert!(outline.holds_quote(quote), "{quote}");
        assert_eq!(lines(outline.place_quote(quote)).as_deref(), Some(expected), "{quote}");
    }
    for invented in ["msg.sender.call.value(amount)()", "sender.trans", "Pays out.", ""] {
        assert!(
            !outline.holds_quote(invented) && outline.place_quote(invented).is_none(),
            "{invented}"
        );
    }
    let embellished = "msg.sender.transfer(amount); fee = 0;";
    assert!(!outline.holds_quote(embellished) && outline.place_quote(embellished).is_some());
}

#[test]
fn prose_is_placed_by_function_then_quote_then_line() {
    for (prose, expected) in [
        ("The withdraw function pays first.", Some("4-7")),
        ("In `withdraw`, `msg.sender.transfer(amount)` comes first.", Some("6")),
        ("`withdraw()` is wrong on line 8.", Some("4-7")),
        ("`msg.sender.transfer(amount)` may fail.", Some("6")),
        ("See lines 4-5.", Some("5-6")),
        ("Users can withdraw and transfer funds.", None),
    ] {
        let place = outline(VAULT).place_passage(prose, |line| Some(line + 1));
        assert_eq!(lines(Some(place)).as_deref(), expected, "{prose}");
    }
}

#[test]
fn vyper_is_outlined_by_its_indentation() {
    let source = "fee: uint256\n\n@external\ndef pay(\n    to: address\n):\n    # def no():\n    send(to, 1)\n\nlast: bool\n";
    let outline = Outline::of(&Contract::new("Vault.vy", source));
    assert_eq!(lines(outline.place_function("pay")).as_deref(), Some("3-8"));
    assert_eq!(lines(outline.place_quote("send(to,1)")).as_deref(), Some("8"));
}
