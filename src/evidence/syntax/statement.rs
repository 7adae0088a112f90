//! Lowers statements.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{
    Assembly, Expr, ExprKind, Location, Lowering, MAX_DEPTH, Name, Statement, Type, Variable,
    children, expression,
    tokens::{Kind, nesting},
};

impl Lowering<'_> {
    pub fn statements(&self, block: Node, depth: usize) -> Vec<Statement> {
        let nodes = children(block).into_iter().filter(|node| node.kind() != "unchecked");
        nodes.map(|node| self.statement(node, depth + 1)).collect()
    }

    fn statement(&self, node: Node, depth: usize) -> Statement {
        let inner = if node.kind() == "statement" { node.named_child(0) } else { Some(node) };
        let lowered = inner.filter(|_| depth <= MAX_DEPTH).and_then(|node| match node.kind() {
            "block_statement" => Some(Statement::Block {
                unchecked: self.first_word(node) == "unchecked",
                body: self.statements(node, depth),
            }),
            "if_statement" => self.branch(node, depth),
            "for_statement" | "while_statement" | "do_while_statement" => self.repeat(node, depth),
            "try_statement" => self.attempt(node, depth),
            _ => self.simple(node),
        });
        lowered.unwrap_or(Statement::Unparsed { line: self.line(node) })
    }

    fn simple(&self, node: Node) -> Option<Statement> {
        let line = self.line(node);
        Some(match node.kind() {
            "expression_statement" => {
                let expr = self.expression(node.named_child(0)?);
                match &expr.kind {
                    ExprKind::Name(name) if &**name == "_" => Statement::Placeholder,
                    ExprKind::Name(name) if &**name == "throw" => Statement::Revert,
                    _ => Statement::Expr(expr),
                }
            }
            "variable_declaration_statement" => Statement::Declare {
                line,
                variables: self.declared(node.named_child(0)?),
                value: self.field_expression(node, "value"),
            },
            "return_statement" => {
                let value = node.named_child(0).map(|value| self.expression(value));
                Statement::Return { value }
            }
            "emit_statement" => {
                let arguments = expression::arguments(self.tokens, self.range(node));
                Statement::Emit { arguments }
            }
            "revert_statement" => Statement::Revert,
            "break_statement" | "continue_statement" => Statement::Jump,
            "assembly_statement" => self.assembly(node),
            _ => return None,
        })
    }

    /// A tuple's empty places are `None`.
    fn declared(&self, node: Node) -> Vec<Option<Variable>> {
        if node.kind() == "variable_declaration" {
            return vec![Some(self.variable(node))];
        }
        let mut places = vec![None];
        for part in node.children(&mut node.walk()) {
            let last = places.len() - 1;
            match part.kind() {
                "," => places.push(None),
                "variable_declaration" => places[last] = Some(self.variable(part)),
                "identifier" => {
                    let (name, location) = (self.first_word(part).into(), Location::Unstated);
                    places[last] = Some(Variable { name, ty: Type::Unknown, location });
                }
                _ => {}
            }
        }
        places
    }

    fn bodies(&self, node: Node, depth: usize) -> impl Iterator<Item = Box<Statement>> {
        let is_body = |node: &Node| matches!(node.kind(), "statement" | "block_statement");
        let bodies = children(node).into_iter().filter(is_body);
        bodies.map(move |body| Box::new(self.statement(body, depth + 1)))
    }

    fn branch(&self, node: Node, depth: usize) -> Option<Statement> {
        let condition = self.field_expression(node, "condition")?;
        let mut bodies = self.bodies(node, depth);
        Some(Statement::If { condition, then: bodies.next()?, otherwise: bodies.next() })
    }

    fn repeat(&self, node: Node, depth: usize) -> Option<Statement> {
        let named = |field| node.child_by_field_name(field).filter(Node::is_named);
        let condition: Option<Expr> = named("condition").and_then(|node| match node.kind() {
            "expression_statement" => Some(self.expression(node.named_child(0)?)),
            _ => Some(self.expression(node)),
        });
        let mut body = Vec::from_iter(named("initial").map(|first| self.statement(first, depth)));
        body.push(Statement::Loop {
            line: self.line(node),
            condition,
            tests_last: node.kind() == "do_while_statement",
            step: self.field_expression(node, "update"),
            body: self.bodies(node, depth).next()?,
        });
        Some(Statement::Block { unchecked: false, body })
    }

    fn attempt(&self, node: Node, depth: usize) -> Option<Statement> {
        let clauses = children(node).into_iter().filter(|part| part.kind() == "catch_clause");
        let catches = clauses.filter_map(|clause| {
            let variables = self.parameters(clause).into_iter().map(Some).collect();
            let declare = Statement::Declare { line: self.line(clause), variables, value: None };
            let body = vec![declare, *self.bodies(clause, depth).next()?];
            Some(Statement::Block { unchecked: false, body })
        });
        Some(Statement::Try {
            call: self.field_expression(node, "attempt")?,
            results: self.parameters(node),
            then: self.bodies(node, depth).next()?,
            catches: catches.collect(),
        })
    }

    fn target_and_amount(&self, open: usize) -> Option<[Name; 2]> {
        let mut depth = 0;
        let mut starts = (open..self.tokens.past_group(open)).filter(|&index| {
            depth += nesting(self.tokens.text(index));
            depth == 1 && self.tokens.text(index) == ","
        });
        Some([starts.next()?, starts.next()?].map(|comma| self.tokens.text(comma + 1).into()))
    }

    fn assembly(&self, node: Node) -> Statement {
        let tokens = self.tokens;
        let mut block = Assembly { line: self.line(node), ..Assembly::default() };
        let (mut own, mut depth) = (HashSet::new(), 0);
        for index in self.range(node).skip(1) {
            let (word, next) = (tokens.text(index), tokens.text(index + 1));
            depth += nesting(word);
            match (tokens.text(index - 1), word) {
                _ if word.starts_with("0xa9059cbb") => block.selector = Some("transfer"),
                _ if word.starts_with("0x23b872dd") => block.selector = Some("transferFrom"),
                _ if tokens.kind(index) != Some(Kind::Word) => {}
                (".", _) | (_, "let" | "if" | "switch" | "case" | "default" | "true" | "false") => {
                }
                ("let", _) => drop(own.insert(word)),
                _ if next == "(" => {
                    block.reverts |= word == "revert" && depth == 1;
                    if word == "call" && block.call.is_none() {
                        block.call = self.target_and_amount(index + 1);
                    }
                    block.called.push(word.into());
                }
                _ if own.contains(word) => {}
                _ => {
                    block.named.push(word.into());
                    if next == ":=" || (next == "." && tokens.text(index + 3) == ":=") {
                        block.assigned.push(word.into());
                    }
                }
            }
        }
        Statement::Assembly(block.into())
    }
}
