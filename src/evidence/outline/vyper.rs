//! Vyper is outlined by its indentation, and not analysed.

use super::Function;
use crate::evidence::syntax::tokens::Tokens;

pub fn functions(tokens: &Tokens) -> Vec<Function> {
    let at_margin = |&index: &usize| tokens.starts_its_line(index) && tokens.text(index) != ")";
    let margins: Vec<_> = (0..tokens.count()).filter(at_margin).chain([tokens.count()]).collect();
    let mut functions = Vec::new();
    let mut decorators = None;
    for block in margins.windows(2) {
        match tokens.text(block[0]) {
            "@" => decorators = decorators.or(Some(block[0])),
            "def" => {
                let range = decorators.take().unwrap_or(block[0])..block[1];
                let name = tokens.text(block[0] + 1);
                let (qualified, name, span) = (name.into(), name.into(), tokens.span(&range));
                functions.push(Function { qualified, name, span, tokens: range });
            }
            _ => decorators = None,
        }
    }
    functions
}
