//! Solidity 0.4 to 0.8 as a small tree of our own. What does not parse is marked, and the rest is kept.

mod declaration;
mod expression;
mod skeleton;
mod statement;
pub mod tokens;
mod tree;

use std::ops::Range;

use tree_sitter::Node;

use crate::domain::Span;
use skeleton::Skeleton;
use tokens::{Kind, Tokens};
pub use tree::*;

/// Brackets, statements or operators nested deeper than this count as not parsed.
const MAX_DEPTH: usize = 100;

pub fn parse(tokens: &Tokens) -> Unit {
    let skeleton = Skeleton::of(tokens);
    let unit = match skeleton.parse() {
        Some(tree) => Lowering { tokens, skeleton: &skeleton }.unit(tree.root_node()),
        None => {
            let file = Definition { damage: Some(1), ..Definition::default() };
            Unit { definitions: vec![file], ..Unit::default() }
        }
    };
    Unit { oldest_compiler: oldest_compiler(tokens), ..unit }
}

/// Every pragma must hold, so the one that asks for the newest compiler decides.
fn oldest_compiler(tokens: &Tokens) -> Option<u32> {
    let starts = (0..tokens.count()).filter(|&index| tokens.text(index) == "pragma");
    let pragmas = starts.filter(|index| tokens.text(index + 1) == "solidity").map(|start| {
        let words = (start + 2..tokens.count()).take_while(|&index| tokens.text(index) != ";");
        let versions = words.take(32).filter(|&index| {
            tokens.kind(index) == Some(Kind::Number) && !tokens.text(index - 1).starts_with('<')
        });
        versions.filter_map(|index| tokens.text(index).split('.').nth(1)?.parse().ok()).min()
    });
    pragmas.flatten().max()
}

struct Lowering<'a> {
    tokens: &'a Tokens,
    skeleton: &'a Skeleton,
}

impl Lowering<'_> {
    fn range(&self, node: Node) -> Range<usize> {
        self.skeleton.range(node)
    }

    fn span(&self, node: Node) -> Span {
        self.tokens.span(&self.range(node))
    }

    fn line(&self, node: Node) -> u32 {
        self.span(node).first
    }

    fn first_word(&self, node: Node) -> &str {
        self.tokens.text(self.range(node).start)
    }

    /// Empty where the field is absent.
    fn field_name(&self, node: Node, field: &str) -> Name {
        node.child_by_field_name(field).map_or_default(|name| self.first_word(name)).into()
    }

    fn expression(&self, node: Node) -> Expr {
        expression::expression(self.tokens, self.range(node))
    }

    fn field_expression(&self, node: Node, field: &str) -> Option<Expr> {
        node.child_by_field_name(field).map(|value| self.expression(value))
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}
