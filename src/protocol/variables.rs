//! What templates are told of classes.

use minijinja::{Value, context};

use crate::domain::Class;

/// Every variable that solscope sets, which no setting may hide.
pub const NAMES: &[&str] = &[
    "classes",
    "code",
    "numbered",
    "bare",
    "context",
    "prose",
    "finding",
    "findings",
    "probability",
    "upheld",
    "overall",
    "correctness",
    "severity",
    "profitability",
];

pub fn classes<'a>(classes: impl IntoIterator<Item = &'a Class>) -> Value {
    let class = |class: &Class| {
        context! {
            id => class.id.as_str(),
            name => &class.name,
            short => class.short(),
            aliases => Value::from_iter(&class.aliases),
            label => label(class),
        }
    };
    classes.into_iter().map(class).collect()
}

/// `SWC-107 - Reentrancy`, or the name alone for a class with no id.
pub fn label(class: &Class) -> String {
    match class.swc.first() {
        Some(id) => format!("SWC-{id} - {}", class.name),
        None => class.name.clone(),
    }
}
