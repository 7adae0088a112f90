//! The text that the grammar is given: the tokens alone, with what it cannot read taken out.
//!
//! So neither comments nor layout can steer its recovery from an error.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::{
    MAX_DEPTH,
    tokens::{Kind, Tokens, nesting},
};

pub struct Skeleton {
    text: String,
    /// Where each token that was kept starts in the text, and its index.
    starts: Vec<(usize, usize)>,
}

impl Skeleton {
    pub fn of(tokens: &Tokens) -> Self {
        let mut skeleton = Self { text: String::new(), starts: Vec::new() };
        let (mut index, mut depth) = (0, 0);
        while index < tokens.count() {
            let token = tokens.text(index);
            depth = (depth + nesting(token)).max(0);
            index = if depth as usize > MAX_DEPTH {
                depth -= 1;
                skeleton.push(index, "#");
                tokens.past_group(index)
            } else {
                skeleton.take(tokens, index)
            };
        }
        skeleton
    }

    /// Takes what starts at `index`, and returns the index after it.
    fn take(&mut self, tokens: &Tokens, index: usize) -> usize {
        let find = |ends: &[&str]| {
            (index..tokens.count())
                .find(|&at| ends.contains(&tokens.text(at)))
                .unwrap_or(tokens.count())
        };
        match (tokens.kind(index), tokens.text(index)) {
            (_, "pragma") => return find(&[";", "}"]) + 1,
            (_, "assembly") => {
                let end = tokens.past_group(find(&["{"]));
                self.push(index, "assembly {");
                self.push(end - 1, "}");
                return end;
            }
            (_, "_") if lacks_semicolon(tokens, index) => self.push(index, "_;"),
            (_, "constant") if tokens.text(index.wrapping_sub(1)) == ")" => {
                self.push(index, "view")
            }
            (Some(Kind::Text), _) => self.push(index, "\"\""),
            (Some(Kind::Number), _) => self.push(index, "1"),
            (_, token) => self.push(index, token),
        }
        index + 1
    }

    fn push(&mut self, index: usize, text: &str) {
        self.starts.push((self.text.len(), index));
        self.text.push_str(text);
        self.text.push(' ');
    }

    /// `None` where the work passes a budget that is linear in the text, as it can on noise.
    pub fn parse(&self) -> Option<Tree> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_solidity::LANGUAGE.into()).ok()?;
        // The parser reports once in a hundred steps, and real code takes a few steps a token.
        let mut reports = 100 + self.starts.len() / 4;
        let mut progress = |_: &ParseState| {
            reports = reports.saturating_sub(1);
            if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut read = |at: usize, _| self.text.as_bytes().get(at..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut read, None, Some(options))
    }

    /// The tokens of a node.
    pub fn range(&self, node: Node) -> Range<usize> {
        let token_at = |byte: usize| {
            let after = self.starts.partition_point(|&(start, _)| start <= byte);
            self.starts.get(after.saturating_sub(1)).map_or(0, |&(_, index)| index)
        };
        let start = token_at(node.start_byte());
        start..token_at(node.end_byte().saturating_sub(1)).max(start) + 1
    }
}

/// Before 0.4 a modifier's `_` stood without one.
fn lacks_semicolon(tokens: &Tokens, index: usize) -> bool {
    let starts_statement =
        matches!(tokens.text(index.wrapping_sub(1)), "{" | "}" | ";" | ")" | "else");
    starts_statement
        && (tokens.text(index + 1) == "}" || tokens.kind(index + 1) == Some(Kind::Word))
}
